#include <algorithm>

#include "text/normalize/european/measure_facts.h"
#include "text/normalize/european/reader.h"

namespace quaver::normalize::european {
namespace {

constexpr std::int64_t million = 1'000'000;

bool is_millions(std::int64_t value) { return value > 0 && value % million == 0; }

bool has_mark(const Context& context, char mark, std::string_view digits) {
  return context.written().find(mark + std::string(digits)) != std::string_view::npos;
}

// "192.168.100.200"
bool is_network_address(const Number& number) {
  if (number.whole.size() < 10 || number.whole.size() > 12) return false;
  for (std::string_view rest = number.whole; rest.size() > 3; rest.remove_suffix(3)) {
    const std::int64_t group = *value_of(rest.substr(rest.size() - 3));
    if (group < 100 || group > 255) return false;
  }
  return true;
}

}  // namespace

std::string inflect(std::string_view name, bool plural) {
  if (gender_of(name) != Gender::Masculine) name.remove_prefix(2);
  if (const std::size_t bar = name.find('|'); bar != std::string_view::npos) {
    return std::string(plural ? name.substr(bar + 1) : name.substr(0, bar));
  }
  std::string form;
  bool bracketed = false;
  for (const char byte : name) {
    if (byte == '(' || byte == ')') {
      bracketed = byte == '(';
    } else if (plural || !bracketed) {
      form += byte;
    }
  }
  return form;
}

Gender gender_of(std::string_view name) {
  if (name.starts_with("f:")) return Gender::Feminine;
  return name.starts_with("n:") ? Gender::Neuter : Gender::Masculine;
}

std::string Reader::cardinal(std::int64_t value, Gender gender, const Context& context) const {
  if (facts_.only_one_agrees && value != 1) return counting_(value);
  if (facts_.ordinal_stop) {
    const Row row = prepositions_.row_of(context.before());
    const Governor& governor = row ? german_prepositions[*row] : german_nominative;
    return std::string(german_one).append(governor.one[static_cast<std::size_t>(gender)]);
  }
  if (gender != Gender::Feminine) return masculine_(value);
  const std::int64_t hundreds = value % million / 100'000;
  if (!facts_.hundreds_agree || hundreds < 2) return feminine_(value);
  std::string words = feminine_(value % million);
  words.replace(0, words.find(' '), feminine_(hundreds * 100));
  return value < million ? words : join_words(masculine_(value - value % million), words);
}

std::string Reader::of(std::string_view name) const {
  const bool elided = !facts_.elided_of.empty() && name.find_first_of("aeiouh") == 0;
  return elided ? std::string(facts_.elided_of).append(name) : join_words(facts_.of, name);
}

std::string Reader::counted(std::int64_t value, std::string_view name, const Context& context) const {
  const std::string noun = inflect(name, value != 1 && (value != 0 || facts_.elided_of.empty()));
  return join_words(cardinal(value, gender_of(name), context), is_millions(value) ? of(noun) : noun);
}

std::string Reader::padded(std::string_view digits) const {
  const std::size_t zeros = std::min(digits.find_first_not_of('0'), digits.size() - 1);
  return join_words(say_digits(digits.substr(0, zeros), facts_.digits), counting_(*value_of(digits)));
}

std::string Reader::decimal(const Number& number, const Context& context) const {
  std::string whole = counting_(*value_of(number.whole));
  const std::string& decimals = number.decimals;
  if (decimals.empty()) return whole;
  return join_words(whole, has_mark(context, ',', decimals) ? facts_.comma : facts_.point,
                    decimals.size() <= facts_.whole_decimals ? padded(decimals) : say_digits(decimals, facts_.digits));
}

bool Reader::is_unsure(const Number& number, const Context& context) const {
  const std::string_view whole = number.whole;
  if (!value_of(whole) || (number.has_leading_zero() && whole.size() > 2)) return true;
  if (!number.grouped) {
    return facts_.unsure_mark == ',' && number.decimals.size() == 3 && whole.size() <= 3 && whole != "0";
  }
  if (!has_mark(context, '.', whole.substr(whole.size() - 3))) return false;
  if (!number.decimals.empty()) return !has_mark(context, ',', number.decimals);
  return is_network_address(number) || (facts_.unsure_mark == '.' && whole.size() <= 6 && !whole.ends_with("00"));
}

Spoken Reader::fraction(const Number& number, const Context& context) const {
  const std::int64_t above = value_of(number.numerator).value_or(0);
  const std::int64_t below = value_of(number.denominator).value_or(0);
  // "le 3/4" and "21/03" are days, "24/7" and "2023/24" are no fractions, and "1/2 Tasse" needs a gender.
  if (above == 0 || below < 2 || number.numerator[0] == '0' || number.denominator[0] == '0' ||
      (above >= below && above > 9) || articles_.has(context.before()) || may_be_noun(context.after())) {
    return {};
  }
  std::string name;
  if (below <= 4) {
    name = inflect(facts_.parts[below - 2], above > 1);
  } else if (below <= facts_.last_part || (below % 100 == 0 && below <= 1000)) {
    name = corrected(ordinal_(below)).append(facts_.part_ending);
    // The plural is made as that of the quarters is.
    if (const std::string quarters = inflect(facts_.parts[2], true); above > 1 && facts_.part_ending.empty()) {
      if (quarters.back() != 's') name.pop_back();
      name += quarters.back();
    }
  }
  const std::string part = name.empty() ? join_words(counting_(above), facts_.over, counting_(below))
                                        : join_words(above == 1 ? masculine_(1) : counting_(above), name);
  return number.whole.empty() ? part : join_words(counting_(*value_of(number.whole)), facts_.also, part);
}

Spoken Reader::bare(const Number& number, Context& context) const {
  if (!number.is_whole()) return decimal(number, context);
  const std::int64_t value = *number.integer();
  const Token& next = context.after();
  const bool like_year = !number.grouped && value >= 1100 && value < 2100;
  const Row listed = nouns_.row_of(next);
  if (like_year && !listed && (before_years_.has(context.before()) || !next.is_capitalized())) {
    if (facts_.only_one_agrees || before_years_.has(context.before())) return year(value);
  }
  // "1-Zimmer-Wohnung"
  if (value == 1 && next.is_any(hyphens) && !next.spaced) return {};
  if (!may_be_noun(next) || labels_.has(context.before())) return counting_(value);

  Gender gender = listed ? static_cast<Gender>(*listed) : Gender::Unknown;
  if (!listed && value != 1) {
    const auto suffix = std::ranges::find_if(facts_.plural_suffixes,
                                             [&](const Suffix& row) { return next.folded.ends_with(row.letters); });
    if (suffix == facts_.plural_suffixes.end() || next.is_capitalized()) return counting_(value);
    gender = suffix->gender;
  }
  if (is_millions(value)) {
    ++context.end;
    return join_words(masculine_(value), of(next.text));
  }
  if (gender != Gender::Unknown) return cardinal(value, gender, context);
  std::string words = masculine_(value);
  return value != 1 && words == cardinal(value, Gender::Feminine, context) ? Spoken(std::move(words)) : std::nullopt;
}

Spoken Reader::measure(const Quantity& quantity, std::string_view name, const Context& context) const {
  const Number& number = quantity.number;
  const bool plural = *value_of(number.whole) > 1 || !facts_.plural_from_two;
  const bool percent = quantity.unit == percent_row;
  if (!quantity.scale) {
    const bool agrees = number.is_whole() && !(percent && facts_.bare_percent);
    return agrees ? counted(*number.integer(), name, context)
                  : join_words(decimal(number, context), inflect(name, plural));
  }
  const std::string_view scale = scales[*quantity.scale].names[facts_.column];
  // A word stays as it is written, since "billion" is not the same number everywhere.
  const bool in_full = quantity.scale_text.size() > 4;
  const std::string noun = inflect(name, true);
  return join_words(
      number.is_whole() ? cardinal(*number.integer(), gender_of(scale), context) : decimal(number, context),
      in_full ? std::string(quantity.scale_text) : inflect(scale, plural && number.integer() != 1),
      noun.empty() || quantity.scale == thousand_row ? noun : of(noun));
}

Spoken Reader::money(const Quantity& quantity, const Context& context) const {
  const Currency& currency = currencies[*quantity.currency];
  const std::string_view name = currency.names[facts_.column];
  const std::string_view hundredth = currency.hundredth[facts_.column];
  const std::string& decimals = quantity.number.decimals;
  if (name.empty()) return {};
  if (quantity.scale || decimals.empty() || decimals.size() > 2 || hundredth.empty()) {
    return measure(quantity, name, context);
  }
  const std::int64_t whole = *value_of(quantity.number.whole);
  const std::int64_t small = *value_of(decimals) * (decimals.size() == 1 ? 10 : 1);
  if (small == 0) return counted(whole, name, context);
  if (whole == 0) return counted(small, hundredth, context);
  return join_words(counted(whole, name, context), facts_.before_cents, counted(small, hundredth, context));
}

// "2,50 Euro", "$100 MXN", "$5 millones de pesos".
void Reader::take_currency_word(Quantity& quantity, Context& context) const {
  const bool linked = quantity.scale && quantity.currency && context.after().folded == facts_.of;
  const std::size_t at = context.end + (linked ? 1 : 0);
  auto match = currency_words_.find(context.tokens, at);
  if (!match && quantity.symbol_text == "$") match = conventions_.currencies.find(context.tokens, at);
  if (!match || quantity.unit || !context.tokens[at].is_word()) return;
  // "3 Euro-Münzen"
  if (const Token& next = context.tokens[match->end]; !next.spaced && next.is_any(hyphens)) return;
  if (quantity.currency && quantity.currency != match->row && quantity.symbol_text != "$") return;
  quantity.currency = match->row;
  context.end = match->end;
}

Spoken Reader::amount(Quantity quantity, Context& context) const {
  Number& number = quantity.number;
  if (number.is_fraction() ? !quantity.is_bare() : is_unsure(number, context)) return {};
  if (!number.is_fraction()) take_currency_word(quantity, context);
  // "4K", "5 M", "los 80s"
  if (quantity.scale_text.size() == 1 && !quantity.currency) return {};
  if (quantity.unit == second_row && !quantity.spaced) return {};
  if (quantity.scale == thousand_row && number.is_whole() && number.whole.size() <= 3) {
    number.whole += "000";
    number.grouped = true;
    quantity.scale.reset();
  }

  Spoken words;
  if (number.is_fraction()) {
    words = fraction(number, context);
  } else if (quantity.currency) {
    words = money(quantity, context);
  } else if (quantity.is_bare()) {
    words = bare(number, context);
  } else {
    words = measure(quantity, quantity.unit ? units[*quantity.unit].names[facts_.column] : "", context);
  }
  if (!words) return {};
  if (quantity.per)
    add_words(*words, join_words(facts_.per, inflect(units[*quantity.per].names[facts_.column], false)));
  if (number.sign == Sign::None) return words;
  return join_words(facts_.signs[static_cast<std::size_t>(number.sign) - 1], *words);
}

}  // namespace quaver::normalize::european
