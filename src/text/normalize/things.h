#pragma once

// What the scanner finds. Digits are ASCII, and a Row is one of the table that the language gave in its Conventions.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "text/normalize/lexicon.h"

namespace quaver::normalize {

enum class Sign { None, Minus, Plus, PlusOrMinus };

// The value of 1 to 18 digits.
std::optional<std::int64_t> value_of(std::string_view digits);

// "-1,204.05", ".5", "3/4", "2 1/2", "2½".
struct Number {
  Sign sign = Sign::None;
  std::string whole;  // of any length, with its leading zeros; empty in ".5" and "3/4"
  std::string decimals;
  std::string numerator;
  std::string denominator;
  bool grouped = false;  // its thousands were marked

  bool is_fraction() const { return !denominator.empty(); }
  bool is_whole() const { return decimals.empty() && !is_fraction(); }
  bool has_leading_zero() const { return whole.size() > 1 && whole[0] == '0'; }
  // The value without its sign, if it is whole and has at most 18 digits.
  std::optional<std::int64_t> integer() const { return is_whole() ? value_of(whole) : std::nullopt; }
};

// A number and what is written with it: "7", "21st", "5-й", "$1.5 bn", "10 тыс. руб.", "3%", "5 mg/kg".
// It has an ending, or else any of the others, but never both a currency and a unit.
struct Quantity {
  Number number;
  Row ending;
  Row scale;
  Row currency;
  Row unit;
  Row per;                       // the unit after a slash
  std::string_view scale_text;   // as they were written
  std::string_view symbol_text;  // of the currency or the unit
  bool spaced = false;           // before the unit
  bool hyphenated = false;       // "5-km"

  bool is_bare() const { return !ending && !scale && !currency && !unit; }
};

// "5-10 km", "$5–$10", "1941—1945". Each side has only what was written on it. It can also be a score or a sum.
struct Range {
  Quantity from;
  Quantity to;
};

// "2024-03-21", "21.03.24", "21 марта", "March 21st, 2024", "March 2024", "5-7 May". Day and month are possible ones.
struct Date {
  int day = 0;                  // 0 if there is none
  int last_day = 0;             // of a range of days
  int month = 0;                // from 1
  std::string year;             // none, two or four digits
  std::string_view month_text;  // as written; empty if it was a number
  Row ending;                   // of the last day written
  bool day_first = false;
  bool year_first = false;
};

// "9:05", "23:59:30", "5 pm", "9.30 a.m.".
struct Time {
  int hour = 0;  // 0 to 24
  std::optional<int> minute;
  std::optional<int> second;
  Row period;
};

struct TimeRange {
  Time from;
  Time to;
};

// "+7 (495) 123-45-67", "555-123-4567".
struct Phone {
  bool plus = false;
  std::vector<std::string> groups;
};

// Digits joined by punctuation that make nothing else: "1.2.3", "3:2", "12-34-56", "1,2,3".
struct Sequence {
  std::vector<std::string> groups;
  std::u32string separators;  // one fewer
};

// Capitals that are a well-formed Roman numeral. So are "I", "CD" and "MIX": the neighbours must decide.
struct Roman {
  int value = 0;
  Row ending;
};

// A web or e-mail address. Its parts are the Context's tokens.
struct Address {};

// An abbreviation or a symbol.
struct Term {
  std::size_t row = 0;
};

using Thing = std::variant<Quantity, Range, Date, Time, TimeRange, Phone, Sequence, Roman, Address, Term>;

struct Found {
  Thing thing;
  std::size_t begin = 0;  // tokens
  std::size_t end = 0;
};

}  // namespace quaver::normalize
