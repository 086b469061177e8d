#pragma once

// A language gives the scanner its Conventions, and says how each thing that the scanner finds is spoken.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "text/normalize/lexicon.h"
#include "text/normalize/things.h"
#include "text/normalize/tokens.h"

namespace quaver::normalize {

struct Conventions {
  std::u32string_view decimal_marks = U".";
  std::u32string_view group_marks = U",";  // between thousands; a space stands for every kind of space
  std::u32string_view range_marks = dashes;
  bool month_first = false;  // "3/4/2024" is in March, and a month's name can come before its day
  bool spaces_between_words = true;

  Lexicon months;      // twelve rows
  Lexicon endings;     // touching a number, with any hyphen: "st", "-й", "º"
  Lexicon scales;      // "million", "тыс.", "万"
  Lexicon currencies;  // before or after a number
  Lexicon units;       // after a number; "%" and "°C" too
  Lexicon periods;     // of the day: "am", "p.m."
  Lexicon terms;       // abbreviations and symbols, anywhere
};

// Where a thing stands. The sentence's things are all found before the first is spoken.
struct Context {
  const Tokens& tokens;
  std::span<const Found> things;
  std::size_t index;  // of this one
  // The tokens that its words replace. A language may move `end` on, to speak for what follows as well.
  const std::size_t begin;
  std::size_t end;

  const Token& before(std::size_t distance = 1) const { return tokens[begin - distance]; }
  const Token& after(std::size_t distance = 1) const { return tokens[end + distance - 1]; }
  std::string_view written() const { return tokens.text(begin, end); }
  // Whether letters or digits touch it: "A320", "4x4".
  bool joined_before() const { return !tokens[begin].spaced && before().is_alphanumeric(); }
  bool joined_after() const { return !after().spaced && after().is_alphanumeric(); }
  const Found* previous() const { return index > 0 ? &things[index - 1] : nullptr; }
  const Found* next() const { return index + 1 < things.size() ? &things[index + 1] : nullptr; }
};

// Nothing leaves a thing as it was written.
using Spoken = std::optional<std::string>;

// The caller puts spaces around the words where they need them, and puts back a full stop that ended both a thing and
// the sentence. To stay linear, a rule looks at a bounded number of neighbours.
class LanguageRules {
 public:
  virtual ~LanguageRules() = default;

  virtual const Conventions& conventions() const = 0;

  virtual Spoken say(const Quantity&, Context&) const { return {}; }
  virtual Spoken say(const Range&, Context&) const { return {}; }
  virtual Spoken say(const Date&, Context&) const { return {}; }
  virtual Spoken say(const Time&, Context&) const { return {}; }
  virtual Spoken say(const TimeRange&, Context&) const { return {}; }
  virtual Spoken say(const Phone&, Context&) const { return {}; }
  virtual Spoken say(const Sequence&, Context&) const { return {}; }
  virtual Spoken say(const Roman&, Context&) const { return {}; }
  virtual Spoken say(const Address&, Context&) const { return {}; }
  virtual Spoken say(const Term&, Context&) const { return {}; }

  // For is_plain_word, of a word that starts no month, currency or term. A language that lets "I" pass must hold back
  // the words that make it a numeral.
  virtual bool is_plain(const Token& word) const;
};

}  // namespace quaver::normalize
