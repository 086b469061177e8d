#pragma once

// Who may use the server.

#include "server/http/message.h"
#include "server/settings.h"

namespace quaver::server {

// Throws InvalidArgument for settings that are malformed, or would open the server to others without saying so.
void check_access_settings(const Settings& settings, bool loopback);

// With no key, throws if the request may come from another site's page.
void check_site(const Settings& settings, const HttpRequest& request);
// Whether the request bears the key, or the server has none.
bool has_key(const Settings& settings, const HttpRequest& request);

// The headers that let a page of an allowed origin read the answer; none for any other request.
Headers cors_headers(const Settings& settings, const HttpRequest& request);

}  // namespace quaver::server
