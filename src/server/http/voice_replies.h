#pragma once

// vLLM-Omni's routes for saved voices.

#include "server/http/message.h"

namespace quaver::server {

std::unique_ptr<Reply> list_voices(Service& service, HttpRequest& request, const Wake& wake);
std::unique_ptr<Reply> upload_voice(Service& service, HttpRequest& request, const Wake& wake);
std::unique_ptr<Reply> delete_voice(Service& service, HttpRequest& request, const Wake& wake);

}  // namespace quaver::server
