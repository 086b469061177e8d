// Numbers as their neighbours have them read, with money, units and ranges.

#include <algorithm>

#include "text/normalize/english/english.h"
#include "text/normalize/english/measure_tables.h"
#include "text/normalize/english/rules.h"

namespace quaver::normalize::english {
namespace {

// Unsigned digits with nothing between them.
bool is_simple(const Number& number) { return number.is_whole() && !number.grouped && number.sign == Sign::None; }

// "F16-20", "MIG-25/2".
bool is_in_name(const Context& context) {
  return context.joined_before() || (context.before().is_any(hyphens) && !context.before().spaced &&
                                     !context.tokens[context.begin].spaced && context.before(2).folded != "mid");
}

bool follows_code_word(const Context& context) {
  std::size_t distance = 1;
  while (distance < 4 && is_among<code_links>(context.before(distance))) ++distance;
  return is_among<before_codes>(context.before(distance));
}

bool is_year(const Number& number, const Context& context) {
  if (!is_simple(number) || number.whole.size() != 4 || number.has_leading_zero()) return false;
  static const Lexicon era = Lexicon::of(eras, Lexicon::Case::Exact);
  if (era.find(context.tokens, context.end)) return true;
  if (number.whole[0] > '2') return false;
  if (is_among<before_years>(context.before())) return true;
  const bool counts = is_plural_noun(context.after()) && context.before().folded != "the";
  return number.integer() >= 1100 && number.integer() < 2100 && !counts;
}

bool is_house_number(const Context& context) {
  for (std::size_t distance = 1; distance <= 4; ++distance) {
    if (!context.after(distance).is_capitalized()) break;
    if (distance > 1 && is_among<streets>(context.after(distance))) return true;
  }
  return false;
}

bool is_code(std::string_view whole, const Context& context) {
  if (whole.size() < 3) return false;
  // "Austin, TX 78712"
  const std::size_t comma = context.before().is(',') ? 1 : 0;
  const std::string_view state = context.before(1 + comma).text;
  const bool zip =
      whole.size() == 5 && state.size() == 2 && state[1] >= 'A' && state[1] <= 'Z' && context.before(2 + comma).is(',');
  const bool numbered = whole.size() >= 5 && context.before().is('#');
  const bool called = follows_code_word(context) && !is_plural_noun(context.after());
  return zip || numbered || called || (whole.size() >= 10 && !whole.ends_with("000"));
}

Spoken say_bare_fraction(const Number& number, const Context& context) {
  const auto idiom = std::ranges::find(fraction_idioms, context.written(), &Name::written);
  if (idiom != fraction_idioms.end()) return std::string(idiom->spoken);
  if (!number.whole.empty() || context.after().folded == "of" || !context.tokens[context.end - 1].is_digits()) {
    return number_words(number);
  }
  // A date without its year, or a season: "on 3/4", "03/04", "2020/21".
  if (is_among<before_dates>(context.before()) || (number.numerator.size() > 1 && number.numerator[0] == '0') ||
      number.denominator[0] == '0' || number.numerator.size() >= 4 || number.denominator.size() > 4 ||
      is_in_name(context)) {
    return {};
  }
  if (number.sign == Sign::None && (number.denominator == "10" || number.denominator == "100") &&
      number.numerator != "1") {
    return join_words(whole_words(number.numerator), "out of", whole_words(number.denominator));
  }
  return number_words(number);
}

// 5'11", 3Q24 and "17 may 2010".
Spoken say_compound(std::int64_t value, Context& context) {
  const auto second = context.after(2).is_digits() ? value_of(context.after(2).folded) : std::nullopt;
  if (!second || context.joined_before()) return {};
  if (context.after().is_any(U"'’′") && value < 10 && second < 12 && context.after(3).is_any(U"\"”″")) {
    context.end += 3;
    return join_words(cardinal(value), value == 1 ? "foot" : "feet", cardinal(*second),
                      second == 1 ? "inch" : "inches");
  }
  const std::size_t length = context.after(2).folded.size();
  const std::string_view article = context.before().folded == "the" ? "" : "the";
  if (is_among<verb_months>(context.after()) && value >= 1 && value <= 31 && length == 4) {
    return join_words(article, ordinal(value), "of");
  }
  const bool half = context.after().text == "H";
  if ((half || context.after().text == "Q") && value >= 1 && value <= (half ? 2 : 4) && (length == 2 || length == 4) &&
      (context.after(3).spaced || !context.after(3).is_alphanumeric())) {
    std::string words =
        join_words(article, ordinal(value), half ? "half of" : "quarter of", year_words(context.after(2).folded));
    context.end += 2;
    return words;
  }
  return {};
}

Spoken say_bare(const Number& number, Context& context) {
  if (number.is_fraction()) return say_bare_fraction(number, context);
  if (!is_simple(number)) return number_words(number);
  if (Spoken words = say_compound(number.integer().value_or(100), context)) return words;
  if (context.joined_before() ||
      (context.joined_after() && (context.after().text == "x" || context.after().text == "p"))) {
    return label(number.whole);
  }
  if (is_code(number.whole, context)) return digits(number.whole);
  if (is_year(number, context) || is_house_number(context)) return label(number.whole);
  return number_words(number);
}

// "1980s", "her 30s", "2.5s".
Spoken say_with_s(const Number& number, const Context& context) {
  const bool hyphen = context.before().is_any(dashes) && !context.before().spaced;
  const bool tens = is_simple(number) && number.whole.ends_with('0');
  if (tens && number.whole.size() == 4 && number.whole != "1000") return plural(label(number.whole));
  if (number.is_fraction() || number.has_leading_zero()) return {};
  // "12's", "B-29s"
  if (number.is_whole() && (context.tokens[context.end - 2].is_any(U"'’") || is_in_name(context))) {
    return plural(number_words(number));
  }
  if (!number.is_whole() || is_among<before_seconds>(context.before())) {
    return join_words(number_words(number), number.integer() == 1 ? "second" : "seconds");
  }
  const bool decade = hyphen || is_among<before_decades>(context.before());
  return tens && decade ? plural(number_words(number)) : Spoken();
}

Spoken say_with_ending(const Quantity& quantity, const Context& context) {
  const Number& number = quantity.number;
  if (quantity.ending != ordinal_ending) return say_with_s(number, context);
  if (number.is_fraction()) return number_words(number);
  return number.integer() ? join_words(sign_of(number), ordinal(*number.integer())) : Spoken();
}

// "a 5 km run", "a $20 bill".
bool describes_noun(const Context& context) {
  return (context.before().folded == "a" || context.before().folded == "an") && context.after().is_word() &&
         !is_among<not_nouns>(context.after());
}

std::string count_words(const Quantity& quantity) {
  std::string words = number_words(quantity.number);
  if (!quantity.scale) return words;
  const bool name = quantity.scale_text.size() <= 2 && !quantity.currency && !quantity.scale_text.ends_with('n');
  return join_words(words, name ? quantity.scale_text : scales[*quantity.scale].spoken);
}

std::string counted(const Quantity& quantity, const Noun& noun, bool singular) {
  const Number& number = quantity.number;
  if (number.is_fraction() && number.whole.empty() && !quantity.scale && !singular) {
    const bool vowel = noun.one.find_first_of("aio") == 0 || noun.one == "hour";
    return join_words(count_words(quantity), vowel ? "of an" : "of a", noun.one);
  }
  return join_words(count_words(quantity),
                    singular || (number.integer() == 1 && !quantity.scale) ? noun.one : noun.many);
}

std::string money_words(const Quantity& quantity, Context& context) {
  const Currency* currency = &currencies[*quantity.currency];
  // "$5 USD" and "$5 dollars" name their currency twice.
  const Token& next = context.after();
  if (next.is_word() && !quantity.per && !context.after(2).is_digits()) {
    const Row code = english_rules().conventions().currencies.row_of(next);
    const bool narrows = code && (quantity.symbol_text == "$" || code == quantity.currency);
    if (narrows) currency = &currencies[*code];
    if (narrows || next.text == currency->name.many || next.text == currency->name.one) ++context.end;
  }

  const Number& number = quantity.number;
  const bool singular = describes_noun(context);
  if (number.decimals.empty() || number.decimals.size() > 2 || quantity.scale || currency->hundredth.one.empty()) {
    return counted(quantity, currency->name, singular);
  }
  const auto part = [&](std::string whole, const Noun& noun) {
    whole.erase(0, whole.find_first_not_of('0'));
    return whole.empty() ? "" : counted({{.whole = whole}}, noun, singular);
  };
  const std::string major = part(number.whole, currency->name);
  const std::string minor = part((number.decimals + '0').substr(0, 2), currency->hundredth);
  if (major.empty() && minor.empty()) return join_words("zero", currency->name.many);
  return join_words(sign_of(number), major, major.empty() || minor.empty() ? "" : "and", minor);
}

bool is_sure(const Quantity& quantity, const Context& context) {
  // "A4L", "12 W 57th St"
  if (context.joined_before() && context.before().text != "x") return false;
  const bool letter = quantity.symbol_text.size() == 1 && quantity.symbol_text != "%";
  if (letter && ((quantity.spaced && context.after().is_digits()) || is_house_number(context))) return false;
  const Sure sure = units[*quantity.unit].sure;
  return quantity.per || sure == Sure::Anywhere || sure == (quantity.spaced ? Sure::Apart : Sure::Touching);
}

std::string measure_words(const Quantity& quantity, Context& context) {
  if (quantity.currency) return money_words(quantity, context);
  if (!quantity.unit) return count_words(quantity);
  if (is_sure(quantity, context)) {
    const Noun& noun = units[*quantity.unit].name;
    // "one half percent"
    return counted(quantity, noun, noun.one == noun.many || quantity.hyphenated || describes_noun(context));
  }
  // "in 1990 in Rome"
  const bool name =
      !quantity.scale && (is_year(quantity.number, context) || (context.joined_before() && is_simple(quantity.number)));
  return (name ? label(quantity.number.whole) : count_words(quantity)) + (quantity.hyphenated ? "-" : " ") +
         std::string(quantity.symbol_text);
}

// One side of a range, or a quantity that is not a bare number.
Spoken say_amount(const Quantity& quantity, Context& context) {
  if (quantity.ending) return say_with_ending(quantity, context);
  std::string words = measure_words(quantity, context);
  return quantity.per ? join_words(words, "per", units[*quantity.per].name.one) : words;
}

// Whether an operator stands before a thing, or `distance` tokens after it, so that its dash is a minus.
bool is_in_sum(const Context& context, std::size_t distance) {
  constexpr std::u32string_view operators = U"=+*×÷";
  return context.after(distance).is('=') ||
         (context.after(distance).is_any(operators) && context.after(distance + 1).is_digits()) ||
         (context.before().is_any(operators) && context.before(2).is_digits());
}

// Two numbers without units, which may not be a range at all.
Spoken say_bare_pair(const Number& from, const Number& to, const Context& context, std::string_view link) {
  const bool toll_free =
      from.whole == "1" && to.whole.size() == 3 && context.after().is_any(hyphens) && context.after(2).is_capitalized();
  const bool local =
      from.whole.size() == 3 && to.whole.size() == 4 && !(from.whole.ends_with('0') && to.whole.ends_with('0'));
  // "94305-5015", "3-5213"
  const bool uneven = to.whole.size() >= 4 && !to.whole.ends_with('0') &&
                      (from.whole.size() == 1 || from.whole.size() > to.whole.size());
  if (toll_free || local || uneven || (from.whole.size() >= 3 && is_code(from.whole, context))) {
    return say_phone({.groups = {from.whole, to.whole}});
  }
  if (is_year(from, context) && (is_year(to, context) || to.whole.size() == 2)) {
    // "2024-03" is a month.
    if (to.whole.size() == 2 && to.whole <= from.whole.substr(2) && to.integer() <= 12) return {};
    return join_words(label(from.whole), link, year_words(to.whole));
  }
  if (from.has_leading_zero() || to.has_leading_zero()) return {};
  if (from.whole == "50" && to.whole == "50") return "fifty-fifty";
  return join_words(number_words(from), link, number_words(to));
}

}  // namespace

Spoken say_quantity(const Quantity& quantity, Context& context) {
  if (!quantity.is_bare()) return say_amount(quantity, context);
  if (context.after().is_any(U"⁰¹⁴⁵⁶⁷⁸⁹⁻")) return {};
  Spoken words = say_bare(quantity.number, context);
  if (words && context.after().is_any(dashes) && context.after(2).is_digits() && is_in_sum(context, 3)) {
    ++context.end;
    add_words(*words, "minus");
  }
  return words;
}

Spoken say_range(const Range& range, Context& context) {
  if (is_in_name(context)) return {};
  Quantity from = range.from;
  Quantity to = range.to;
  const bool sum = is_in_sum(context, 1);
  const std::string_view link = sum ? "minus" : context.before().folded == "between" ? "and" : "to";
  if (!sum && from.is_bare() && to.is_bare() && is_simple(from.number) && is_simple(to.number)) {
    return say_bare_pair(from.number, to.number, context, link);
  }
  // "$5-10 million"
  if (from.currency && !to.currency && !to.unit && !to.ending) {
    to.currency = from.currency;
    if (from.number.is_whole() && !from.scale) from.currency.reset();
  }
  if (to.scale && !from.scale && from.currency == to.currency) from.currency.reset();
  Context first = context;
  const Spoken low = say_amount(from, first);
  const bool decades = from.ending == to.ending && from.number.whole.size() == 4 && to.number.whole.size() == 2 &&
                       to.ending > ordinal_ending;
  const Spoken high = decades ? plural(number_words(to.number)) : say_amount(to, context);
  return low && high ? join_words(*low, link, *high) : Spoken();
}

}  // namespace quaver::normalize::english
