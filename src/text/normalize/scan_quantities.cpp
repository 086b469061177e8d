#include <utility>

#include "text/normalize/scanner.h"

namespace quaver::normalize {
namespace {

constexpr std::size_t max_digit_groups = 12;

constexpr std::u32string_view vulgar_fractions = U"½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞";
constexpr std::string_view vulgar_numerators = "112131234151357";
constexpr std::string_view vulgar_denominators = "233445555668888";

// Whether a sign or a decimal point here belongs to the number after it, and not to what is behind.
bool opens_number(const Cursor& cursor) {
  if (cursor[1].spaced) return false;
  if (cursor[0].spaced || cursor[-1].is_any(U"([{…=<>≈~/*×^,;?!\"“«（，：、。")) return true;
  // "-5--10", "1e-5"
  const bool link = !cursor[-1].spaced && (cursor[-1].is_any(dashes) || cursor[-1].folded == "e");
  if (link && cursor[-2].is_digits() && !cursor[0].is('.')) return true;
  return cursor[-1].is_word() && !cursor[-1].is_alphanumeric() && !cursor[-2].is_digits();
}

Sign take_sign(Cursor& cursor, bool opens) {
  Sign sign = Sign::None;
  if (cursor[0].is(U'±')) sign = Sign::PlusOrMinus;
  if (opens && cursor[0].is('+')) sign = Sign::Plus;
  if (opens && cursor[0].is_any(U"-−–")) sign = Sign::Minus;
  if (sign != Sign::None) ++cursor.at;
  return sign;
}

void take_whole(Cursor& cursor, Number& number) {
  number.whole = cursor[0].folded;
  ++cursor.at;
  if (number.whole.size() > 3 || number.whole[0] == '0') return;
  const char32_t mark = cursor[0].spaced ? U' ' : cursor[0].first;
  const int width = mark == U' ' ? 1 : 2;
  bool grouped = cursor.conventions.group_marks.find(mark) != std::u32string_view::npos;
  std::string groups;
  Cursor next = cursor;
  for (; groups.size() < 3 * max_digit_groups; next.at += width) {
    const Token& group = next[width - 1];
    if (!group.is_digits() || group.folded.size() != 3 || (width == 2 && !next.joins_digits({&mark, 1}))) break;
    groups += group.folded;
    // "10 000" is one number in any language.
    grouped = grouped || (mark == U' ' && group.folded == "000");
  }
  if (!grouped || groups.empty()) return;
  number.whole += groups;
  number.grouped = true;
  cursor.at = next.at;
}

bool take_fraction(Cursor& cursor, Number& number) {
  if (cursor[0].is_any(vulgar_fractions)) {
    const std::size_t index = vulgar_fractions.find(cursor[0].first);
    number.numerator = vulgar_numerators[index];
    number.denominator = vulgar_denominators[index];
    ++cursor.at;
    return true;
  }
  if (!cursor[0].is_digits() || !(cursor + 1).joins_digits(U"/⁄") || (cursor + 3).runs_on()) return false;
  // After a whole number, only a small proper fraction is a part of it.
  const auto denominator = value_of(cursor[2].folded);
  if (!number.whole.empty() && !(value_of(cursor[0].folded) < denominator && denominator <= 64)) return false;
  number.numerator = cursor[0].folded;
  number.denominator = cursor[2].folded;
  cursor.at += 3;
  return true;
}

bool take_number(Cursor& cursor, Number& number, bool opens) {
  if (take_fraction(cursor, number)) return true;
  if (cursor[0].is_digits()) {
    take_whole(cursor, number);
    if (cursor.joins_digits(cursor.conventions.decimal_marks)) {
      number.decimals = cursor[1].folded;
      cursor.at += 2;
    } else if (Cursor rest = cursor + (cursor.joins_digits(hyphens) ? 1 : 0);
               number.whole.size() <= 3 && take_fraction(rest, number)) {
      cursor.at = rest.at;
    }
    return true;
  }
  if (!opens || !cursor[0].is('.') || !cursor[1].is_digits() || cursor[1].spaced ||
      !cursor.conventions.decimal_marks.starts_with('.')) {
    return false;
  }
  number.decimals = cursor[1].folded;
  cursor.at += 2;
  return true;
}

Row take_with_text(Cursor& cursor, const Lexicon& lexicon, std::string_view& text) {
  const std::size_t begin = cursor.at;
  const Row row = cursor.take(lexicon);
  if (row) text = cursor.tokens.text(begin, cursor.at);
  return row;
}

// Signs and codes, even "usd", come before an amount, but words do not.
void take_leading_currency(Cursor& cursor, Quantity& quantity) {
  if (cursor[0].is_word() && !cursor[0].is_capitalized() && cursor[0].text.size() != 3) return;
  const auto match = cursor.conventions.currencies.find(cursor.tokens, cursor.at);
  if (!match || cursor.tokens[match->end - 1].is('.')) return;
  quantity.currency = match->row;
  quantity.symbol_text = cursor.tokens.text(cursor.at, match->end);
  cursor.at = match->end;
}

void take_measure(Cursor& cursor, Quantity& quantity) {
  const Conventions& conventions = cursor.conventions;
  // "m" is a million only in money, and "$5 b/c" has no billions.
  const bool shorthand = cursor[0].spaced && cursor[0].text.size() == 1 && cursor[1].is('/');
  if (Cursor ahead = cursor; !shorthand && (quantity.currency || !ahead.take(conventions.units))) {
    quantity.scale = take_with_text(cursor, conventions.scales, quantity.scale_text);
  }
  // In "2 $5 bills" the sign is the next number's.
  const bool leads = cursor[0].spaced && !cursor[0].is_word() && cursor[1].is_digits() &&
                     (!cursor[1].spaced || conventions.month_first);
  if (!quantity.currency && !leads)
    quantity.currency = take_with_text(cursor, conventions.currencies, quantity.symbol_text);
  if (!quantity.currency) {
    const bool hyphen = cursor[0].is_any(hyphens) && !cursor[0].spaced && !cursor[1].spaced;
    Cursor unit = cursor + (hyphen ? 1 : 0);
    quantity.unit = take_with_text(unit, conventions.units, quantity.symbol_text);
    if (!quantity.unit) return;
    quantity.spaced = cursor[0].spaced;
    quantity.hyphenated = hyphen;
    cursor.at = unit.at;
  }
  if (!cursor[0].is('/')) return;
  Cursor per = cursor + 1;
  quantity.per = per.take(conventions.units);
  if (quantity.per) cursor.at = per.at;
}

bool ascends(const Number& from, const Number& to) {
  return std::pair(value_of(from.whole), std::string_view(from.decimals)) <
         std::pair(value_of(to.whole), std::string_view(to.decimals));
}

}  // namespace

std::optional<std::int64_t> value_of(std::string_view digits) {
  if (digits.empty() || digits.size() > 18) return {};
  std::int64_t value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return value;
}

std::optional<Quantity> take_quantity(Cursor& cursor) {
  Quantity quantity;
  Sign& sign = quantity.number.sign;
  const bool opens = opens_number(cursor);
  sign = take_sign(cursor, opens);
  take_leading_currency(cursor, quantity);
  if (quantity.currency && sign == Sign::None)
    sign = take_sign(cursor, !cursor[0].spaced && cursor[-1].kind == TokenKind::Symbol);
  if (!take_number(cursor, quantity.number, opens || quantity.currency)) return {};
  if (!quantity.currency) quantity.ending = cursor.take_ending();
  if (!quantity.ending) take_measure(cursor, quantity);
  return quantity;
}

std::optional<Thing> take_quantity_or_range(Cursor& cursor) {
  std::optional<Quantity> from = take_quantity(cursor);
  if (!from) return {};
  const bool spaced = cursor[0].spaced;
  if (cursor[0].is_any(cursor.conventions.range_marks) && cursor[1].spaced == spaced) {
    Cursor rest = cursor + 1;
    std::optional<Quantity> to = take_quantity(rest);
    // With spaces around it, a dash is more often punctuation.
    if (to && !rest.runs_on() && (!from->unit || from->unit == to->unit) &&
        (!spaced || (ascends(from->number, to->number) && to->number.whole.size() <= from->number.whole.size() + 2))) {
      cursor.at = rest.at;
      return Range{std::move(*from), std::move(*to)};
    }
  }
  if (cursor.runs_on()) return {};
  return std::move(*from);
}

}  // namespace quaver::normalize
