#include "text/normalize/scanner.h"

#include <algorithm>
#include <array>
#include <utility>

namespace quaver::normalize {
namespace {

constexpr std::u32string_view digit_joiners = U".,:/-‐‑‒–—−";

// What makes a name with a stop in it an address. Domains that are also common words are left out.
constexpr std::string_view address_endings =
    "com|org|net|edu|gov|mil|info|biz|io|ai|app|dev|co|tv|fm|gg|ly|xyz|uk|eu|ru|рф|su|ua|kz|de|fr|es|pt|br|cn|jp|kr|ca|"
    "au|nz|nl|ch|pl|mx|txt|md|pdf|doc|docx|xls|xlsx|csv|html|htm|css|js|ts|json|xml|yaml|yml|py|cpp|sh|exe|zip|jpg|"
    "jpeg|png|gif|svg|wav";

// The lengths of a telephone number's groups, where it has no plus.
constexpr std::array<std::string_view, 4> phone_shapes = {"334", "1334", "13322", "3322"};
constexpr std::array<std::string_view, 4> punctuated_phone_shapes = {"322", "344", "254", "244"};
constexpr std::array<std::string_view, 9> phone_shapes_after_zero = {"22222", "234", "244",  "344", "433",
                                                                     "434",   "56",  "4222", "533"};
constexpr std::size_t max_phone_groups = 6;

bool is_phone(const Phone& phone, bool punctuated) {
  std::string shape;
  std::size_t digits = 0;
  for (const std::string& group : phone.groups) {
    shape += static_cast<char>('0' + std::min<std::size_t>(group.size(), 9));
    digits += group.size();
  }
  if (phone.plus) return digits >= 10 && digits <= 15 && !phone.groups.back().ends_with("00000") && shape != "1333";
  if (!punctuated && std::ranges::all_of(phone.groups, [](const std::string& group) { return group.ends_with('0'); }))
    return false;
  const auto among = [&](const auto& shapes) { return std::ranges::count(shapes, shape) != 0; };
  return among(phone_shapes) || (punctuated && among(punctuated_phone_shapes)) ||
         (phone.groups[0][0] == '0' && among(phone_shapes_after_zero));
}

std::optional<Thing> take_phone(Cursor& cursor) {
  Phone phone{.plus = cursor[0].is('+') && !cursor[1].spaced};
  Cursor next = cursor + (phone.plus ? 1 : 0);
  std::optional<Thing> longest;
  bool punctuated = false;
  while (phone.groups.size() < max_phone_groups) {
    const bool bracketed = next[0].is('(') && !next[1].spaced && next[2].is(')');
    const Token& group = next[bracketed ? 1 : 0];
    if (!group.is_digits() || (longest && group.spaced && group.folded.size() == 1)) break;
    phone.groups.push_back(group.folded);
    next.at += bracketed ? 3 : 1;
    const bool decimal = phone.groups.size() == 2 && next[-2].is('.');
    if (!decimal && !next.runs_on() && is_phone(phone, punctuated)) {
      longest = phone;
      cursor.at = next.at;
    }
    const bool joined = next.joins_digits(U".-‐‑‒–") || (next[0].is('-') && next[1].is('('));
    if (joined) ++next.at;
    punctuated = punctuated || joined || bracketed;
  }
  return longest;
}

std::optional<Thing> take_sequence(Cursor& cursor) {
  if (!cursor[0].is_digits()) return {};
  Sequence sequence{{cursor[0].folded}};
  for (++cursor.at; cursor.runs_on(); cursor.at += 2) {
    sequence.separators += cursor[0].first;
    sequence.groups.push_back(cursor[1].folded);
  }
  if (sequence.separators.empty()) return Quantity{{.whole = sequence.groups[0]}};
  return sequence;
}

std::optional<Thing> take_term(Cursor& cursor) {
  const auto term = cursor.conventions.terms.find(cursor.tokens, cursor.at);
  if (!term) return {};
  cursor.at = term->end;
  return Term{term->row};
}

std::optional<Thing> take_roman(Cursor& cursor) {
  const int value = roman_value(cursor[0].text);
  if (value == 0) return {};
  ++cursor.at;
  return Roman{value, cursor.take_ending()};
}

// Moves to the last letters or digits that only `marks` part from those here.
void take_name(Cursor& cursor, std::u32string_view marks) {
  for (Cursor next = cursor; !next[0].spaced && (next[0].is_alphanumeric() || next[0].is_any(marks)); ++next.at) {
    if (next[0].is_alphanumeric() || next[0].is('/')) cursor.at = next.at + 1;
  }
}

// Unlike the other recognisers it reads a name of any length, and always moves past it.
bool take_address(Cursor& cursor) {
  static const Lexicon endings = Lexicon::of(address_endings);
  const Cursor start = cursor;
  ++cursor.at;
  take_name(cursor, U".-_+&%@");
  bool found = cursor.tokens.text(cursor.at, std::min(cursor.at + 3, cursor.tokens.size())) == "://" &&
               !cursor[0].spaced && !cursor[3].spaced;
  if (cursor.at >= start.at + 3 && cursor[-2].is('.') && cursor[-1].is_word()) {
    const std::string_view name = cursor.tokens.text(start.at, cursor.at);
    // A capital after the stop starts a sentence, unless all of the name is in capitals.
    const bool one_case = !cursor[-1].is_capitalized() || std::ranges::none_of(name, [](char byte) {
      return (byte >= 'a' && byte <= 'z') || (byte & 0x80) != 0;
    });
    // "os.path", but not "sq.ft".
    const bool dotted =
        cursor[-1].text.size() >= 3 && cursor[-3].text.size() >= 2 && cursor[-3].is_word() &&
        std::ranges::all_of(name, [](char byte) { return (byte >= 'a' && byte <= 'z') || byte == '.'; });
    found = found || dotted || (one_case && endings.has(cursor[-1])) || start[0].folded == "www" ||
            name.find('@') != std::string_view::npos;
  }
  if (found && cursor[0].is_any(U":/?#")) take_name(cursor, U".-_+&%@:/?#=~");
  return found;
}

}  // namespace

bool Cursor::joins_digits(std::u32string_view marks) const {
  return !(*this)[0].spaced && (*this)[0].is_any(marks) && !(*this)[1].spaced && (*this)[1].is_digits();
}

bool Cursor::runs_on() const { return (*this)[-1].is_digits() && joins_digits(digit_joiners); }

Row Cursor::take(const Lexicon& lexicon) {
  const auto match = lexicon.find(tokens, at);
  if (!match) return {};
  const Cursor end{tokens, conventions, match->end};
  if (end[-1].is_alphanumeric() && !end[0].spaced) {
    // "25d08", "5 a.m.", "3 t-shirts"
    const bool compound = end[0].is('.') || (end[0].is_any(hyphens) && (*this)[0].spaced && end[-1].text.size() == 1);
    if (end[0].is_alphanumeric() || (compound && !end[1].spaced && end[1].is_word() && end[1].is_alphanumeric())) {
      return {};
    }
  }
  at = match->end;
  return match->row;
}

Row Cursor::take_ending() { return (*this)[0].spaced ? Row() : take(conventions.endings); }

int roman_value(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, int>, 13> numerals = {{{"M", 1000},
                                                                          {"CM", 900},
                                                                          {"D", 500},
                                                                          {"CD", 400},
                                                                          {"C", 100},
                                                                          {"XC", 90},
                                                                          {"L", 50},
                                                                          {"XL", 40},
                                                                          {"X", 10},
                                                                          {"IX", 9},
                                                                          {"V", 5},
                                                                          {"IV", 4},
                                                                          {"I", 1}}};
  // Russian is often typed with its own letter for X.
  if (const std::size_t at = word.find("Х"); word.size() <= 15 && at != std::string_view::npos) {
    return roman_value(std::string(word).replace(at, 2, "X"));
  }
  if (word.size() > 15 || word.find_first_not_of("MDCLXVI") != std::string_view::npos) return 0;
  int value = 0;
  std::string_view rest = word;
  for (const auto& [letters, worth] : numerals) {
    for (; rest.starts_with(letters); rest.remove_prefix(letters.size())) value += worth;
  }
  std::string usual;
  int left = value;
  for (const auto& [letters, worth] : numerals) {
    for (; left >= worth; left -= worth) usual += letters;
  }
  return usual == word && value < 4000 ? value : 0;
}

std::vector<Found> scan(const Tokens& tokens, const Conventions& conventions) {
  constexpr std::array recognizers = {take_date,     take_phone, take_time_or_range, take_quantity_or_range,
                                      take_sequence, take_term,  take_roman};
  // A Found is large, so growing the list would cost more than finding them.
  std::size_t numbers = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) numbers += tokens[at].is_digits() ? 1 : 0;
  std::vector<Found> things;
  things.reserve(numbers);
  std::size_t name_end = 0;  // a name that is no address is read only once
  const auto find = [&](std::size_t at) -> std::optional<Found> {
    if (at >= name_end && tokens[at].is_alphanumeric()) {
      Cursor cursor{tokens, conventions, at};
      if (take_address(cursor)) return Found{Address{}, at, cursor.at};
      name_end = cursor.at;
    }
    for (const auto take : recognizers) {
      Cursor cursor{tokens, conventions, at};
      if (std::optional<Thing> thing = take(cursor)) return Found{std::move(*thing), at, cursor.at};
    }
    return {};
  };
  for (std::size_t at = 0; at < tokens.size();) {
    std::optional<Found> found = find(at);
    at = found ? found->end : at + 1;
    if (found) things.push_back(std::move(*found));
  }
  return things;
}

}  // namespace quaver::normalize
