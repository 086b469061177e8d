#include <algorithm>
#include <array>
#include <utility>

#include "text/normalize/scanner.h"

namespace quaver::normalize {
namespace {

constexpr std::array<int, 12> longest_months = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

// Of one or two digits.
std::optional<int> small_value(const Token& token) {
  if (!token.is_digits() || token.folded.size() > 2) return {};
  return static_cast<int>(*value_of(token.folded));
}

bool is_year(const Token& token) {
  return token.is_digits() && token.folded.size() == 4 && (token.folded[0] == '1' || token.folded[0] == '2');
}

bool is_day(int day, int month) { return month >= 1 && month <= 12 && day >= 1 && day <= longest_months[month - 1]; }

std::optional<Date> take_numeric_date(Cursor& cursor) {
  const char32_t mark = cursor[1].first;
  if (!(cursor + 1).joins_digits(U"./-‑") || !(cursor + 3).joins_digits({&mark, 1})) return {};
  Date date{.year_first = is_year(cursor[0])};
  const int first = date.year_first ? 2 : 0;
  const Token& year = cursor[date.year_first ? 0 : 4];
  // "1.2.10" is a version.
  const bool padded = cursor[0].folded.size() == 2 && cursor[2].folded.size() == 2;
  if (!is_year(year) && !(year.folded.size() == 2 && (padded || mark == '/'))) return {};
  date.year = year.folded;
  date.month = small_value(cursor[first]).value_or(0);
  date.day = small_value(cursor[first + 2]).value_or(0);
  date.day_first = !date.year_first && (!cursor.conventions.month_first || mark == '.' || date.month > 12);
  if (date.day_first) std::swap(date.day, date.month);
  cursor.at += 5;
  return is_day(date.day, date.month) ? std::optional(date) : std::nullopt;
}

bool take_days(Cursor& cursor, Date& date) {
  date.day = small_value(cursor[0]).value_or(0);
  if (date.day == 0) return false;
  ++cursor.at;
  date.ending = cursor.take_ending();
  if (cursor[0].is_any(dashes) && small_value(cursor[1]) > date.day) {
    date.last_day = *small_value(cursor[1]);
    cursor.at += 2;
    date.ending = cursor.take_ending();
  }
  return true;
}

bool take_month(Cursor& cursor, Date& date) {
  const auto month = cursor.conventions.months.find(cursor.tokens, cursor.at);
  if (!month) return false;
  date.month = static_cast<int>(month->row) + 1;
  date.month_text = cursor.tokens.text(cursor.at, month->end);
  cursor.at = month->end;
  return true;
}

// Moves past the hyphen in "21-Mar-2024".
void take_hyphen(Cursor& cursor) {
  if (cursor[0].is_any(hyphens) && !cursor[0].spaced && !cursor[1].spaced) ++cursor.at;
}

// Whether the number here is more than a day or a year: "in March 5% left", "May 5:30".
bool is_measure(Cursor cursor) {
  Cursor time = cursor;
  const std::optional<Quantity> quantity = take_quantity(cursor);
  return !quantity || quantity->unit || quantity->currency || quantity->scale || take_time_or_range(time);
}

void take_year(Cursor& cursor, Date& date) {
  Cursor year = cursor;
  take_hyphen(year);
  const bool comma = year[0].is(',') && cursor.conventions.month_first;
  if (comma) ++year.at;
  const bool short_year = date.day_first && year[-1].is_any(hyphens) && year[-3].is_any(hyphens) &&
                          year[0].is_digits() && year[0].folded.size() == 2;
  if (!(is_year(year[0]) || short_year) || (year + 1).runs_on() || (cursor.conventions.month_first && is_measure(year)))
    return;
  date.year = year[0].folded;
  cursor.at = year.at + 1;
}

std::optional<Date> take_named_date(Cursor& cursor) {
  Date date{.day_first = cursor[0].is_digits()};
  if (date.day_first) {
    if (!take_days(cursor, date)) return {};
    take_hyphen(cursor);
  }
  if (!take_month(cursor, date)) return {};
  if (!date.day_first && cursor.conventions.month_first && !is_measure(cursor + (cursor[0].is_any(hyphens) ? 1 : 0))) {
    Cursor days = cursor;
    take_hyphen(days);
    Date with_days = date;
    if (take_days(days, with_days) && (days[0].spaced || !days[0].is_alphanumeric())) {
      date = with_days;
      cursor.at = days.at;
    }
  }
  take_year(cursor, date);
  const bool possible = date.day == 0 ? !date.year.empty() : is_day(std::max(date.day, date.last_day), date.month);
  return possible ? std::optional(date) : std::nullopt;
}

std::optional<Time> take_time(Cursor& cursor) {
  Time time{small_value(cursor[0]).value_or(-1)};
  if (time.hour < 0 || time.hour > 24) return {};
  ++cursor.at;
  const auto take_sixtieths = [&](std::u32string_view marks) -> std::optional<int> {
    if (!cursor.joins_digits(marks) || cursor[1].folded.size() != 2 || small_value(cursor[1]) > 59) return {};
    cursor.at += 2;
    return small_value(cursor[-1]);
  };

  time.minute = take_sixtieths(U":：.");
  if (time.minute) time.second = take_sixtieths(U":：");
  if (time.minute || time.hour <= 12) time.period = cursor.take(cursor.conventions.periods);

  return time;
}

// Neither "5" nor "5.30" is a time by itself.
bool is_certain(const Time& time, const Cursor& start) { return time.period || (time.minute && !start[1].is('.')); }

}  // namespace

std::optional<Thing> take_date(Cursor& cursor) {
  if (Cursor numeric = cursor; cursor[0].is_digits()) {
    if (std::optional<Date> date = take_numeric_date(numeric)) {
      Cursor second = numeric + 1;
      if (numeric.runs_on() && !(numeric[0].is_any(dashes) && take_numeric_date(second))) return {};
      cursor.at = numeric.at;
      return std::move(*date);
    }
  }
  std::optional<Date> date = take_named_date(cursor);
  if (!date || cursor.runs_on()) return {};
  return std::move(*date);
}

std::optional<Thing> take_time_or_range(Cursor& cursor) {
  const Cursor start = cursor;
  const std::optional<Time> from = take_time(cursor);
  if (!from) return {};
  const bool certain = is_certain(*from, start);
  if (cursor[0].is_any(cursor.conventions.range_marks)) {
    Cursor rest = cursor + 1;
    const std::optional<Time> to = take_time(rest);
    if (to && !rest.runs_on() && (certain ? is_certain(*to, cursor + 1) : to->period.has_value())) {
      cursor.at = rest.at;
      return TimeRange{*from, *to};
    }
  }
  if (!certain || cursor.runs_on()) return {};
  return *from;
}

}  // namespace quaver::normalize
