#pragma once

// The parts of the Russian rules.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "text/normalize/language_rules.h"
#include "text/normalize/russian/agreement.h"

namespace quaver::normalize::russian {

// One quantity, or the two ends of a range.
using Sides = std::span<const Quantity>;

// The value of a whole number that has a name.
std::optional<std::uint64_t> value_of(const Number& number);

// Whether the values say it all, but for what follows the last.
bool are_whole(Sides sides);
// Of whole numbers.
std::string join_sides(Sides sides, const std::function<std::string(std::uint64_t)>& say);

std::string say_counted(std::uint64_t number, std::string_view noun, Case in);

// A number that names and does not count: in the nominative, or digit by digit if it is long, and with its zeros.
std::string say_label(std::string_view digits);

// Each of these gives nothing if the numbers are not of its kind.
Spoken say_compound(Sides sides, Context& context);
Spoken say_with_ending(Sides sides, Context& context);
Spoken say_unmarked_ordinal(Sides sides, Context& context);
Spoken say_amount(Sides sides, Context& context);

Spoken say_date(const Date& date, Context& context);
Spoken say_roman(const Roman& roman, Context& context);
Spoken say_term(Context& context);

// Whether the word before makes a name of this number: "статья 5", "№ 5".
bool is_label(const Context& context);

std::string capitalized(std::string_view words);

}  // namespace quaver::normalize::russian
