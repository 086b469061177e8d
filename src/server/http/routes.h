#pragma once

#include <span>
#include <string_view>

#include "server/http/message.h"
#include "server/json.h"

namespace quaver::server {

enum class RouteKind {
  Open,    // needs no key
  Report,  // about the server
  Speech,  // refused during a drain
  Voices,  // changes the saved voices; refused during a drain too
};

struct Route {
  std::string_view method;
  std::string_view path;  // it may end in {name}
  RouteKind kind;
  Handler handler;           // none for the WebSocket
  std::string_view summary;  // empty for the studio's own routes, which are no part of the API
};

std::span<const Route> routes();
// Nothing for an unknown path. For a method that the path lacks, one of its other routes.
const Route* find_route(std::string_view method, std::string_view path);

// Decides from the headers alone whether `route`, which may be null, takes the request. Throws if not.
void admit(const Service& service, const Route* route, const HttpRequest& request);
// For a request that was admitted.
std::unique_ptr<Reply> answer(Service& service, const Route& route, HttpRequest& request, const Wake& wake);

Piece error_piece(const ApiError& error, const Route* route);

}  // namespace quaver::server
