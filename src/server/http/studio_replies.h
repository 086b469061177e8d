#pragma once

#include "server/http/message.h"

namespace quaver::server {

std::unique_ptr<Reply> studio_file(Service& service, HttpRequest& request, const Wake& wake);
// What the studio needs to know beyond /info.
std::unique_ptr<Reply> studio_state(Service& service, HttpRequest& request, const Wake& wake);
std::unique_ptr<Reply> studio_download(Service& service, HttpRequest& request, const Wake& wake);

}  // namespace quaver::server
