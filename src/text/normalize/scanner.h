#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

// The things in a sentence, in order and apart from each other. Every digit is in one.
std::vector<Found> scan(const Tokens& tokens, const Conventions& conventions);

// The value of a well-formed Roman numeral in capitals, or 0.
int roman_value(std::string_view word);

// A place in a sentence, for the recognisers below.
struct Cursor {
  const Tokens& tokens;
  const Conventions& conventions;
  std::size_t at;

  // Negative for the tokens behind it.
  const Token& operator[](std::ptrdiff_t ahead) const { return tokens[at + ahead]; }
  Cursor operator+(std::size_t ahead) const { return {tokens, conventions, at + ahead}; }
  // Whether one of `marks` stands here, with no space on either side, and digits follow it.
  bool joins_digits(std::u32string_view marks) const;
  // Whether digits end here that are joined to more, so that they are only a part of something.
  bool runs_on() const;
  // Moves past the longest form that starts here, unless that is only the start of a longer name.
  Row take(const Lexicon& lexicon);
  // Moves past an ending that touches what is behind.
  Row take_ending();
};

// Each recogniser moves the cursor past what it finds. If it finds nothing, the cursor is of no further use. None reads
// more than a bounded number of tokens.
std::optional<Quantity> take_quantity(Cursor& cursor);
std::optional<Thing> take_quantity_or_range(Cursor& cursor);
std::optional<Thing> take_date(Cursor& cursor);
std::optional<Thing> take_time_or_range(Cursor& cursor);

}  // namespace quaver::normalize
