#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "server/api_error.h"

namespace quaver::server {

// Not ordered_json, which takes quadratic time over an object's keys.
using Json = nlohmann::json;

// A longer text takes too long to parse on a thread that serves connections.
inline constexpr std::size_t quickly_parsed_bytes = 256 << 10;

// Throws unless `text` is one JSON object, nested no deeper than `max_depth`.
Json parse_object(std::string_view text, int max_depth);

// A member of a client's JSON object. Reading it as the wrong type throws an error that names it.
class Field {
 public:
  // `object` must outlive the field.
  Field(const Json& object, std::string_view name);

  // Neither missing nor null.
  [[nodiscard]] bool given() const;
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const Json& json() const { return *value_; }

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] float number() const;
  [[nodiscard]] std::vector<float> numbers() const;  // at least one
  [[nodiscard]] int integer(int least, int most) const;
  [[nodiscard]] std::uint64_t unsigned_integer() const;
  [[nodiscard]] const std::string& text() const;
  // The index of the word that it holds.
  [[nodiscard]] std::size_t one_of(std::initializer_list<std::string_view> words) const;

  [[noreturn]] void expected(const std::string& what) const;

 private:
  const Json* value_;
  std::string_view name_;
};

// One line. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value);
std::string json_string(std::string_view text);

// OpenAI's {message, type, param, code}.
Json error_object(const ApiError& error);

}  // namespace quaver::server
