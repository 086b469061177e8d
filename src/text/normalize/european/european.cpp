#include "text/normalize/european/european.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "text/normalize/european/measure_facts.h"
#include "text/normalize/european/reader.h"

namespace quaver::normalize {
namespace european {
namespace {

std::vector<std::string> currency_words(std::size_t column) {
  std::vector<std::string> rows;
  for (const Currency& currency : currencies) {
    rows.push_back(inflect(currency.names[column], false) + '|' + inflect(currency.names[column], true));
  }
  return rows;
}

std::vector<std::string_view> terms(const Facts& facts) {
  std::vector<std::string_view> rows = {facts.eras[0].written, facts.eras[1].written};
  rows.insert(rows.end(), facts.roman_ordinals.begin(), facts.roman_ordinals.end());
  return rows;
}

int small_value(std::string_view digits) {
  return digits.size() <= 2 ? static_cast<int>(value_of(digits).value_or(0)) : 0;
}

bool is_day_and_month(int day, int month) { return day >= 1 && day <= 31 && month >= 1 && month <= 12; }

// "A320", "5 cm³", ".5"
bool is_part_of_more(const Context& context) {
  const bool after_mark = !context.tokens[context.begin].spaced && context.before().is_any(U".,") &&
                          (context.before().spaced || context.before(2).kind == TokenKind::Symbol);
  return context.joined_before() || context.joined_after() || context.after().is_any(U"²³") || after_mark;
}

}  // namespace

Reader::Reader(const Facts& facts)
    : facts_(facts),
      conventions_{.decimal_marks = U",.",
                   .group_marks = U". '’",
                   .months = Lexicon(facts.months, Lexicon::Case::Any),
                   .endings = Lexicon(facts.endings),
                   .scales = Lexicon(scales, Lexicon::Case::Any),
                   .currencies = Lexicon(currencies),
                   .units = Lexicon(units),
                   .periods = Lexicon::of(facts.ordinal_stop ? facts.clock : ""),
                   .terms = Lexicon(terms(facts))},
      counting_(facts.locale, "%spellout-numbering"),
      masculine_(facts.locale, "%spellout-cardinal-masculine"),
      feminine_(facts.locale, "%spellout-cardinal-feminine"),
      years_(facts.locale, "%spellout-numbering-year"),
      ordinal_(facts.locale, facts.ordinal),
      feminine_ordinal_(facts.locale, facts.feminine_ordinal),
      short_ordinal_(facts.locale, facts.short_ordinal),
      currency_words_(currency_words(facts.column), Lexicon::Case::Any),
      nouns_(facts.nouns, Lexicon::Case::Any),
      function_words_(Lexicon::of(facts.function_words)),
      labels_(Lexicon::of(facts.labels)),
      articles_(Lexicon::of(facts.articles)),
      between_(Lexicon::of(facts.between)),
      before_years_(Lexicon::of(facts.before_years)),
      before_codes_(Lexicon::of(facts.before_codes)),
      before_romans_(Lexicon::of(facts.before_romans)),
      determiners_(german_determiners, Lexicon::Case::Any),
      prepositions_(german_prepositions, Lexicon::Case::Any) {}

std::string Reader::corrected(std::string ordinal) const {
  const auto [wrong, right] = facts_.misspelt;
  const std::size_t at = ordinal.find(wrong);
  return at == std::string::npos ? ordinal : ordinal.replace(at, wrong.size(), right);
}

Spoken Reader::ordinal(std::int64_t value, const Ending& ending, const Context& context) const {
  // "25º C"
  if (value < 1 || value > facts_.last_ordinal || context.after().text == "C") return {};
  if (ending.gender == Gender::Feminine) return corrected(feminine_ordinal_(value));
  const bool shortened = ending.shortened || may_be_noun(context.after());
  return corrected(shortened ? short_ordinal_(value) : ordinal_(value)).append(ending.declension);
}

std::optional<std::string_view> Reader::declension(const Context& context, Gender gender, bool is_day) const {
  const Token& before = context.before();
  if (before.folded == german_ambiguous_article && !is_day) {
    if (const Row row = prepositions_.row_of(context.before(2))) return german_prepositions[*row].ordinal;
    if (context.before(2).is_capitalized()) return {};
  }
  if (const Row row = determiners_.row_of(before)) return german_determiners[*row].ordinal;
  if (const Row row = prepositions_.row_of(before); row && is_day) return german_prepositions[*row].ordinal;
  if (is_day || (gender == Gender::Masculine && !before.is_word())) return german_nominative.ordinal;
  return {};
}

// The stop is the token after it.
Spoken Reader::ordinal_with_stop(const Number& number, Context& context) const {
  const int value = static_cast<int>(*value_of(number.whole));
  const std::size_t next = ++context.end;
  if (!number.is_whole()) {
    const Date date{.day = value, .month = small_value(number.decimals)};
    return articles_.has(context.before()) && is_day_and_month(date.day, date.month) ? say(date, context) : Spoken();
  }
  const auto month = conventions_.months.find(context.tokens, next);
  // A month with a year is a thing of its own.
  if (month && is_day_and_month(value, 1) && (context.next() == nullptr || context.next()->begin != next)) {
    context.end = month->end;
    return say(Date{.day = value, .month = static_cast<int>(month->row) + 1}, context);
  }
  const Row noun = nouns_.row_of(context.after());
  const auto ending = declension(context, noun ? static_cast<Gender>(*noun) : Gender::Unknown, month.has_value());
  return ending ? ordinal_(value).append(*ending) : Spoken();
}

// "17/18 mars", "le 21/03"
Spoken Reader::days_with_slash(const Number& number, Context& context) const {
  if (conventions_.months.has(context.after()))
    return say(Sequence{{number.numerator, number.denominator}, U"/"}, context);
  const Date date{.day = small_value(number.numerator), .month = small_value(number.denominator)};
  const bool no_fraction = date.day > 12 || number.denominator[0] == '0';
  return no_fraction && is_day_and_month(date.day, date.month) && articles_.has(context.before()) ? say(date, context)
                                                                                                  : Spoken();
}

std::string Reader::day(int value, const Context& context) const {
  if (facts_.ordinal_stop) return ordinal_(value).append(*declension(context, Gender::Masculine, /*is_day=*/true));
  return value == 1 ? ordinal_(1) : counting_(value);
}

// Only German counts years in hundreds as a rule.
std::string Reader::year(std::int64_t value) const { return facts_.ordinal_stop ? years_(value) : counting_(value); }

std::string Reader::clock(const Time& time, const Context& context) const {
  const auto name = [&](std::size_t row) { return units[row].names[facts_.column]; };
  // "ein Uhr", but "une heure"
  const std::string hour = facts_.ordinal_stop ? masculine_(time.hour) : feminine_(time.hour);
  const std::string hours = join_words(hour, inflect(facts_.clock, time.hour > 1));
  if (time.second) {
    return join_words(time.period ? hours : counted(time.hour, name(hour_row), context),
                      counted(*time.minute, name(minute_row), context), facts_.also,
                      counted(*time.second, name(second_row), context));
  }
  return time.minute > 0 ? join_words(hours, facts_.after_hours, counting_(*time.minute)) : hours;
}

std::string_view Reader::range_link(const Context& context) const {
  return between_.has(context.before()) ? facts_.also : facts_.to;
}

Spoken Reader::say(const Quantity& quantity, Context& context) const {
  const Number& number = quantity.number;
  const std::int64_t value = number.sign == Sign::None ? number.integer().value_or(-1) : -1;
  const bool plain = quantity.is_bare() && value >= 0;
  if (const Token& minutes = context.after(2); plain && value <= 24 && context.after().text == "h" &&
                                               minutes.is_digits() && minutes.text.size() == 2 &&
                                               small_value(minutes.folded) < 60 && !context.joined_before()) {
    context.end += 2;
    return clock({static_cast<int>(value), small_value(minutes.folded)}, context);
  }
  // "12€50"
  if (const Token& small = context.after(); quantity.currency && !quantity.scale && number.is_whole() &&
                                            small.is_digits() && !small.spaced && small.text.size() == 2 &&
                                            context.next()->end == context.end + 1) {
    Quantity sum = quantity;
    sum.number.decimals = small.folded;
    ++context.end;
    return is_part_of_more(context) ? Spoken() : amount(sum, context);
  }
  if (is_part_of_more(context)) return {};
  if (number.is_fraction() && number.whole.empty() && quantity.is_bare()) {
    if (Spoken days = days_with_slash(number, context)) return days;
  }

  const bool degree = facts_.ordinal_degree && quantity.unit == degree_row && value > 0;
  if (quantity.ending || (degree && articles_.has(context.before()))) {
    return ordinal(value, facts_.endings[quantity.ending.value_or(0)], context);
  }
  if (degree && context.after().is_word()) return {};

  if (facts_.ordinal_stop && quantity.is_bare() && context.after().is('.') && !context.after().spaced &&
      number.sign == Sign::None && !number.is_fraction() && number.whole.size() <= 3) {
    const Token& next = context.after(2);
    const bool goes_on = next.is_word_or_digits() || next.is(',') || next.is_any(dashes);
    if (goes_on || context.begin == 0 || articles_.has(context.before())) return ordinal_with_stop(number, context);
  }
  if (plain && !number.grouped) {
    const bool dated = context.after().folded == facts_.in_dates && conventions_.months.has(context.after(2));
    if (dated && is_day_and_month(static_cast<int>(std::min<std::int64_t>(value, 32)), 1)) {
      return day(static_cast<int>(value), context);
    }
    const bool code = before_codes_.has(context.before()) || before_codes_.has(context.before(2));
    if ((code && number.whole.size() >= 3 && !may_be_noun(context.after())) || number.has_leading_zero()) {
      return say_digits(number.whole, facts_.digits);
    }
  }
  return amount(quantity, context);
}

Spoken Reader::say(const Range& range, Context& context) const {
  const Number& from = range.from.number;
  const Number& to = range.to.number;
  // A score, a season such as "2023-24" or a telephone number.
  const bool rises = from.sign == Sign::Minus || value_of(from.whole) < value_of(to.whole) ||
                     (from.whole == to.whole && from.decimals < to.decimals);
  const bool phone = range.to.is_bare() && to.whole.size() == 4 && from.whole.size() == 3 && !to.whole.ends_with('0');
  if (context.after().is_any(hyphens) && !context.after().spaced) return {};
  if (!rises || phone || from.has_leading_zero() || to.has_leading_zero() || range.from.ending || range.to.ending ||
      from.is_fraction() || is_unsure(from, context) || is_part_of_more(context)) {
    return {};
  }
  Quantity last = range.to;
  Quantity first = range.from;
  if (first.currency && !last.currency && !last.unit) {
    last.currency = std::exchange(first.currency, {});
    last.symbol_text = first.symbol_text;
  }
  // The first number agrees with the unit too, but only the second is followed by it.
  Context start = context;
  const std::string_view name = last.unit ? units[*last.unit].names[facts_.column] : "";
  const bool agrees = first.is_bare() && from.is_whole() && from.sign == Sign::None && !name.empty();
  const bool named = first.is_bare() && from.sign == Sign::None &&
                     (!last.is_bare() || from.whole.size() > 6 || currency_words_.has(start.after()));
  Spoken low;
  if (agrees && last.unit != percent_row) {
    low = cardinal(*from.integer(), gender_of(name), context);
  } else {
    low = named ? decimal(from, context) : amount(first, start);
  }
  const Spoken high = amount(last, context);
  return low && high ? join_words(*low, range_link(context), *high) : Spoken();
}

Spoken Reader::say(const Date& date, Context& context) const {
  if (is_part_of_more(context)) return {};
  const std::string_view forms = facts_.months[date.month - 1];
  std::string words;
  if (date.day != 0) words = day(date.day, context);
  if (date.last_day != 0) words = join_words(words, facts_.until, day(date.last_day, context));
  if (date.day != 0) add_words(words, facts_.in_dates);
  const bool in_full = date.day == 0 && !date.month_text.ends_with('.');
  add_words(words, in_full ? date.month_text : forms.substr(0, forms.find('|')));
  if (date.year.empty()) return words;
  return join_words(words, facts_.in_dates, date.year.size() == 2 ? padded(date.year) : year(*value_of(date.year)));
}

Spoken Reader::say(const Time& time, Context& context) const {
  const std::string hours = inflect(units[hour_row].names[facts_.column], true);
  const bool marked = conventions_.units.row_of(context.after()) == hour_row || context.after().text == hours;
  if (marked) ++context.end;
  if (is_part_of_more(context)) return {};
  return join_words(clock(time, context), marked && facts_.clock.empty() && !time.second ? hours : "");
}

Spoken Reader::say(const TimeRange& range, Context& context) const {
  const Spoken to = say(range.to, context);
  return to ? join_words(clock(range.from, context), range_link(context), *to) : Spoken();
}

Spoken Reader::say(const Phone& phone, Context&) const {
  std::string words;
  for (const std::string& group : phone.groups) {
    if (!words.empty()) words += ", ";
    words += facts_.phone_pairs && group.size() == 2 ? padded(group) : say_digits(group, facts_.digits);
  }
  return join_words(phone.plus ? facts_.signs[1] : "", words);
}

Spoken Reader::say(const Sequence& sequence, Context& context) const {
  const std::vector<std::string>& groups = sequence.groups;
  if (is_part_of_more(context)) return {};
  if (sequence.separators == U":" && groups[0].size() <= 2 && groups[1].size() == 1) {
    return join_words(padded(groups[0]), facts_.versus, padded(groups[1]));
  }
  // The scanner takes neither "03/15/2024" nor "30/02/2024".
  if (groups.size() == 3 && groups[2].size() == 4 && sequence.separators[0] == sequence.separators[1]) {
    const auto [month, day] = std::minmax({small_value(groups[0]), small_value(groups[1])});
    if (is_day_and_month(day, month) && day > 12)
      return say(Date{.day = day, .month = month, .year = groups[2]}, context);
  }
  // "17/18/19 mars"
  if (!conventions_.months.has(context.after())) return {};
  std::string days;
  for (const std::string& group : groups) {
    if (!is_day_and_month(small_value(group), 1)) return {};
    days += (days.empty() ? "" : ", ") + day(small_value(group), context);
  }
  return days;
}

Spoken Reader::say(const Roman& roman, Context& context) const {
  const bool named = before_romans_.has(context.before()) ||
                     (facts_.ordinal_romans && roman.value > 1 && before_romans_.has(context.after()));
  // From L on they are more often letters.
  if (roman.value >= 40 || is_part_of_more(context)) return {};
  if (roman.ending) return ordinal(roman.value, facts_.endings[*roman.ending], context);
  // "el XI Congreso"
  if (facts_.ordinal_degree && context.written().size() > 1 && articles_.has(context.before()) &&
      may_be_noun(context.after())) {
    return ordinal(roman.value, {}, context);
  }
  if (!named) return {};
  return facts_.ordinal_romans ? ordinal_(roman.value) : counting_(roman.value);
}

Spoken Reader::say(const Term& term, Context& context) const {
  if (term.row >= facts_.eras.size()) {
    const auto value = static_cast<std::int64_t>(term.row - facts_.eras.size()) + 2;
    return is_part_of_more(context) ? Spoken() : ordinal_(value);
  }
  const bool dated = context.previous() != nullptr && context.previous()->end == context.begin;
  return dated ? Spoken(facts_.eras[term.row].spoken) : std::nullopt;
}

namespace {

template <const Facts& facts>
const LanguageRules& rules_of() {
  static const Reader rules(facts);
  return rules;
}

}  // namespace
}  // namespace european

const LanguageRules& german_rules() { return european::rules_of<european::german>(); }
const LanguageRules& french_rules() { return european::rules_of<european::french>(); }
const LanguageRules& spanish_rules() { return european::rules_of<european::spanish>(); }
const LanguageRules& italian_rules() { return european::rules_of<european::italian>(); }
const LanguageRules& portuguese_rules() { return european::rules_of<european::portuguese>(); }

}  // namespace quaver::normalize
