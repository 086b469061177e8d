#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/normalize/language_rules.h"

namespace quaver::normalize::english {

std::string cardinal(std::int64_t value);
// Of digits of any length: ICU stops at the quadrillions.
std::string whole_words(std::string_view whole);
std::string ordinal(std::int64_t value);
// As years and house numbers are read: "nineteen oh five", "three twenty".
std::string in_pairs(std::int64_t value);
// A number that names and does not count: "A320", "007".
std::string label(std::string_view text);
// Of two or four digits.
std::string year_words(std::string_view text);

Spoken say_quantity(const Quantity& quantity, Context& context);
Spoken say_range(const Range& range, Context& context);
std::string say_phone(const Phone& phone);

// Whether the token is one of a table's words, in any case.
template <const std::string_view& Words>
bool is_among(const Token& token) {
  static const Lexicon lexicon = Lexicon::of(Words);
  return lexicon.has(token);
}

}  // namespace quaver::normalize::english
