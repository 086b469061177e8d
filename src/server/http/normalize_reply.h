#pragma once

#include "quaver/text.h"
#include "server/http/message.h"
#include "server/json.h"

namespace quaver::server {

Json describe_passage(const Passage& passage);

// A text's sentences, as they would be spoken.
std::unique_ptr<Reply> reply_with_sentences(Service& service, HttpRequest& request, const Wake& wake);

}  // namespace quaver::server
