#include "text/markup/lines.h"

namespace quaver {
namespace {

constexpr std::size_t longest_rule = 300;
constexpr std::size_t longest_line = 2000;

bool skip_line_end(Ahead& ahead) {
  ahead.skip(U" ");
  return ahead.skip(U"\n") || ahead.at_line_end();
}

bool skip_fence(Ahead& ahead) {
  if (!ahead.starts_with(U"```") && !ahead.starts_with(U"~~~")) return false;
  ahead.take_among(U"`~", longest_rule);
  ahead.skip(U" ");
  ahead.take_until(U" `~\n", longest_rule);  // the language
  if (skip_line_end(ahead)) return true;
  // Settings may follow it, but words are text.
  return is_among(U'=', ahead.take_until(U"`~\n", longest_rule)) && skip_line_end(ahead);
}

bool skip_rule(Ahead& ahead) {
  const char32_t mark = ahead.peek();
  if (!is_among(mark, U"-*_=~")) return false;
  const Characters line = ahead.take([&](char32_t c) { return c == mark || c == U' '; }, longest_rule);
  return skip_line_end(ahead) && std::ranges::count(line, mark) >= 3;
}

bool skip_row_divider(Ahead& ahead) {
  const Characters line = ahead.take_among(U"|-: ", longest_rule);
  return !line.empty() && skip_line_end(ahead) && is_among(U'|', line) && is_among(U'-', line);
}

// "|x| is small" is none.
bool starts_row(Ahead& ahead) {
  if (!ahead.skip(U"|")) return false;
  if (ahead.peek() == U' ') return true;
  const std::size_t start = ahead.position();
  ahead.take_until(U"\n", longest_line);
  const bool is_header = ahead.skip(U"\n") && skip_row_divider(ahead);
  ahead.go_to(start);
  return is_header;
}

bool skip_link_definition(Ahead& ahead) {
  if (!ahead.skip(U"[") || ahead.take_until(U"[]\n", longest_rule).empty() || !ahead.skip(U"]: http")) return false;
  ahead.take_until(U" \n", longest_line);
  if (ahead.skip(U" \"")) ahead.take_until(U"\n", longest_rule);
  return skip_line_end(ahead);
}

bool skip_heading_marker(Ahead& ahead) { return !ahead.take_among(U"#", 6).empty() && ahead.skip(U" "); }

// Before a number, ">" and "+" are more likely signs.
bool skip_quotation_marker(Ahead& ahead) {
  if (ahead.take_among(U">", 8).empty()) return false;
  return ahead.at_line_end() || (ahead.skip(U" ") && (!is_digit(ahead.peek()) || ahead.peek(1) == U'.'));
}

bool skip_bullet(Ahead& ahead) {
  const Characters bullet = ahead.take_among(U"-*+•", 1);
  if (bullet.empty() || !ahead.skip(U" ") || (bullet == U"+" && is_digit(ahead.peek()))) return false;
  for (const Characters box : {U"[ ] ", U"[x] ", U"[X] "}) ahead.skip(box);
  return true;
}

// The number is read, so it stays. A year starts no item.
bool starts_with_item_number(Ahead& ahead) {
  const std::size_t start = ahead.position();
  const bool found = !ahead.take(is_digit, 2).empty() && (ahead.skip(U". ") || ahead.skip(U") "));
  ahead.go_to(start);
  return found;
}

}  // namespace

LineKind read_line_start(Ahead& ahead) {
  if (ahead.attempt(skip_rule)) return LineKind::Rule;  // bare tildes too, which part scenes more often than code
  if (ahead.attempt(skip_fence)) return LineKind::Fence;
  if (ahead.attempt(skip_row_divider)) return LineKind::RowDivider;
  if (ahead.attempt(starts_row)) return LineKind::Row;
  if (ahead.attempt(skip_link_definition)) return LineKind::LinkDefinition;
  if (ahead.attempt(skip_heading_marker)) return LineKind::Heading;
  if (ahead.attempt(skip_quotation_marker)) return LineKind::Quotation;
  if (ahead.attempt(skip_bullet)) return LineKind::Item;
  return starts_with_item_number(ahead) ? LineKind::NumberedItem : LineKind::Text;
}

bool skip_closing_fence(Ahead& ahead, Characters opening) {
  return ahead.take_among(opening, longest_rule).starts_with(opening) && skip_line_end(ahead);
}

// Lines of "key: value", with the indented ones that belong to them, between two of "---".
bool skip_front_matter(Ahead& ahead) {
  if (!ahead.skip(U"---\n") || !is_lower(ahead.peek())) return false;
  while (ahead.position() < longest_line) {
    if (ahead.skip(U"---")) return skip_line_end(ahead);
    const bool goes_on = is_among(ahead.peek(), U" -");
    if (!goes_on && (ahead.take_until(U" :\n", longest_rule).empty() || !ahead.skip(U":"))) return false;
    ahead.take_until(U"\n", longest_line);
    if (!ahead.skip(U"\n")) return false;
  }
  return false;
}

bool skip_closing_hashes(Ahead& ahead) {
  return ahead.skip(U" ") && !ahead.take_among(U"#", 6).empty() && ahead.at_line_end();
}

}  // namespace quaver
