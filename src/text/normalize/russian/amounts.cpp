// Cardinals, decimals and fractions, with their scales, money and units, and words that begin with a number.

#include <algorithm>
#include <vector>

#include "text/normalize/russian/facts.h"
#include "text/normalize/russian/readings.h"
#include "text/unicode.h"

namespace quaver::normalize::russian {
namespace {

constexpr std::size_t most_named_decimals = 6;
// Longer numbers without spaces in them are accounts and codes.
constexpr std::size_t most_ungrouped_digits = 10;

std::uint64_t small_value(std::string_view digits) { return normalize::value_of(digits).value_or(0); }

bool is_code(std::string_view digits) {
  return digits.size() > most_ungrouped_digits && !(digits.ends_with("000000") && normalize::value_of(digits));
}

Count count_in(const Number& number) {
  return number.is_whole() ? count_of(small_value(number.whole)) : Count::Fraction;
}

// "одна целая", "двум сотым", "три четвёртых".
std::string say_parts(std::uint64_t number, Case in, const auto& adjective) {
  const Count count = count_of(number);
  const Form form = counted_form(count == Count::Few ? Count::Many : count, in, Feminine);
  return join_words(cardinal(number, {in, Feminine}), adjective(form));
}

std::string say_fraction(std::uint64_t numerator, std::uint64_t denominator, Case in) {
  return say_parts(numerator, in, [&](Form form) { return ordinal(denominator, form); });
}

std::string say_unsigned(const Number& number, Form form) {
  const Case in = form.grammatical_case;
  const std::uint64_t whole = small_value(number.whole);
  if (number.is_whole()) return cardinal(whole, form);
  if (number.decimals.size() > most_named_decimals) {
    return join_words(cardinal(whole, {in}), facts::decimal_comma, say_digits(number.decimals, facts::digits));
  }
  const std::string wholes =
      number.whole.empty() ? ""
                           : say_parts(whole, in, [](Form part) { return decline_adjective(facts::whole_part, part); });
  if (number.is_fraction()) {
    return join_words(wholes, say_fraction(small_value(number.numerator), small_value(number.denominator), in));
  }
  const std::uint64_t power = small_value("1" + std::string(number.decimals.size(), '0'));
  return join_words(wholes, say_fraction(small_value(number.decimals), power, in));
}

std::string_view measure_of(const Quantity& quantity) {
  if (quantity.currency) return facts::currencies[*quantity.currency].noun;
  return quantity.unit ? facts::units[*quantity.unit].noun : "";
}

// `form` has the gender of a noun that is written out after it.
std::string say_quantity(const Quantity& quantity, Form form) {
  const Number& number = quantity.number;
  const Case in = form.grammatical_case;
  const std::string_view measure = measure_of(quantity);
  const std::string_view hundredth = quantity.currency ? facts::currencies[*quantity.currency].hundredth : "";
  std::string words(facts::signs[static_cast<std::size_t>(number.sign)]);
  if (!hundredth.empty() && !quantity.scale && number.decimals.size() == 2) {
    add_words(words, say_counted(small_value(number.whole), measure, in));
    if (number.decimals != "00") add_words(words, say_counted(small_value(number.decimals), hundredth, in));
  } else {
    Count count = count_in(number);
    add_words(words, say_unsigned(number, form));
    if (quantity.scale) {
      const bool written_out = read_word(lower_case(quantity.scale_text)).sure;
      add_words(words, written_out ? std::string(quantity.scale_text)
                                   : decline_counted(facts::scale_names[*quantity.scale].noun, count, in));
      count = Count::Thousands;
    }
    if (!measure.empty()) add_words(words, decline_counted(measure, count, in));
  }
  if (!quantity.per) return words;
  const facts::Unit& per = facts::units[*quantity.per];
  return join_words(words, quantity.currency && !is_listed(facts::inside, per.per) ? facts::price_per : per.per,
                    decline(per.noun, Accusative));
}

bool can_be_said(const Quantity& quantity) {
  const Number& number = quantity.number;
  if (!number.whole.empty() && !normalize::value_of(number.whole)) return false;
  if (!number.is_fraction()) return true;
  // "24/7", "2019/20" and "120/80" are no fractions.
  const std::uint64_t denominator = small_value(number.denominator);
  return number.denominator.size() <= 4 && number.numerator.size() <= 2 && number.denominator[0] != '0' &&
         number.numerator[0] != '0' && small_value(number.numerator) < denominator;
}

// Leaves as text a unit that is a word here, or the start of another abbreviation: "5 с половиной", "5 т. е. пять".
void drop_false_unit(Quantity& quantity, Context& context) {
  const std::string_view symbol = quantity.symbol_text;
  if (symbol.empty() || quantity.per || !context.written().ends_with(symbol)) return;
  const Token& next = context.after();
  const bool doubtful = is_listed(facts::doubtful_units, symbol) &&
                        (next.is_word_or_digits() || (!context.tokens[context.end - 1].spaced && is_label(context)));
  const bool abbreviation = symbol.size() == letter_bytes && next.is('.') &&
                            context.after(2).text.size() == letter_bytes && context.after(3).is('.');
  const bool in_address = symbol.ends_with('.') && symbol.size() == letter_bytes + 1 &&
                          (next.is_capitalized() || next.is_digits()) && is_label(context);
  if (!doubtful && !abbreviation && !in_address) return;
  context.end -= symbol.ends_with('.') ? 2 : 1;
  quantity.unit = quantity.currency = {};
}

// The noun that gives the gender: a scale, a measure, or the next word.
struct Counted {
  Reading reading;
  Count count;
  bool abbreviated = false;  // it shows no case
};

Counted counted_by(const Quantity& quantity, const Tokens& tokens, std::size_t end) {
  const Count count = count_in(quantity.number);
  if (quantity.scale) {
    const Reading written = read_word(lower_case(quantity.scale_text));
    if (written.sure) return {written, count};
    return {{.gender = gender_of(facts::scale_names[*quantity.scale].noun)}, count, true};
  }
  const std::string_view measure = measure_of(quantity);
  if (!measure.empty()) return {{.gender = gender_of(measure)}, count, true};
  return {noun_at(tokens, end), count};
}

bool is_starting_point(const Context& context) {
  for (std::size_t distance = 1; distance <= 4 && !context.after(distance).is_any(U",;"); ++distance) {
    if (is_listed(facts::after_starting_point, context.after(distance).folded)) return true;
  }
  return false;
}

// Whether a measure after "в" says where, and not how much.
bool is_place(const Quantity& quantity, const Tokens& tokens, std::size_t end) {
  if (is_listed(facts::after_distance, tokens[end].folded)) return !tokens[end + 1].is_digits();
  return is_listed(facts::units_of_substance, measure_of(quantity)) &&
         (word_at(tokens, end).forms & singular_genitives) != 0;
}

Form form_of(const Quantity& quantity, const Context& context) {
  Counted counted = counted_by(quantity, context.tokens, context.end);
  Governor governor = governor_of(context);
  const Series series = series_of(context);
  const Quantity* last = last_quantity(*series.last);
  if (last != nullptr && series.last->end > context.end) {
    counted = counted_by(*last, context.tokens, series.last->end);
    if (!series.same_case) counted = {{.gender = cardinal_form(counted.count, {{Genitive}}, counted.reading).gender}};
  }

  if (governor.is(facts::from_or_with) && is_starting_point(context)) governor.cases = {Genitive, Instrumental};
  if (governor.is(facts::each) && counted.abbreviated && counted.count == Count::One) governor.cases = {Dative};
  if (governor.is(facts::inside) && last != nullptr && last->unit &&
      is_place(*last, context.tokens, series.last->end)) {
    governor.cases = {Prepositional};
  }
  return cardinal_form(counted.count, governor, counted.reading);
}

// "2-х комнатная"
bool joins_across_space(const Quantity& quantity, const Context& context) {
  const std::string_view word = context.after().text;
  return starts_with_any(word, facts::compound_stems) && read_word(word).noun.empty() &&
         cardinal(value_of(quantity.number).value_or(0), {Genitive}).ends_with(context.tokens[context.end - 1].folded);
}

// "одни сутки", "двое суток".
Spoken say_days_and_nights(const Quantity& quantity, const Context& context) {
  const auto number = value_of(quantity.number);
  if (!number || !quantity.is_bare() || noun_at(context.tokens, context.end).noun != facts::day_and_night) return {};
  const Case in = governor_of(context).cases.likeliest();
  if (count_of(*number) == Count::One) return cardinal(*number, {in, Plural});
  return *number >= 2 && *number <= 4 && is_direct(in) ? Spoken(facts::collectives[*number - 2]) : Spoken();
}

}  // namespace

std::optional<std::uint64_t> value_of(const Number& number) {
  const auto value = number.integer();
  if (!value || number.sign != Sign::None) return {};
  return *value;
}

std::string say_counted(std::uint64_t number, std::string_view noun, Case in) {
  return join_words(cardinal(number, {in, gender_of(noun)}), decline_counted(noun, count_of(number), in));
}

std::string say_label(std::string_view digits) {
  const std::size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
  if (is_code(digits)) return say_digits(digits, facts::digits);
  return join_words(say_digits(digits.substr(0, zeros), facts::digits),
                    zeros == digits.size() ? "" : cardinal(small_value(digits)));
}

bool are_whole(Sides sides) {
  const Quantity& first = sides.front();
  const bool measured = !first.is_bare() && !first.ending && !is_listed(facts::year_or_gram, first.symbol_text);
  return !(measured && sides.size() == 2) && std::ranges::all_of(sides, [](const Quantity& side) {
    return value_of(side.number) && !side.scale && !side.per;
  });
}

std::string join_sides(Sides sides, const std::function<std::string(std::uint64_t)>& say) {
  const std::string words = say(*value_of(sides.front().number));
  return sides.size() == 1 ? words : join_words(words, facts::range_mark, say(*value_of(sides.back().number)));
}

Spoken say_compound(Sides sides, Context& context) {
  const Quantity& last = sides.back();
  if (last.hyphenated && are_whole(sides) && is_listed(facts::units_of_adjectives, measure_of(last))) {
    // "122-мм гаубицы"
    const Form form = choose_form(word_at(context.tokens, context.end).forms, governor_of(context).cases);
    const std::string adjective = std::string(measure_of(last)).append(facts::unit_adjective_ending);
    return join_sides(sides, combining_form) + decline_adjective(adjective, form);
  }
  const bool hyphen = context.after().is_any(hyphens) && !context.after().spaced && !context.after(2).spaced;
  const Token& word = context.after(hyphen ? 2 : 1);
  if (!is_cyrillic(word) || word.is_capitalized() || !(hyphen || last.ending)) return {};
  std::string rest(word.text);
  if (last.symbol_text == "%") {
    rest.insert(0, word.text.starts_with(facts::percent_compound_start) ? "" : facts::percent_compound_start);
    rest.insert(0, facts::percent_compound);
  } else {
    const bool joins = hyphen ? rest.size() >= 4 * letter_bytes : joins_across_space(last, context);
    if (!joins || !(last.is_bare() || last.ending)) return {};
  }
  const bool one_and_a_half = sides.size() == 1 && last.number.whole == "1" && last.number.decimals == "5" &&
                              last.is_bare() && last.number.sign == Sign::None;
  if (!one_and_a_half && !are_whole(sides)) return {};
  context.end += hyphen ? 2 : 1;
  return (one_and_a_half ? std::string(facts::one_and_a_half) : join_sides(sides, combining_form)) + rest;
}

Spoken say_amount(Sides written, Context& context) {
  std::vector<Quantity> sides(written.begin(), written.end());
  Quantity& last = sides.back();
  drop_false_unit(last, context);
  if (!last.currency) std::swap(last.currency, sides.front().currency);

  const Number& number = last.number;
  const bool counts = !last.is_bare() || noun_at(context.tokens, context.end).sure;
  if (sides.size() == 1 && !counts && number.is_whole() && !number.grouped &&
      (number.has_leading_zero() || is_code(number.whole))) {
    return join_words(facts::signs[static_cast<std::size_t>(number.sign)], say_label(number.whole));
  }
  if (!std::ranges::all_of(sides, can_be_said)) return {};
  const bool label = last.is_bare() && (is_label(context) || context.joined_before() || context.joined_after());
  const Form form = label ? Form{} : form_of(last, context);
  if (Spoken words = sides.size() == 1 ? say_days_and_nights(last, context) : Spoken()) return words;
  std::string words;
  for (const Quantity& side : sides) {
    if (!words.empty()) add_words(words, facts::range_mark);
    const Gender gender =
        side.is_bare() || &side == &last ? form.gender : counted_by(side, context.tokens, 0).reading.gender;
    add_words(words, say_quantity(side, {form.grammatical_case, gender, form.animate}));
  }
  static const Lexicon rates(facts::periods_of_rates);
  if (const auto rate =
          !last.is_bare() && context.after().is('/') ? rates.find(context.tokens, context.end + 1) : std::nullopt) {
    add_words(words, facts::periods_of_rates[rate->row].noun);
    context.end = rate->end;
  }
  return words;
}

}  // namespace quaver::normalize::russian
