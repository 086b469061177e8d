#include "text/normalize/english/english.h"

#include <algorithm>
#include <cctype>

#include "text/normalize/english/numbers.h"
#include "text/normalize/english/tables.h"
#include "text/normalize/scanner.h"

namespace quaver::normalize {
namespace english {
namespace {

std::string capitalized(std::string words) {
  words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words;
}

// The thing that starts `gap` tokens after this one.
const Thing* next_thing(const Context& context, std::size_t gap = 0) {
  const Found* next = context.next();
  return next != nullptr && next->begin == context.end + gap ? &next->thing : nullptr;
}

const Thing* previous_thing(const Context& context) {
  const Found* previous = context.previous();
  return previous != nullptr && previous->end == context.begin ? &previous->thing : nullptr;
}

bool is_amount(const Thing* thing) {
  return thing != nullptr && (std::holds_alternative<Quantity>(*thing) || std::holds_alternative<Range>(*thing));
}

// A capital that does not just start the sentence.
bool follows_name(const Context& context) { return context.before().is_capitalized() && context.begin > 1; }

// Dates and times.

std::string day_words(const Date& date) {
  return date.last_day == 0 ? ordinal(date.day) : join_words(ordinal(date.day), "to", ordinal(date.last_day));
}

std::string date_words(const Date& date, const Context& context) {
  const std::string_view month = months[date.month - 1].spoken;
  if (date.day == 0) return join_words(month, year_words(date.year));
  std::string words;
  if (date.month_text.empty() && !date.year_first && !date.day_first && date.day <= 12 && date.day != date.month) {
    // 3/4/2024 is in March or in April, as the writer is American or not.
    words = cardinal(date.month) + ", " + cardinal(date.day);
  } else if (date.day_first) {
    words = join_words(context.before().folded == "the" ? "" : "the", day_words(date), "of", month);
  } else if (context.before().folded == "in" && date.year.empty() && !date.ending && date.last_day == 0) {
    // "In March 5 people left"
    words = join_words(month, cardinal(date.day));
  } else {
    words = join_words(month, day_words(date));
  }
  return date.year.empty() ? words : words + ", " + year_words(date.year);
}

std::string count_of(int count, std::string_view noun) {
  return join_words(cardinal(count), noun) + (count == 1 ? "" : "s");
}

std::string time_words(const Time& time, const Context& context) {
  const int minute = time.minute.value_or(0);
  if (time.second && !time.period) {
    return join_words(count_of(time.hour, "hour"), count_of(minute, "minute"), "and", count_of(*time.second, "second"));
  }
  std::string words = cardinal(time.hour);
  if (minute != 0) {
    add_words(words, join_words(minute < 10 ? "oh" : "", cardinal(minute)));
  } else if (time.minute && !time.period && !context.after().folded.ends_with("clock")) {
    add_words(words, time.hour >= 1 && time.hour <= 12 ? "o'clock" : "hundred");
  }
  if (time.second.value_or(0) != 0) add_words(words, "and " + count_of(*time.second, "second"));
  return time.period ? join_words(words, periods[*time.period].spoken) : words;
}

bool is_ratio(const Context& context) {
  return std::ranges::any_of(std::array{1, 2, 3}, [&](int distance) {
    return is_among<near_ratios>(context.before(distance)) ||
           (distance < 3 && is_among<near_ratios>(context.after(distance)));
  });
}

// Roman numerals.

bool can_number(const Token& word) { return is_among<before_numerals>(word) || is_among<rulers>(word); }

Spoken say_roman(int value, const Context& context) {
  const std::string_view letters = context.written();
  const Token& before = context.before(context.before().is('.') && context.before(2).folded == "vol" ? 2 : 1);
  const Token& after = context.after();
  // "Part C", "Washington DC", "type XL"
  if (letters.find_first_of("IVX") == std::string_view::npos || context.joined_before() || context.joined_after() ||
      (letters == "XL" && !before.is_capitalized())) {
    return {};
  }
  if (letters == "I") {
    const bool war = before.text == "War" && context.before(2).text == "World";
    if (!before.is_capitalized() || !(war || !after.is_word() || is_among<after_numeral_one>(after))) return {};
  }
  // "John V. Smith", "class X-ray"
  if (letters.size() == 1 && after.is_any(U".-") && context.after(2).is_word() && is_among<rulers>(before)) return {};
  if (letters.size() == 1 && after.is('-') && !after.spaced && context.after(2).is_word()) return {};
  if (is_among<before_numerals>(before)) return cardinal(value);
  if (value >= 40) return {};
  if (before.is_capitalized() && is_among<rulers>(before)) return "the " + capitalized(ordinal(value));
  if (letters == "I") return {};
  if (after.folded == "century") return ordinal(value);
  const bool heading =
      context.tokens.size() == (after.is('.') ? 2 : 1) && letters.find_first_not_of('X') != letters.npos;
  return heading ? cardinal(value) : Spoken();
}

// Abbreviations and symbols.

bool is_operand(const Token& token) { return token.is_digits() || (token.is_word() && token.text.size() == 1); }

bool is_weekday(const Thing* thing) {
  const Term* term = std::get_if<Term>(thing);
  return term != nullptr && terms[term->row].where == Where::Weekday;
}

Spoken say_weekday(std::string_view day, Context& context) {
  if (const Thing* last = next_thing(context, 1); context.after().is_any(dashes) && is_weekday(last)) {
    context.end = context.next()->end;
    return join_words(day, "to", terms[std::get<Term>(*last).row].spoken);
  }
  const Thing* next = next_thing(context, context.after().is(',') ? 1 : 0);
  const bool dated = next != nullptr && (std::holds_alternative<Date>(*next) || std::holds_alternative<Time>(*next) ||
                                         std::holds_alternative<TimeRange>(*next));
  return dated && context.before().folded != "the" ? Spoken(day) : Spoken();
}

// "Dr. Elm", "Elm Dr.", "5th St".
Spoken say_title(const Abbreviation& term, const Context& context) {
  const bool name_follows =
      context.after().is_capitalized() || context.after().is('&') || context.after().text == "and";
  if (term.after_name.empty()) return name_follows ? Spoken(term.spoken) : Spoken();
  const bool numbered = is_amount(previous_thing(context)) && context.before().is_word();
  const bool house = context.before().is_capitalized() && context.before(2).is_digits();
  const bool place =
      context.before().is_capitalized() && !context.after().is_capitalized() &&
      is_among<before_streets>(context.before(context.before(2).is_capitalized() && context.begin > 2 ? 3 : 2));
  if (numbered || house || place) {
    return Spoken(term.after_name);
  }
  return context.after().is_capitalized() && !follows_name(context) ? Spoken(term.spoken) : Spoken();
}

// "$5/person", "12/kg", "8 / 2".
Spoken say_slash(Context& context, const Lexicon& unit_forms) {
  if (!is_amount(previous_thing(context))) return {};
  if (is_amount(next_thing(context)) && context.after(2).is('=')) return "divided by";
  if (!context.after().is_word() || context.after().is_capitalized()) return {};
  const Quantity* quantity = std::get_if<Quantity>(previous_thing(context));
  if (quantity != nullptr && !quantity->is_bare()) return quantity->ending ? Spoken() : "per";
  const Row unit = unit_forms.row_of(context.after());
  if (!unit) return quantity == nullptr ? "per" : Spoken();
  ++context.end;
  return join_words("per", units[*unit].name.one);
}

bool applies(Where where, const Context& context) {
  const Token& before = context.before();
  const Token& after = context.after();
  const bool amount_before = is_amount(previous_thing(context));
  const bool amount_after = is_amount(next_thing(context));
  const bool apart = context.tokens[context.begin].spaced && after.spaced && before.is_word_or_digits();
  switch (where) {
    case Where::BeforeNumber:
      // Not in "<b>5", "-> 5", "#1f2" or "a.p. 5".
      if (!context.tokens[context.begin].spaced && !before.is_any(U"([") &&
          !(amount_before && context.written() != "~") && !(is_operand(before) && !context.before(2).is_any(U"</"))) {
        return false;
      }
      return amount_after || after.is_digits() ||
             (context.written().ends_with('.') && after.text.size() > 1 && roman_value(after.text) != 0);
    case Where::AfterName:
      return before.is_capitalized() ||
             (before.is(',') && context.before(2).is_capitalized() && !after.is_capitalized()) ||
             (amount_before && before.is_word());
    case Where::AfterOperand:
      return amount_before || ((is_operand(before) || before.is_any(U")²³")) && (after.spaced || !after.is('+'))) ||
             (apart && context.written() == "+");
    case Where::BetweenOperands:
      return (apart && after.kind != TokenKind::Edge && !after.is('=')) ||
             ((amount_before || is_operand(before) || before.is_any(U")²³")) &&
              (amount_after || is_operand(after) || after.is('(')));
    case Where::BetweenNumbers:
      return amount_before && amount_after && context.tokens[context.begin].spaced == after.spaced;
    case Where::Cross:
      return amount_before && amount_after && before.text != "0";
    default:
      return true;
  }
}

class English final : public LanguageRules {
 public:
  const Conventions& conventions() const override { return conventions_; }

  Spoken say(const Quantity& quantity, Context& context) const override { return say_quantity(quantity, context); }
  Spoken say(const Range& range, Context& context) const override { return say_range(range, context); }
  Spoken say(const Phone& phone, Context&) const override { return say_phone(phone); }

  Spoken say(const Date& date, Context& context) const override {
    std::string words = date_words(date, context);
    const Thing* next = next_thing(context, 1);
    const bool time = next != nullptr && context.after().text == "T" && std::holds_alternative<Time>(*next);
    const bool span = next != nullptr && context.after().is_any(dashes) && std::holds_alternative<Date>(*next);
    if (!time && !span) return words;
    ++context.end;
    return words + (time ? " at" : " to");
  }

  Spoken say(const Time& time, Context& context) const override {
    if (time.minute && !time.second && !time.period && is_ratio(context)) {
      return join_words(cardinal(time.hour), "to", cardinal(*time.minute));
    }
    return time_words(time, context);
  }

  Spoken say(const TimeRange& range, Context& context) const override {
    const bool between = context.before().folded == "between";
    return join_words(time_words(range.from, context), between ? "and" : "to", time_words(range.to, context));
  }

  Spoken say(const Sequence& sequence, Context& context) const override {
    const auto only = [&](std::u32string_view marks) {
      return sequence.separators.find_first_not_of(marks) == marks.npos;
    };
    const auto joined = [&](std::string_view link, auto read) {
      std::string words;
      for (const std::string& group : sequence.groups) words += std::string(words.empty() ? "" : link) + read(group);
      return words;
    };
    const auto digits = [](const std::string& group) { return say_digits(group, digit_names); };
    const auto number = [](const std::string& group) { return whole_words(group); };
    const auto has_three = [](const std::string& group) { return group.size() == 3; };
    const bool several = sequence.groups.size() > 2;
    if (only(U".") && sequence.groups.size() == 4) return joined(" dot ", digits);
    // "1.234.567" is one number, written as in German.
    if (only(U".") && !has_three(sequence.groups.back())) return joined(" point ", number);
    if (only(U",") && several && std::ranges::none_of(sequence.groups, has_three)) return joined(", ", number);
    if (only(U":") && (!several || is_ratio(context))) return joined(follows_name(context) ? ", " : " to ", number);
    if (only(dashes) && several) return joined(", ", digits);
    return {};
  }

  Spoken say(const Roman& roman, Context& context) const override {
    return roman.ending ? Spoken() : say_roman(roman.value, context);
  }

  Spoken say(const Address&, Context& context) const override {
    return say_address(context, address_symbols, digit_names);
  }

  Spoken say(const Term& found, Context& context) const override {
    const Abbreviation& term = terms[found.row];
    if (term.where == Where::Weekday) return say_weekday(term.spoken, context);
    if (term.where == Where::BeforeName) return say_title(term, context);
    if (term.where == Where::Slash) return say_slash(context, conventions_.units);
    if (!applies(term.where, context)) return {};
    if (term.where == Where::Cross && context.after(2).is('=')) return "times";
    const std::string words(term.spoken);
    return context.tokens[context.begin].is_capitalized() ? capitalized(words) : words;
  }

  bool is_plain(const Token& word) const override {
    return word.text == "I" || (LanguageRules::is_plain(word) && !(word.is_capitalized() && can_number(word)));
  }

 private:
  Conventions conventions_{.month_first = true,
                           .months = Lexicon(months),
                           .endings = Lexicon(endings),
                           .scales = Lexicon(scales),
                           .currencies = Lexicon(currencies),
                           .units = Lexicon(units),
                           .periods = Lexicon(periods),
                           .terms = Lexicon(terms)};
};

}  // namespace
}  // namespace english

const LanguageRules& english_rules() {
  static const english::English rules;
  return rules;
}

}  // namespace quaver::normalize
