#include "server/json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/fail.h"

namespace quaver::server {
namespace {

constexpr int most_values = 1 << 19;  // parsed, a value takes many times the memory of its text

// The parser has no such limits, and its callback mode takes quadratic time over an array of objects.
void check_size(std::string_view text, int max_depth) {
  int depth = 0;
  int values = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (byte == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (byte == '\\') ++i;
    } else if (byte == ',') {
      if (++values > most_values) throw bad_request(concat("the JSON has more than ", most_values, " values"));
    } else if (byte == ']' || byte == '}') {
      --depth;
    } else if ((byte == '[' || byte == '{') && ++depth > max_depth) {
      throw bad_request(concat("the JSON is nested more than ", max_depth, " levels deep"));
    }
  }
}

const char* error_type(Status status) {
  if (status == Status::Unauthorized) return "authentication_error";
  if (status == Status::Forbidden) return "permission_error";
  if (status == Status::TooManyRequests) return "rate_limit_error";
  return status >= Status::InternalError ? "server_error" : "invalid_request_error";
}

}  // namespace

Json parse_object(std::string_view text, int max_depth) {
  check_size(text, max_depth);
  Json value;
  try {
    value = Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw bad_request(concat("expected JSON in UTF-8, but it goes wrong at byte ", error.byte));
  } catch (const Json::out_of_range&) {
    throw bad_request("a number in the JSON is too large");
  }
  if (!value.is_object()) throw bad_request(concat("expected a JSON object, got ", value.type_name()));
  return value;
}

Field::Field(const Json& object, std::string_view name) : name_(name) {
  static const Json missing;
  const auto found = object.find(name);
  value_ = found == object.end() ? &missing : &*found;
}

bool Field::given() const { return !value_->is_null(); }

bool Field::boolean() const {
  if (!value_->is_boolean()) expected("true or false");
  return value_->get<bool>();
}

float Field::number() const {
  if (!value_->is_number() || std::abs(value_->get<double>()) > std::numeric_limits<float>::max()) expected("a number");
  return value_->get<float>();
}

std::vector<float> Field::numbers() const {
  const auto is_number = [](const Json& item) { return item.is_number(); };
  if (!value_->is_array() || value_->empty() || !std::all_of(value_->begin(), value_->end(), is_number)) {
    expected("a list of numbers");
  }
  return value_->get<std::vector<float>>();
}

int Field::integer(int least, int most) const {
  const double number = value_->is_number() ? value_->get<double>() : std::nan("");
  if (number != std::floor(number) || number < least || number > most) {
    expected(concat("a whole number from ", least, " to ", most));
  }
  return static_cast<int>(number);
}

std::uint64_t Field::unsigned_integer() const {
  if (!value_->is_number_unsigned()) expected("a whole number from 0 to 2^64 - 1");
  return value_->get<std::uint64_t>();
}

const std::string& Field::text() const {
  if (!value_->is_string()) expected("a string");
  return value_->get_ref<const std::string&>();
}

std::size_t Field::one_of(std::initializer_list<std::string_view> words) const {
  const auto* found = std::ranges::find(words, text());
  if (found == words.end()) expected("one of " + join(words));
  return found - words.begin();
}

void Field::expected(const std::string& what) const {
  constexpr std::size_t longest_quote = 40;
  const std::string shown = value_->is_structured() ? "" : to_text(*value_);
  const bool quoted = !shown.empty() && shown.size() <= longest_quote;
  const std::string got = quoted ? shown : concat(value_->is_string() ? "a long " : "an ", value_->type_name());
  throw bad_request(concat(name_, ": expected ", what, ", got ", given() ? got : "nothing"), std::string(name_));
}

std::string to_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_string(std::string_view text) { return to_text(text); }

Json error_object(const ApiError& error) {
  return {{"message", error.what()},
          {"type", error_type(error.status)},
          {"param", error.param.empty() ? Json() : Json(error.param)},
          {"code", error.code}};
}

}  // namespace quaver::server
