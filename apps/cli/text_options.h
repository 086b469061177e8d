#pragma once

#include "command.h"
#include "quaver/options.h"

namespace quaver::cli {

// The options that say how written text becomes spoken text.
void add_text_options(Command& command, TextOptions& options);
Option add_dictionary_option(Command& command, std::shared_ptr<const Dictionary>& dictionary);

}  // namespace quaver::cli
