#include "server/wyoming/events.h"

#include <algorithm>

#include "core/fail.h"

namespace quaver::server {

void WyomingParser::feed(std::string_view bytes) {
  if (start_ >= unparsed_bytes()) bytes_.erase(0, std::exchange(start_, 0));
  bytes_ += bytes;
}

std::optional<WyomingEvent> WyomingParser::next() {
  if (!event_ && !read_header()) return std::nullopt;
  if (unparsed_bytes() < data_bytes_) return std::nullopt;
  if (data_bytes_ > 0) event_->data.update(parse_object({&bytes_[start_], data_bytes_}, max_depth_));
  start_ += std::exchange(data_bytes_, 0);

  const std::size_t skipped = std::min(payload_bytes_, unparsed_bytes());
  start_ += skipped;
  payload_bytes_ -= skipped;
  if (payload_bytes_ > 0) return std::nullopt;
  return std::exchange(event_, std::nullopt);
}

bool WyomingParser::read_header() {
  const std::string_view rest = std::string_view(bytes_).substr(start_, max_bytes_ + 1);
  if (rest.empty()) return false;
  if (rest.front() != '{') throw ApiError(Status::BadRequest, not_wyoming, "expected a Wyoming event");
  const std::size_t end = rest.find('\n', searched_);
  if (end == rest.npos) {
    searched_ = rest.size();
    if (rest.size() <= max_bytes_) return false;
    throw ApiError(Status::HeadersTooLarge, "headers_too_large",
                   concat("a header holds ", max_bytes_, " bytes at most"));
  }
  searched_ = 0;
  start_ += end + 1;

  const Json header = parse_object(rest.substr(0, end), max_depth_);
  const auto length = [&](std::string_view name) {
    const Field field(header, name);
    return field.given() ? field.integer(0, static_cast<int>(max_bytes_)) : 0;
  };
  data_bytes_ = length("data_length");
  payload_bytes_ = length("payload_length");
  const Field data(header, "data");
  if (data.given() && !data.json().is_object()) data.expected("an object");
  event_ = {Field(header, "type").text(), data.given() ? data.json() : Json::object()};
  return true;
}

std::string wyoming_head(std::string_view type, const Json& data, std::size_t payload_bytes) {
  return wyoming_head_of_text(type, data.empty() ? "" : to_text(data), payload_bytes);
}

std::string wyoming_head_of_text(std::string_view type, const std::string& text, std::size_t payload_bytes) {
  // The data goes apart, as the usual client reads no line over 64 KiB.
  Json header{{"type", type}};
  if (!text.empty()) header["data_length"] = text.size();
  if (payload_bytes > 0) header["payload_length"] = payload_bytes;
  return to_text(header) + '\n' + text;
}

}  // namespace quaver::server
