#pragma once

// Who may use the server.

#include "server/http/message.h"
#include "server/settings.h"

namespace quaver::server {

// Both throw InvalidArgument: for settings that are malformed, and for those that would open `host`, which is not a
// loopback address, to others without saying so.
void check_access_settings(const Settings& settings);
void check_public_host(const Settings& settings, const std::string& host);

// With no key, throws if the request may come from another site's page.
void check_site(const Settings& settings, const HttpRequest& request);
// Whether the request bears the key, or the server has none.
bool has_key(const Settings& settings, std::string_view authorization);
inline bool has_key(const Settings& settings, const HttpRequest& request) {
  return has_key(settings, request.authorization);
}

// The headers that let a page of an allowed origin read the answer; none for any other request.
Headers cors_headers(const Settings& settings, const HttpRequest& request);

}  // namespace quaver::server
