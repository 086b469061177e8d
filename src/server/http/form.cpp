#include "server/http/form.h"

#include <cstring>

#include "server/api_error.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

constexpr std::size_t most_parts = 64;
constexpr std::size_t most_header_bytes = 4096;  // of one part

// Takes what stands before the first `mark` off `text`, and the mark too. All of it, if there is no mark.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view before = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), before.size() + mark.size()));
  return before;
}

// Of a header's value such as: form-data; name="audio"; filename="a;b.wav"
std::string parameter(std::string_view value, std::string_view wanted) {
  take_until(value, ";");
  while (!value.empty()) {
    const std::string name = lower_case(trim_white_space(take_until(value, "=")));
    const bool quoted = value.starts_with('"');
    if (quoted) value.remove_prefix(1);
    const std::string_view found = take_until(value, quoted ? "\"" : ";");
    if (name == wanted) return std::string(trim_white_space(found));
    if (quoted) take_until(value, ";");
  }
  return {};
}

std::string media_type(std::string_view value) { return lower_case(trim_white_space(take_until(value, ";"))); }

void add_part(Form& form, std::string_view part) {
  std::string_view headers = take_until(part, "\r\n\r\n");
  if (headers.size() > most_header_bytes) throw bad_request("a part of the form has too many headers");
  std::string name;
  FormPart found{part};
  while (!headers.empty()) {
    std::string_view value = take_until(headers, "\r\n");
    const std::string header = lower_case(take_until(value, ":"));
    if (header == "content-disposition") name = parameter(value, "name");
    if (header == "content-type") found.content_type = media_type(value);
  }
  if (!form.emplace(name, found).second) throw bad_request("the form has a field twice", name);
}

// Unlike string_view::find, memmem takes linear time over any bytes.
std::size_t find_delimiter(std::string_view body, std::string_view delimiter) {
  const void* found = memmem(body.data(), body.size(), delimiter.data(), delimiter.size());
  if (found == nullptr) throw bad_request("the form is cut short, or lacks its boundary");
  return static_cast<const char*>(found) - body.data();
}

}  // namespace

Form parse_form(std::string_view content_type, std::string_view body) {
  const std::string boundary = parameter(content_type, "boundary");
  if (media_type(content_type) != "multipart/form-data" || boundary.empty()) {
    throw bad_request("expected a multipart/form-data body, as curl -F sends");
  }
  const std::string first = "--" + boundary;
  const std::string delimiter = "\r\n" + first;
  body.remove_prefix(find_delimiter(body, first) + first.size());
  Form form;
  while (!body.starts_with("--")) {
    if (form.size() == most_parts) throw bad_request("the form has too many fields");
    const std::size_t size = find_delimiter(body, delimiter);
    add_part(form, body.substr(0, size));
    body.remove_prefix(size + delimiter.size());
  }
  return form;
}

}  // namespace quaver::server
