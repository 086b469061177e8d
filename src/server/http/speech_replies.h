#pragma once

#include "server/http/message.h"

namespace quaver::server {

std::unique_ptr<Reply> reply_with_speech(Service& service, HttpRequest& request, const Wake& wake);
std::unique_ptr<Reply> reply_with_batch(Service& service, HttpRequest& request, const Wake& wake);

}  // namespace quaver::server
