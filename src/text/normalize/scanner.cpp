#include "text/normalize/scanner.h"

namespace quaver::normalize {

std::optional<std::int64_t> value_of(std::string_view digits) {
  if (digits.empty() || digits.size() > 18) return {};
  std::int64_t value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

int roman_value(std::string_view) { return 0; }

std::vector<Found> scan(const Tokens& tokens, const Conventions&) {
  std::vector<Found> things;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is_digits()) things.push_back({Quantity{{.whole = tokens[at].folded}}, at, at + 1});
  }
  return things;
}

}  // namespace quaver::normalize
