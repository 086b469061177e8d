#pragma once

// What the words around a number say of its case and gender.

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "text/normalize/language_rules.h"
#include "text/normalize/russian/grammar.h"

namespace quaver::normalize::russian {

// The likeliest first.
class Cases {
 public:
  constexpr Cases() = default;
  constexpr Cases(std::initializer_list<Case> cases) {
    for (const Case one : cases) cases_[size_++] = one;
  }
  constexpr const Case* begin() const { return cases_.data(); }
  constexpr const Case* end() const { return cases_.data() + size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr Case likeliest() const { return empty() ? Nominative : cases_[0]; }

 private:
  std::array<Case, case_count> cases_{};
  std::uint8_t size_ = 0;
};

// A set of pairs of gender and case.
using Forms = std::uint32_t;

constexpr Forms forms(Gender gender, Cases cases) {
  Forms set = 0;
  for (const Case one : cases) set |= 1U << (gender * case_count + one);
  return set;
}

constexpr Forms not_feminine(Cases cases) { return forms(Masculine, cases) | forms(Neuter, cases); }

constexpr Cases all_cases = {Nominative, Accusative, Genitive, Instrumental, Dative, Prepositional};
constexpr Forms plural_forms = forms(Plural, all_cases);
constexpr Forms singular_forms = not_feminine(all_cases) | forms(Feminine, all_cases);
constexpr Forms singular_genitives = not_feminine({Genitive}) | forms(Feminine, {Genitive});

// What a listed noun does near a number.
enum Trait : std::uint8_t {
  Animate = 1,
  Ranked = 2,          // a number before it is often an ordinal: "5 этаж"
  Label = 4,           // a number after it names it: "статья 5"
  Document = 8,        // it has numbered parts: "статья 5 закона"
  TakesGenitive = 16,  // "строительство 5 школ"
  Monarch = 32,
  Measure = 64,
};

// What a word can be, as a noun or an adjective.
struct Reading {
  Forms forms = 0;
  bool sure = false;  // otherwise it can only choose among the cases that a governor allows
  bool verb = false;
  std::string_view noun;  // the dictionary form, if it is listed
  Gender gender = Masculine;
  std::uint8_t traits = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

bool is_cyrillic(const Token& token);
bool is_latin(const Token& token);

// A preposition, conjunction, pronoun or common adverb.
bool is_function_word(const Token& token);

bool is_number(const Found& found);
// The quantity that `found` is or ends with, if any.
const Quantity* last_quantity(const Found& found);

Reading read_word(std::string_view folded);
// No forms unless the token is a Russian word.
Reading word_at(const Tokens& tokens, std::size_t at);
// The noun that a number before token `at` would count, past any adjectives.
Reading noun_at(const Tokens& tokens, std::size_t at);

// The word that sets the case of a thing.
struct Governor {
  Cases cases;  // none if there is no such word
  Case of_time = Nominative;
  Case of_place = Nominative;
  std::string_view preposition;  // empty for a verb or a noun

  bool is(std::string_view prepositions) const { return is_listed(prepositions, preposition); }
};

Governor governor_of(const Context& context);

// The last of the numbers that share one noun with this one: "5, 6 или 7 книг", "от 5 до 7 книг".
struct Series {
  const Found* last;
  bool same_case = true;
};

Series series_of(const Context& context);

// The form of a cardinal in one of `cases` that `noun` can follow.
std::optional<Form> agree_cardinal(Count count, Cases cases, const Reading& noun);
// The likeliest form of a cardinal.
Form cardinal_form(Count count, const Governor& governor, const Reading& noun);
// The likeliest of `possible`, or else the masculine nominative.
Form choose_form(Forms possible, Cases preferred);

}  // namespace quaver::normalize::russian
