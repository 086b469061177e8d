#pragma once

// HTTP as the routes see it, without the library that speaks it.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/api_error.h"
#include "server/service.h"

namespace quaver::server {

struct HttpRequest {
  std::string id;
  std::string method;
  std::string path;  // without the query
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string content_type;
  std::string body;
};

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Head {
  Status status = Status::Ok;
  Headers headers;
  bool streamed = false;  // if not, its piece holds the whole body
};

enum class Sequel {
  More,
  End,
  Break,  // the connection is broken off, so that no client takes the body for complete
};

struct Piece {
  std::optional<Head> head;  // in the first piece
  std::string body;
  Sequel sequel = Sequel::End;
};

// An answer. The connection asks for a piece only when it has written the one before, which is what pauses the speech
// of a slow reader.
class Reply {
 public:
  virtual ~Reply() = default;
  // Nothing means that the reply's Wake will be called. An exception is answered as an error if no piece has been
  // sent, and otherwise breaks the connection.
  virtual std::optional<Piece> next() = 0;
};

// It may take the request's body.
using Handler = std::unique_ptr<Reply> (*)(Service& service, HttpRequest& request, const Wake& wake);

}  // namespace quaver::server
