// Ordinals in all their spellings, years and dates.

#include <algorithm>

#include "text/normalize/russian/facts.h"
#include "text/normalize/russian/readings.h"

namespace quaver::normalize::russian {
namespace {

bool is_year(std::uint64_t value) { return value >= 1000 && value < 2200; }

bool is_modern_year(std::uint64_t value) { return value >= 1700 && value < 2100; }

// The noun that an ordinal agrees with.
struct Head {
  Reading reading;
  const facts::Era* abbreviation = nullptr;
  std::size_t end = 0;  // of the abbreviation

  bool is(std::string_view noun) const { return reading.noun == noun; }
};

Head head_at(const Tokens& tokens, std::size_t at) {
  static const Lexicon eras(facts::eras);
  const auto era = eras.find(tokens, at);
  if (!era) return {word_at(tokens, at)};
  const facts::Era& row = facts::eras[era->row];
  return {
      {.forms = forms(row.plural ? Plural : Masculine, all_cases), .noun = row.noun, .traits = Ranked}, &row, era->end};
}

// The scanner takes the "г." of a year for grams.
std::size_t number_end(const Quantity& quantity, std::size_t end) {
  const std::string_view symbol = quantity.symbol_text;
  const bool year = is_listed(facts::year_or_gram, symbol) && !quantity.per && !quantity.scale;
  return year ? end - (symbol.ends_with('.') ? 2 : 1) : end;
}

Head head_after(const Found& found, const Tokens& tokens) {
  const Quantity* quantity = last_quantity(found);
  if (quantity == nullptr) return std::holds_alternative<Roman>(found.thing) ? head_at(tokens, found.end) : Head{};
  const std::size_t end = number_end(*quantity, found.end);
  return end == found.end && !quantity->is_bare() && !quantity->ending ? Head{} : head_at(tokens, end);
}

// The cases of a point in time, the likeliest first. With no preposition, one after a noun describes that noun.
Cases cases_in_time(const Context& context) {
  const Governor governor = governor_of(context);
  if (!governor.cases.empty()) return {governor.of_time, governor.cases.likeliest(), Prepositional};
  return {is_cyrillic(context.before()) && !read_word(context.before().folded).verb ? Genitive : Nominative, Genitive,
          Prepositional};
}

// Of an ordinal before `head`, which can be a plural that it shares with others: "в 2019 и 2020 годах".
Form form_before(const Head& head, const Context& context) {
  const Series series = series_of(context);
  const Cases cases = cases_in_time(context);
  Form form = series.same_case ? choose_form(head.reading.forms, cases) : Form{cases.likeliest(), Plural};
  // "2020 года" and "XIX века" are singular, though they could be plural.
  if (form.gender == Plural && series.same_case && context.end == series.last->end && !head.reading.noun.empty() &&
      (head.reading.forms & singular_forms) != 0) {
    form = choose_form(head.reading.forms & singular_forms, cases);
  }
  if (form.gender == Plural && (!head.reading.noun.empty() || !series.same_case)) form.gender = head.reading.gender;
  return form;
}

// Speaks an abbreviation that follows this very thing.
std::string with_head(std::string words, const Head& head, Form form, Context& context) {
  if (head.abbreviation == nullptr || series_of(context).last->begin != context.begin) return words;
  context.end = head.end;
  const bool plural = head.abbreviation->plural || form.gender == Plural;
  return join_words(words, decline(head.reading.noun, form.grammatical_case, plural));
}

bool is_ancient(const Head& head, const Context& context) {
  static const Lexicon words = Lexicon::of(facts::after_ancient_year);
  return words.find(context.tokens, head.abbreviation != nullptr ? head.end : series_of(context).last->end + 1)
      .has_value();
}

// Whether `value` before a form of "год" or "г." is a year, and neither a span of years nor grams.
bool names_year(std::uint64_t value, const Head& head, const Context& context) {
  if (is_ancient(head, context)) return true;
  if (head.abbreviation != nullptr) {
    const bool stop = context.tokens[head.end - 1].is('.');
    if (head.abbreviation->plural || (is_year(value) && (stop || value % 50 != 0))) return true;
    return value > 100 && value < 1000 && value % 5 != 0 && stop && governor_of(context).is(facts::before_bare_year);
  }
  const Reading& noun = head.reading;
  if (context.tokens[series_of(context).last->end].folded == forms_of_noun(facts::year).after_number) return false;
  if (value > 150) return is_year(value) || (noun.forms & singular_forms) != 0;
  const bool counted = agree_cardinal(count_of(value), {Nominative, Genitive}, noun).has_value();
  return !counted && value > 1 && (noun.forms & singular_forms) != 0;
}

// Whether a number with no noun is a year: "в 2015", "в мае 2020", "1941–1945".
std::optional<Case> case_of_bare_year(Sides sides, const Context& context) {
  const std::uint64_t first = *value_of(sides.front().number);
  const std::uint64_t last = *value_of(sides.back().number);
  const Governor governor = governor_of(context);
  const bool round = first % 50 == 0 && last % 50 == 0;
  const bool span = is_year(last) ? first < last : last < 100 && first % 100 < last;  // "1926–33"
  if (sides.size() == 2 && is_year(first) && span && !round) return governor.of_time;
  if (!is_year(first) || sides.size() == 2) return {};
  if (context.before().is('(') && context.after().is(')') && !round) return Nominative;
  if (is_listed(facts::seasons, context.before().folded)) return Genitive;
  if (is_modern_year(first) && governor.is(facts::before_bare_year) && (!round || governor.is(facts::inside))) {
    return governor.of_time;
  }
  return {};
}

// Whether a listed noun makes an ordinal of the number before it: "на 5 этаже", "2 место".
bool is_ranked(std::uint64_t value, const Head& head, const Context& context) {
  const Reading& noun = head.reading;
  if (head.abbreviation != nullptr) return value <= 21;
  // Of the words that are not listed, only one like "строчке" is surely a singular noun.
  const bool known = !noun.noun.empty() || noun.forms == forms(Feminine, {Dative, Prepositional});
  if (!known || value == 0 || (noun.forms & singular_forms) == 0) return false;
  const Governor governor = governor_of(context);
  const Count count = count_of(value);
  if (!noun.has(Ranked)) {
    // Careless writing has "более 2 раза".
    return !governor.preposition.empty() && value < 1000 && !agree_cardinal(count, all_cases, noun) &&
           !noun.has(Animate) && !noun.has(Measure);
  }
  if (count == Count::One && (value == 1 || head.is(facts::century))) return true;
  return !agree_cardinal(count, governor.cases.empty() ? Cases{Nominative} : governor.cases, noun);
}

// Of a day of the month, which agrees with an unspoken "число".
Form form_of_day(const Context& context) {
  const Governor governor = governor_of(context);
  if (!governor.preposition.empty()) return {governor.of_time, Neuter};
  const bool ends_clause = !context.after().is_word_or_digits();
  const Token& before = context.before(context.before().is_any(U":—–") ? 2 : 1);
  return {ends_clause && is_listed(facts::before_named_day, before.folded) ? Nominative : Genitive, Neuter};
}

// "3-х комнат", "до 5-ти лет".
std::optional<Form> cardinal_with_ending(std::uint64_t value, Forms as_ordinal, const Context& context) {
  const Count count = count_of(value);
  const Reading noun = noun_at(context.tokens, context.end);
  if (as_ordinal != 0 && (count == Count::One || (noun.noun == facts::year && value > 10) ||
                          (noun.forms & as_ordinal & singular_forms) != 0)) {
    return {};
  }
  Form form = cardinal_form(count, governor_of(context), noun);
  if (is_direct(form.grammatical_case)) form.grammatical_case = Genitive;
  if (!cardinal(value, form).ends_with(context.tokens[context.end - 1].folded)) return {};
  return form;
}

// Whether the noun after the last number of a series makes ordinals of them all.
bool is_ordinal_series(Sides sides, const Head& head, const Context& context) {
  const Found& last = *series_of(context).last;
  const Quantity* quantity = last_quantity(last);
  const std::uint64_t first = *value_of(sides.front().number);
  const std::uint64_t value = quantity != nullptr ? value_of(quantity->number).value_or(0) : 0;
  // The numbers of a series are alike.
  if (last.begin != context.begin && is_year(first) != is_year(value)) return false;
  if (head.is(facts::year)) return names_year(std::max(first, value), head, context);
  const bool pair = first != value || (context.before().is_word() && context.before(2).is_digits());
  if (pair && head.reading.has(Ranked) && governor_of(context).is(facts::between)) return true;
  return (pair && value > 4 && value <= 21 && is_listed(facts::ranked_in_pairs, head.reading.noun)) ||
         is_ranked(value, head, context);
}

// Whether a number that could be a year counts something: "в 2000 раз", "около 1800 лодок".
bool counts_something(const Found& found, const Context& context) {
  const Quantity* quantity = last_quantity(found);
  if (quantity == nullptr) return false;
  const Reading noun = noun_at(context.tokens, found.end);
  const Count count = count_of(value_of(quantity->number).value_or(0));
  if (!quantity->is_bare() || noun.has(Measure)) return true;
  return (noun.sure || governor_of(context).is(facts::before_estimate)) &&
         agree_cardinal(count, all_cases, {noun.forms & plural_forms}) &&
         (count != Count::Few || (noun.forms & singular_forms) == 0);
}

// Unless that would leave none.
Forms narrowed(Forms possible, Forms to) { return (possible & to) != 0 ? possible & to : possible; }

// Of a Roman numeral: "Пётр I", "глава IV". `ranked` says that it can belong to the noun after it.
Spoken say_after_noun(int value, bool ranked, const Context& context) {
  const Reading noun = word_at(context.tokens, context.begin - 1);
  const bool part = noun.has(Label) || noun.has(Ranked);
  const bool could_be_name = context.before().is_capitalized() && context.begin > 1 && value < 24 && value != 10;
  if ((noun.forms & singular_forms) == 0 || !(noun.has(Monarch) || (!ranked && (part || could_be_name)))) return {};
  const Governor governor =
      governor_of({context.tokens, context.things, context.index, context.begin - 1, context.end});
  Form form = choose_form(noun.forms & singular_forms, governor.cases);
  if (noun.noun.empty()) {
    // A name that is not listed is taken for a man's.
    const Forms masculine = noun.forms & not_feminine(all_cases);
    form = {choose_form(masculine != 0 ? masculine : noun.forms & singular_genitives, governor.cases).grammatical_case};
  }
  return part ? ordinal(value, form) : capitalized(ordinal(value, form));
}

std::string say_ordinals(Sides sides, Form form) {
  return join_sides(sides, [&](std::uint64_t side) { return ordinal(side, form); });
}

}  // namespace

Spoken say_with_ending(Sides sides, Context& context) {
  if (!are_whole(sides) || !sides.back().ending) return {};
  const std::uint64_t value = *value_of(sides.back().number);
  Forms possible = facts::endings[*sides.back().ending].forms;
  if (const auto form = cardinal_with_ending(value, possible, context)) {
    return join_sides(sides, [&](std::uint64_t side) { return cardinal(side, *form); });
  }
  if (possible == 0) return {};
  const Head head = head_after(*series_of(context).last, context.tokens);
  // "в 90-е" is a decade.
  if (value % 10 == 0 && value >= 20 && !head.reading.sure) possible = narrowed(possible, ~facts::neuter_direct);
  // With no noun after it, it can agree with the one before: "часть 2-я".
  possible =
      narrowed(possible, (head.reading.forms != 0 ? head.reading : word_at(context.tokens, context.begin - 1)).forms);
  const Form form = choose_form(possible, governor_of(context).cases);
  return with_head(say_ordinals(sides, form), head, form, context);
}

Spoken say_unmarked_ordinal(Sides sides, Context& context) {
  const bool grouped = std::ranges::any_of(sides, [](const Quantity& side) { return side.number.grouped; });
  if (!are_whole(sides) || grouped || context.joined_before()) return {};
  const bool bare = sides.back().is_bare() && !context.joined_after();
  if (is_label(context)) {
    const std::string_view label = context.before().folded;
    return bare && is_listed(facts::headings, label) ? say_ordinals(sides, {Nominative, gender_of(label)}) : Spoken();
  }
  const Found& last = *series_of(context).last;
  const auto* date = std::get_if<Date>(&last.thing);
  if (date != nullptr && date->day > 0 && value_of(sides.back().number) <= 31) {
    return say_ordinals(sides, form_of_day(context));
  }
  const Head head = head_after(last, context.tokens);
  if (is_ordinal_series(sides, head, context)) {
    const Form form = form_before(head, context);
    return with_head(say_ordinals(sides, form), head, form, context);
  }
  const auto in = bare && !counts_something(last, context) ? case_of_bare_year(sides, context) : std::nullopt;
  return in ? say_ordinals(sides, {*in}) : Spoken();
}

Spoken say_date(const Date& date, Context& context) {
  const std::string_view month = facts::months[date.month - 1].noun;
  const Head head = head_at(context.tokens, context.end);
  if (head.is(facts::year) && head.abbreviation != nullptr && !date.year.empty()) context.end = head.end;
  const bool year_follows = head.is(facts::year) && head.abbreviation == nullptr;

  std::string words;
  Case month_case = Genitive;
  if (date.day != 0) {
    Form form = form_of_day(context);
    const Forms marked = date.ending ? facts::endings[*date.ending].forms & forms(Neuter, all_cases) : 0;
    if (marked != 0) form = choose_form(marked, {form.grammatical_case});
    words = ordinal(date.day, form);
    if (date.last_day != 0) words = join_words(words, facts::range_mark, ordinal(date.last_day, form));
  } else {
    month_case = governor_of(context).of_time;
  }
  const std::string full = decline(month, Genitive);
  const bool written_out = date.month_text.size() == full.size() && !date.month_text.ends_with('.');
  add_words(words, written_out ? std::string(date.month_text) : decline(month, month_case));
  if (date.year.empty()) return words;

  const std::uint64_t year = *normalize::value_of(date.year);
  const Reading noun = noun_at(context.tokens, context.end);
  // "5 марта 1500 человек"
  if (!date.month_text.empty() && !head.is(facts::year) && !is_modern_year(year) && noun.sure &&
      agree_cardinal(count_of(year), {Nominative}, noun)) {
    return join_words(words, cardinal(year, cardinal_form(count_of(year), {}, noun)));
  }
  return join_words(words, date.year[0] == '0' ? facts::digits[0] : "", ordinal(year, {Genitive}),
                    year_follows ? "" : decline(facts::year, Genitive));
}

Spoken say_roman(const Roman& roman, Context& context) {
  const std::string_view letters = context.tokens[context.begin].text;
  // Larger ones, and "L", are more often something else: "CD", "MIX".
  if (roman.value > 89 || letters == "L" || context.joined_before() || context.joined_after() ||
      is_latin(context.before())) {
    return {};
  }
  const Found* next = context.next();
  const Roman* range_end = next != nullptr && next->begin == context.end + 1 && context.after().is_any(dashes)
                               ? std::get_if<Roman>(&next->thing)
                               : nullptr;
  const Head head = head_after(range_end != nullptr ? *next : *series_of(context).last, context.tokens);
  if (roman.ending) {
    const Forms possible = narrowed(facts::endings[*roman.ending].forms, head.reading.forms);
    return possible == 0 ? Spoken() : ordinal(roman.value, choose_form(possible, governor_of(context).cases));
  }
  const bool ranked = head.reading.has(Ranked) || head.is(facts::year);
  if (Spoken words = say_after_noun(roman.value, ranked, context)) return words;
  const bool doubtful = is_listed(facts::doubtful_romans, letters) && !context.after().is_capitalized();
  if (head.reading.forms == 0 || (doubtful && !ranked)) return {};
  const Form form = form_before(head, context);
  std::string words = ordinal(roman.value, form);
  if (range_end != nullptr) {
    words = join_words(words, facts::range_mark, ordinal(range_end->value, form));
    context.end = next->end;
  }
  return with_head(words, head, form, context);
}

}  // namespace quaver::normalize::russian
