// Abbreviations, symbols and Roman numerals.

#include <cctype>

#include "text/normalize/english/english.h"
#include "text/normalize/english/measure_tables.h"
#include "text/normalize/english/rules.h"
#include "text/normalize/english/term_tables.h"
#include "text/normalize/scanner.h"

namespace quaver::normalize::english {
namespace {

std::string capitalized(std::string words) {
  words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words;
}

const Thing* previous_thing(const Context& context) {
  const Found* previous = context.previous();
  return previous != nullptr && previous->end == context.begin ? &previous->thing : nullptr;
}

bool is_amount(const Thing* thing) {
  return thing != nullptr && (std::holds_alternative<Quantity>(*thing) || std::holds_alternative<Range>(*thing));
}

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
      context.before().is_capitalized() &&
      is_among<before_streets>(context.before(context.before(2).is_capitalized() && context.begin > 2 ? 3 : 2));
  if (house) return Spoken(term.after_name);
  if (!context.after().is_capitalized()) return numbered || place ? Spoken(term.after_name) : Spoken();
  return numbered || follows_name(context) ? Spoken() : Spoken(term.spoken);
}

// "$5/person", "12/kg", "8 / 2", "input/output", but not "and/or".
Spoken say_slash(std::string_view name, Context& context) {
  if (!is_amount(previous_thing(context))) {
    const auto is_long = [](const Token& token) { return token.is_word() && token.text.size() >= 3; };
    return is_long(context.before()) && is_long(context.after()) ? Spoken(name) : Spoken();
  }
  if (is_amount(next_thing(context)) && context.after(2).is('=')) return "divided by";
  if (!context.after().is_word() || context.after().is_capitalized()) return {};
  const Quantity* quantity = std::get_if<Quantity>(previous_thing(context));
  if (quantity != nullptr && !quantity->is_bare()) return quantity->ending ? Spoken() : "per";
  const Row unit = english_rules().conventions().units.row_of(context.after());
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
      // Not in "<b>5" or "-> 5".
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

}  // namespace

const Thing* next_thing(const Context& context, std::size_t gap) {
  const Found* next = context.next();
  return next != nullptr && next->begin == context.end + gap ? &next->thing : nullptr;
}

bool follows_name(const Context& context) { return context.before().is_capitalized() && context.begin > 1; }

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
  // "John V. Smith", "class X-ray", "Phase I/II"
  if (letters.size() == 1 && after.is('.') && context.after(2).is_word() && is_among<rulers>(before)) return {};
  if (after.is_any(U"-–/") && !after.spaced && context.after(2).is_word()) return {};
  if (is_among<before_numerals>(before)) return cardinal(value);
  if (value >= 40) return {};
  if (before.is_capitalized() && is_among<rulers>(before)) return "the " + capitalized(ordinal(value));
  if (letters == "I") return {};
  if (after.folded == "century") return ordinal(value);
  const bool heading =
      context.tokens.size() == (after.is('.') ? 2 : 1) && letters.find_first_not_of('X') != letters.npos;
  return heading ? cardinal(value) : Spoken();
}

Spoken say_term(const Term& found, Context& context) {
  const Abbreviation& term = terms[found.row];
  if (term.where == Where::Weekday) return say_weekday(term.spoken, context);
  if (term.where == Where::BeforeName) return say_title(term, context);
  if (term.where == Where::Slash) return say_slash(term.spoken, context);
  if (!applies(term.where, context)) return {};
  if (term.where == Where::Cross && context.after(2).is('=')) return "times";
  const std::string words(term.spoken);
  return context.tokens[context.begin].is_capitalized() ? capitalized(words) : words;
}

}  // namespace quaver::normalize::english
