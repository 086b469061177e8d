#pragma once

#include "command.h"

namespace quaver::cli {

void add_say(Command& root);
void add_batch(Command& root);
void add_serve(Command& root);
void add_app(Command& root);
void add_pull(Command& root);
void add_info(Command& root);
void add_voices(Command& root);
void add_normalize(Command& root);
void add_tokenize(Command& root);
void add_encode(Command& root);
void add_decode(Command& root);
void add_convert(Command& root);
void add_inspect(Command& root);
void add_make_test_model(Command& root);
void add_check(Command& root);
void add_bench(Command& root);
void add_load(Command& root);

}  // namespace quaver::cli
