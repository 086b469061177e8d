#pragma once

#include "server/http/message.h"
#include "server/json.h"

namespace quaver::server {

Piece json_piece(const Json& body, Status status = Status::Ok);

std::unique_ptr<Reply> ready_reply(Piece piece);

// The reply that `make` returns, or the error that it throws. It runs in the background, and so may block.
std::unique_ptr<Reply> reply_later(Service& service, const Wake& wake, std::function<std::unique_ptr<Reply>()> make);

}  // namespace quaver::server
