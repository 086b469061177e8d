#pragma once

// Wyoming's framing: a line of JSON, then `data_length` bytes of more JSON, then `payload_length` bytes.

#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "server/json.h"

namespace quaver::server {

// No event that a speech server takes has a payload, so that is skipped.
struct WyomingEvent {
  std::string type;
  Json data;  // an object
};

// The code of the error for bytes that do not even begin as an event does, such as an HTTP request's.
inline constexpr const char* not_wyoming = "not_wyoming";

// Finds events in bytes, however they are cut. It does no I/O.
class WyomingParser {
 public:
  // The header, the data and the payload may each have `max_bytes`.
  WyomingParser(std::size_t max_bytes, int max_depth) : max_bytes_(max_bytes), max_depth_(max_depth) {}

  void feed(std::string_view bytes);
  // Nothing means that it needs more bytes. Throws ApiError, and is of no use after that.
  std::optional<WyomingEvent> next();
  [[nodiscard]] std::size_t unparsed_bytes() const { return bytes_.size() - start_; }

 private:
  bool read_header();

  std::size_t max_bytes_;
  int max_depth_;
  std::string bytes_;
  std::size_t start_ = 0;     // of what is not parsed yet
  std::size_t searched_ = 0;  // so many bytes from there hold no line end
  std::optional<WyomingEvent> event_;
  std::size_t data_bytes_ = 0;  // that event_ still lacks
  std::size_t payload_bytes_ = 0;
};

// All of an event but its payload.
std::string wyoming_head(std::string_view type, const Json& data, std::size_t payload_bytes = 0);
std::string wyoming_head_of_text(std::string_view type, const std::string& text, std::size_t payload_bytes = 0);

}  // namespace quaver::server
