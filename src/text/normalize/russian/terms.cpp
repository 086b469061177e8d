// Abbreviations and symbols.

#include <algorithm>

#include "text/normalize/russian/abbreviation_facts.h"
#include "text/normalize/russian/facts.h"
#include "text/normalize/russian/readings.h"
#include "text/utf16.h"

namespace quaver::normalize::russian {
namespace {

using facts::Use;

bool has_form(std::string_view forms, std::string_view form) {
  for (std::size_t start = 0, end = 0; start < forms.size(); start = end + 1) {
    end = std::min(forms.find('|', start), forms.size());
    if (forms.substr(start, end - start) == form) return true;
  }
  return false;
}

bool starts_number(const Context& context) {
  const Found* next = context.next();
  return next != nullptr && next->begin == context.end && is_number(*next);
}

bool is_operand(const Token& token) {
  return token.is_digits() || (is_latin(token) && token.text.size() == 1) || token.is_any(U"²³%");
}

bool starts_name(const Context& context) {
  const Token& next = context.after(context.after().is_any(U"«\"") ? 2 : 1);
  return is_cyrillic(next) && next.is_capitalized() && !is_function_word(next);
}

// Of the noun that an abbreviation stands for.
Case case_of(const Context& context) {
  const Governor governor = governor_of(context);
  if (!governor.cases.empty()) return governor.of_place;
  // "мэр г. Омска", "ч. 2 ст. 158"
  const bool after_noun = word_at(context.tokens, context.begin - 1).forms != 0;
  return after_noun || context.before().is_digits() ? Genitive : Nominative;
}

// "в Тверской обл."
Spoken say_after_adjective(std::string_view noun, const Context& context) {
  if (!is_cyrillic(context.before()) || !context.before().is_capitalized()) return {};
  const Forms possible = read_word(context.before().folded).forms & forms(gender_of(noun), all_cases);
  if (possible == 0) return {};
  const Governor governor =
      governor_of({context.tokens, context.things, context.index, context.begin - 1, context.end});
  return decline(noun, choose_form(possible, {governor.of_place}).grammatical_case);
}

Spoken say_as(const facts::Abbreviation& row, const Context& context) {
  const auto as_it_is = [&](bool fits) { return fits ? Spoken(row.spoken) : Spoken(); };
  const Token& before = context.before();
  const Token& after = context.after();
  switch (row.use) {
    case Use::Anywhere:
      // "R&D" and "&amp;" are not Russian.
      return as_it_is(context.written() != "&" || after.spaced);
    case Use::AfterAnd:
      return as_it_is(is_listed(facts::before_others, before.folded));
    case Use::BeforeNumber:
      return as_it_is(starts_number(context) && !before.is('&'));
    case Use::BeforeWord:
      return as_it_is(after.is_word() && !after.spaced && !context.joined_before());
    case Use::Operator: {
      const bool emphasis = context.written() == "*" && after.spaced != context.tokens[context.begin].spaced;
      const bool sum = is_listed(facts::operators_of_words, context.written()) && before.is_word_or_digits() &&
                       (after.is_word_or_digits() || before.is_digits());
      const bool follows_number = context.previous() != nullptr && context.previous()->end == context.begin;
      return as_it_is(sum ||
                      (!emphasis && (is_operand(before) || before.is(')') || follows_number) &&
                       (is_operand(after) || after.is('(') || starts_number(context))) ||
                      (is_listed(facts::comparisons, context.written()) && before.is_word() && starts_number(context)));
    }
    case Use::Label:
      return starts_number(context) ? decline(row.spoken, case_of(context)) : Spoken();
    case Use::Place:
      if (const Spoken words = starts_name(context) ? Spoken() : say_after_adjective(row.spoken, context)) return words;
      if (starts_number(context)) return decline(row.spoken, case_of(context));
      [[fallthrough]];
    case Use::Title:
      return starts_name(context) ? decline(row.spoken, case_of(context)) : Spoken();
    case Use::Honour:
      return as_it_is(starts_name(context) && (before.is_digits() || before.is_capitalized() || before.is_any(U"»\"") ||
                                               word_at(context.tokens, context.begin - 1).forms != 0));
    case Use::Counted:
      if (is_listed(facts::words_of_quantity, context.before(before.is('.') ? 2 : 1).folded) || before.is_digits()) {
        return decline_counted(row.spoken, Count::Thousands, Nominative);
      }
      if (governor_of(context).is(facts::inside)) return decline(row.spoken, Prepositional, true);
      return after.is_digits() || context.joined_before() || before.is('/')
                 ? Spoken()
                 : decline(row.spoken, governor_of(context).cases.likeliest());
  }
  return {};
}

}  // namespace

std::string capitalized(std::string_view words) {
  return to_utf8(to_utf16(words.substr(0, letter_bytes), "a rule").toUpper()).append(words.substr(letter_bytes));
}

bool is_label(const Context& context) {
  const Token& before = context.before();
  if (before.is_any(U"№#§") || (before.is_any(hyphens) && !before.spaced && context.before(2).is_word())) return true;
  const Found* previous = context.previous();
  if (previous != nullptr && previous->end == context.begin && before.is('.')) {
    const auto* term = std::get_if<Term>(&previous->thing);
    if (term != nullptr) return facts::abbreviations[term->row].use == Use::Label;
  }
  const Reading label = word_at(context.tokens, context.begin - 1);
  if (!label.has(Label)) return false;
  // "в доме 2 квартиры" counts, but "часть 2 статьи 5" does not.
  const Reading noun = noun_at(context.tokens, context.end);
  const bool bare_noun = (label.forms & forms(label.gender, {Nominative})) != 0;
  return noun.has(Document) || (noun.has(Label) && context.after(2).is_digits()) ||
         (!noun.sure && (bare_noun || noun.forms == 0) && series_of(context).last->begin == context.begin);
}

Spoken say_term(Context& context) {
  const Token& first = context.tokens[context.begin];
  std::string form;
  for (std::size_t at = context.begin; at < context.end; ++at) {
    const Token& token = context.tokens[at];
    // Initials are capitals: "Т. К. Иванов", "Г. Петров".
    if (token.is_capitalized() && (at > context.begin || (token.text.size() == letter_bytes && context.end == at + 2)))
      return {};
    form.append(token.spaced && at > context.begin ? " " : "").append(token.folded);
  }
  if (first.is_capitalized() && !is_cyrillic(first)) return {};
  const std::size_t row = std::get<Term>(context.things[context.index].thing).row;
  for (const facts::Abbreviation& abbreviation : std::span(facts::abbreviations).subspan(row)) {
    if (!has_form(abbreviation.written, form)) continue;
    if (const Spoken words = say_as(abbreviation, context)) return first.is_capitalized() ? capitalized(*words) : words;
  }
  return {};
}

}  // namespace quaver::normalize::russian
