#pragma once

// Home Assistant sends no language, so each voice is also offered once for every language: ryan, ryan-ru.

#include "server/json.h"
#include "server/service.h"

namespace quaver::server {

// The data of an `info` event, as text.
std::string wyoming_info(const Service& service);

// The fields of a request, from the data of `synthesize` or `synthesize-start`.
Json wyoming_fields(const Service& service, const Json& data);

}  // namespace quaver::server
