#include "text/normalize/english/rules.h"
#include "text/normalize/english/tables.h"

namespace quaver::normalize::english {
namespace {

std::string fraction_words(const Number& number) {
  const std::int64_t top = value_of(number.numerator).value_or(0);
  const std::int64_t bottom = value_of(number.denominator).value_or(0);
  if (top == 0 || top >= bottom) {
    return join_words(whole_words(number.numerator), "over", whole_words(number.denominator));
  }
  std::string part = bottom == 2 ? "half" : bottom == 4 ? "quarter" : ordinal(bottom);
  if (part.starts_with("one ") && bottom % 100 == 0 && part.find(' ', 4) == std::string::npos) part.erase(0, 4);
  const bool article = top == 1 && !number.whole.empty() && bottom <= 4;
  return join_words(article ? "a" : cardinal(top), top == 1 ? part : plural(part));
}

}  // namespace

std::string digits(std::string_view text) { return say_digits(text, digit_names); }

std::string plural(std::string words) {
  if (words.ends_with('y')) return words.replace(words.size() - 1, 1, "ies");
  return words + (words.ends_with('x') ? "es" : "s");
}

std::string_view sign_of(const Number& number) { return sign_names[static_cast<std::size_t>(number.sign)]; }

std::string number_words(const Number& number) {
  std::string words = join_words(sign_of(number), whole_words(number.whole));
  if (!number.decimals.empty()) add_words(words, "point " + digits(number.decimals));
  if (number.is_fraction()) add_words(words, join_words(number.whole.empty() ? "" : "and", fraction_words(number)));
  return words;
}

bool is_plural_noun(const Token& token) {
  return token.is_word() && !token.is_capitalized() &&
         (token.folded.ends_with('s') ? !is_among<not_plurals>(token) : is_among<irregular_plurals>(token));
}

std::string cardinal(std::int64_t value) {
  static const NumberWords words("en", "%spellout-cardinal");
  return value < 10 ? std::string(digit_names[value]) : words(value);
}

std::string whole_words(std::string_view whole) {
  if (whole.size() > 1 && (whole[0] == '0' || whole.size() > 3 * powers_of_thousand.size())) return digits(whole);
  if (whole.size() <= 3) return whole.empty() ? "" : cardinal(*value_of(whole));
  std::string words;
  while (!whole.empty()) {
    const std::size_t power = (whole.size() - 1) / 3;
    const std::size_t length = whole.size() - 3 * power;
    const std::int64_t group = *value_of(whole.substr(0, length));
    if (group != 0) add_words(words, join_words(cardinal(group), powers_of_thousand[power]));
    whole.remove_prefix(length);
  }
  return words;
}

std::string ordinal(std::int64_t value) {
  static const NumberWords words("en", "%spellout-ordinal");
  return words(value);
}

std::string in_pairs(std::int64_t value) {
  if (value < 100 || (value >= 1000 && value % 1000 < 10)) return cardinal(value);
  const std::int64_t rest = value % 100;
  return join_words(cardinal(value / 100), rest == 0 ? "hundred" : join_words(rest < 10 ? "oh" : "", cardinal(rest)));
}

std::string label(std::string_view text) {
  return text.size() > 4 || text[0] == '0' ? digits(text) : in_pairs(*value_of(text));
}

std::string year_words(std::string_view text) { return text[0] == '0' ? "oh " + digits(text.substr(1)) : label(text); }

std::string say_phone(const Phone& phone) {
  std::string words = phone.plus ? "plus" : "";
  for (const std::string& group : phone.groups) {
    add_words(words, (group == "800" ? cardinal(800) : digits(group)) + ',');
  }
  words.pop_back();
  return words;
}

}  // namespace quaver::normalize::english
