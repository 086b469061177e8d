#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace quaver::server {

struct FormPart {
  std::string_view bytes;
  std::string content_type;  // in lower case; empty if the part gives none
};

using Form = std::map<std::string, FormPart, std::less<>>;

// The parts of a multipart/form-data body (RFC 7578) by name. They point into `body`.
Form parse_form(std::string_view content_type, std::string_view body);

}  // namespace quaver::server
