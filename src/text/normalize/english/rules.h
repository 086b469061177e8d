#pragma once

// What the English rules share.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "text/normalize/language_rules.h"

namespace quaver::normalize::english {

std::string cardinal(std::int64_t value);
std::string ordinal(std::int64_t value);
// As years and house numbers are read: "nineteen oh five", "three twenty".
std::string in_pairs(std::int64_t value);
// Of number words: "eighties", "thirds".
std::string plural(std::string words);
std::string_view sign_of(const Number& number);
std::string number_words(const Number& number);

// These take digits.
std::string digits(std::string_view text);
std::string whole_words(std::string_view whole);  // of any length, whereas ICU stops at the quadrillions
std::string label(std::string_view text);         // a number that names and does not count: "A320", "007"
std::string year_words(std::string_view text);    // two or four

std::string say_phone(const Phone& phone);
Spoken say_quantity(const Quantity& quantity, Context& context);
Spoken say_range(const Range& range, Context& context);
Spoken say_roman(int value, const Context& context);
Spoken say_term(const Term& found, Context& context);

// The thing that starts `gap` tokens after this one.
const Thing* next_thing(const Context& context, std::size_t gap = 0);
// Whether a capital stands before it that does not just start the sentence.
bool follows_name(const Context& context);
// Whether the word can make a numeral of the capitals after it.
bool can_number(const Token& word);
bool is_plural_noun(const Token& token);

// Whether the token is one of a table's words, in any case.
template <const std::string_view& Words>
bool is_among(const Token& token) {
  static const Lexicon lexicon = Lexicon::of(Words);
  return lexicon.has(token);
}

}  // namespace quaver::normalize::english
