#include "text/normalize/russian/agreement.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "text/normalize/russian/agreement_facts.h"

namespace quaver::normalize::russian {
namespace {

// How many numbers or words a rule looks past.
constexpr int reach = 8;

// Most text is written without "ё".
std::string without_yo(std::string_view word) {
  std::string plain(word);
  for (std::size_t at = 0; (at = plain.find("ё", at)) != std::string::npos;) plain.replace(at, 2, "е");
  return plain;
}

struct Vocabulary {
  Lexicon prepositions{facts::prepositions, Lexicon::Case::Any};
  Lexicon governing_words{facts::governing_words, Lexicon::Case::Any};
  std::unordered_map<std::string, Reading> words;
  std::unordered_map<std::string_view, Reading> endings;

  Vocabulary() {
    for (const facts::NounList& list : facts::noun_lists) {
      for (const std::string_view noun : words_of(list.nouns)) add_noun(noun, list.traits);
    }
    for (const facts::OddForm& odd : facts::odd_forms) {
      for (const std::string_view word : words_of(odd.words))
        add(word, odd.forms, {.noun = odd.noun, .traits = odd.traits});
    }
    for (const std::string_view word : words_of(facts::not_nouns)) words[without_yo(word)] = {};
    for (const std::string_view ending : words_of(facts::verb_endings)) endings[ending] = {.verb = true};
    for (const facts::WordEnding& row : facts::word_endings) {
      for (const std::string_view ending : words_of(row.endings)) endings[ending] = {row.forms, row.sure};
    }
  }

  void add(std::string_view word, Forms more, const Reading& noun) {
    Reading& reading = words.try_emplace(without_yo(word), noun).first->second;
    reading.forms |= more;
    reading.traits |= noun.traits;
    reading.sure = true;
  }

  void add_noun(std::string_view noun, std::uint8_t traits) {
    const NounForms declined = forms_of_noun(noun);
    const Reading reading{.noun = noun, .gender = declined.gender, .traits = traits};
    for (const Case in : all_cases) {
      add(declined.singular[in], forms(declined.gender, {in}), reading);
      add(declined.plural[in], forms(Plural, {in}), reading);
    }
    add(declined.after_number, forms(Plural, {Genitive}), reading);
  }
};

const Vocabulary& vocabulary() {
  static const Vocabulary words;
  return words;
}

bool is_preposition(const Token& token) { return vocabulary().prepositions.has(token); }

bool is_plural_adjective(const Token& token) {
  return is_listed(facts::plural_adjective_endings, last_letters(token.folded, 2)) ||
         is_listed(facts::plural_adjective_endings, last_letters(token.folded, 3));
}

// The row of the longest form that ends before token `end`.
Row find_before(const Lexicon& lexicon, const Tokens& tokens, std::size_t end) {
  for (std::size_t length = std::min<std::size_t>(end, 4); length > 0; --length) {
    const auto match = lexicon.find(tokens, end - length);
    if (match && match->end == end) return match->row;
  }
  return {};
}

Governor governor_from(const facts::Government& row, std::string_view preposition = {}) {
  const Case likeliest = row.cases.likeliest();
  return {row.cases, row.of_time.value_or(likeliest), row.of_place.value_or(likeliest), preposition};
}

std::optional<Governor> governor_before(const Tokens& tokens, std::size_t at) {
  const Token& word = tokens[at - 1];
  if (const Row row = find_before(vocabulary().prepositions, tokens, at)) {
    return governor_from(facts::prepositions[*row], word.folded);
  }
  if (const Row row = find_before(vocabulary().governing_words, tokens, at)) {
    return governor_from(facts::governing_words[*row]);
  }
  const Reading reading = word_at(tokens, at - 1);
  if (reading.has(TakesGenitive) && !is_listed(facts::before_owner, tokens[at - 2].folded))
    return governor_from({{}, {Genitive}});
  if (!reading.verb) return {};
  for (const facts::Government& row : facts::governing_verbs) {
    if (starts_with_any(word.folded, row.written)) return governor_from(row);
  }
  if (is_listed(facts::object_verb_endings, last_letters(word.folded, 3))) return governor_from({{}, {Accusative}});
  return {};
}

bool is_bare_number(const Found& found) {
  const auto* quantity = std::get_if<Quantity>(&found.thing);
  return quantity != nullptr ? quantity->is_bare() || quantity->ending : std::holds_alternative<Roman>(found.thing);
}

// After a comma, only a larger number goes on with a list: "из 3, 1 из 10" has two.
bool continues_list(const Tokens& tokens, std::size_t link) {
  return !tokens[link].is(',') || !tokens[link - 1].is_digits() || !tokens[link + 1].is_digits() ||
         normalize::value_of(tokens[link - 1].folded) < normalize::value_of(tokens[link + 1].folded);
}

// Whether the number at token `at` shares the governor of `earlier`: "из 5, 6 или 7", "из 5 книг и 7 тетрадей".
bool is_coordinated(const Tokens& tokens, const Found& earlier, std::size_t at) {
  const Token& link = tokens[at - 1];
  if (!is_number(earlier) || !(is_listed(facts::coordinators, link.folded) || link.is_any(U"×"))) return false;
  if (earlier.end + 1 == at) return link.is_word() || (is_bare_number(earlier) && continues_list(tokens, at - 1));
  return link.is_word() && earlier.end + 2 == at && noun_at(tokens, earlier.end).forms != 0;
}

}  // namespace

bool is_cyrillic(const Token& token) { return token.is_word() && token.first >= U'Ѐ' && token.first <= U'ӿ'; }

bool is_latin(const Token& token) { return token.is_word() && token.first <= U'ɏ'; }

bool is_function_word(const Token& token) { return is_preposition(token) || is_listed(facts::not_nouns, token.folded); }

bool is_number(const Found& found) {
  return !std::holds_alternative<Term>(found.thing) && !std::holds_alternative<Address>(found.thing);
}

const Quantity* last_quantity(const Found& found) {
  const auto* range = std::get_if<Range>(&found.thing);
  return range != nullptr ? &range->to : std::get_if<Quantity>(&found.thing);
}

Reading read_word(std::string_view folded) {
  const Vocabulary& known = vocabulary();
  if (const auto word = known.words.find(without_yo(folded)); word != known.words.end()) return word->second;
  if (folded.size() < 3 * letter_bytes) return {};
  for (std::size_t letters = 4; letters > 0; --letters) {
    const auto ending = known.endings.find(last_letters(folded, letters));
    if (ending != known.endings.end()) return ending->second;
  }
  return {facts::ending_in_consonant};
}

Reading word_at(const Tokens& tokens, std::size_t at) {
  const auto read = [&](const Token& word) {
    return is_cyrillic(word) && !is_preposition(word) ? read_word(word.folded) : Reading{};
  };
  const Reading reading = read(tokens[at]);
  const Forms masculine = forms(Masculine, facts::direct);
  if (reading.forms != 0 && reading.noun.empty() && tokens[at].folded.ends_with(facts::stressed_masculine_ending) &&
      (read(tokens[at + 1]).forms & masculine) != 0) {
    return {masculine};
  }
  return reading;
}

Reading noun_at(const Tokens& tokens, std::size_t at) {
  Reading reading;
  for (const std::size_t end = at + 3; at < end; ++at) {
    const Reading next = word_at(tokens, at);
    if (next.forms == 0) break;
    // Only "-ых" leaves the case open.
    if (reading.forms != 0 && (reading.forms & forms(Plural, {Genitive})) == 0) break;
    reading = next;
    if (!reading.noun.empty() || !is_plural_adjective(tokens[at])) break;
  }
  return reading;
}

Governor governor_of(const Context& context) {
  const Tokens& tokens = context.tokens;
  std::size_t at = context.begin;
  std::size_t index = context.index;
  for (int step = 0; step < reach; ++step) {
    if (const auto governor = governor_before(tokens, at)) return *governor;
    const Token& before = tokens[at - 1];
    if (index > 0 && is_coordinated(tokens, context.things[index - 1], at)) {
      at = context.things[--index].begin;
    } else if (before.is_any(U"«„~≈") || is_listed(facts::transparent_words, before.folded) ||
               (is_plural_adjective(before) && !is_listed(facts::plural_pronouns, before.folded))) {
      --at;
    } else {
      break;
    }
  }
  return {};
}

Series series_of(const Context& context) {
  Series series{&context.things[context.index]};
  for (const Found& next : context.things.subspan(context.index + 1)
                               .first(std::min<std::size_t>(reach, context.things.size() - context.index - 1))) {
    const std::string_view link = context.tokens[series.last->end].folded;
    const bool coordinated = is_listed(facts::coordinators, link) && continues_list(context.tokens, series.last->end);
    if (!is_bare_number(*series.last) || !is_number(next) || next.begin != series.last->end + 1 ||
        !(coordinated || is_listed(facts::span_links, link))) {
      break;
    }
    series = {&next, series.same_case && coordinated};
  }
  return series;
}

std::optional<Form> agree_cardinal(Count count, Cases cases, const Reading& noun) {
  const auto can_be = [&](Form form) { return (noun.forms & forms(form.gender, {form.grammatical_case})) != 0; };
  for (const Case in : cases) {
    for (const Gender gender : {noun.gender, Feminine, Neuter}) {
      if (can_be(counted_form(count, in, gender))) return Form{in, gender};
    }
    if (count == Count::One && in == Accusative && noun.has(Animate) && can_be({Genitive, Masculine})) {
      return Form{in, Masculine, true};
    }
  }
  return {};
}

Form cardinal_form(Count count, const Governor& governor, const Reading& noun) {
  auto form = agree_cardinal(count, governor.cases.empty() ? facts::direct : governor.cases, noun);
  if (!form && noun.sure) form = agree_cardinal(count, all_cases, noun);
  // A verb or a noun before a number need not govern it.
  if (!form && governor.preposition.empty()) form = agree_cardinal(count, facts::direct, noun);
  return form.value_or(Form{governor.cases.likeliest(), noun.gender});
}

Form choose_form(Forms possible, Cases preferred) {
  for (const Cases& cases : {preferred, all_cases}) {
    for (const Case in : cases) {
      for (const Gender gender : {Masculine, Feminine, Neuter, Plural}) {
        if ((possible & forms(gender, {in})) != 0) return {in, gender};
      }
    }
  }
  return {};
}

}  // namespace quaver::normalize::russian
