#pragma once

#include <vector>

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

// The things in a sentence, in order and apart from each other. Every digit is in one.
std::vector<Found> scan(const Tokens& tokens, const Conventions& conventions);

// The value of a well-formed Roman numeral in capitals, or 0.
int roman_value(std::string_view word);

}  // namespace quaver::normalize
