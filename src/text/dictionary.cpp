#include "text/dictionary.h"

#include <span>
#include <tuple>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "text/cleaning.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

constexpr std::size_t longest_written = 100;
constexpr std::size_t longest_spoken = 200;

char32_t folded(char32_t character) { return character == U'’' ? U'\'' : to_lower(character); }

bool is_inside_word(Characters text, std::size_t at) {
  return at > 0 && at < text.size() && (is_word_part(text[at - 1]) || is_mark(text[at - 1])) &&
         (is_word_part(text[at]) || is_mark(text[at]));
}

// A star that stands alone, or after another sign, is text.
bool take_star(std::u32string& side) {
  const bool found = side.size() > 1 && side.back() == U'*' && (is_letter(side.end()[-2]) || is_mark(side.end()[-2]));
  if (found) side.pop_back();
  return found;
}

// As INI and TOML files have it.
Characters unquoted(Characters side) {
  side = trim(side);
  const bool is_quoted = side.size() > 1 && side.starts_with(U'"') && side.find(U'"', 1) == side.size() - 1;
  return is_quoted ? side.substr(1, side.size() - 2) : side;
}

}  // namespace

Dictionary::Entries::Entries(std::string_view lines, std::string_view origin, std::shared_ptr<const Dictionary> base)
    : base_(std::move(base)) {
  check_utf8(lines, origin);
  const std::u32string text = Cleaner().write(lines);
  Ahead ahead(text, /*text_is_complete=*/true);
  for (int number = 1; ahead.peek() != U'\0'; ++number, ahead.skip(U"\n")) {
    const auto require = [&](bool condition, const auto&... expected) {
      if (!condition) fail(ErrorCode::InvalidArgument, origin, ", line ", number, ": expected ", expected...);
    };
    const Characters line = trim(ahead.take_until(U"\n", text.size()));
    const std::size_t spaced = line.find(U" = ");
    const std::size_t equals = spaced != Characters::npos ? spaced + 1 : line.find(U'=', 1);
    if (line.empty() || (line[0] == U'#' && (line.starts_with(U"# ") || equals == Characters::npos))) continue;
    require(equals != Characters::npos, "\"written = spoken\"");

    Characters spoken = line.substr(equals + 1);
    if (spoken.starts_with(U"> ")) spoken.remove_prefix(1);
    spoken = unquoted(spoken.substr(0, spoken.find(U" # ")));
    std::u32string written = settle_accents(unquoted(line.substr(0, equals)), /*keep_stress_marks=*/false);
    Entry entry{.spoken = settle_accents(spoken, /*keep_stress_marks=*/true), .line = number};
    entry.is_stem = take_star(written);
    entry.keeps_ending = take_star(entry.spoken);
    require(entry.is_stem || !entry.keeps_ending, "a * after both sides, or after neither");
    require(!written.empty() && written.size() <= longest_written && entry.spoken.size() <= longest_spoken, "1 to ",
            longest_written, " characters before the =, and at most ", longest_spoken, " after it");
    for (const char32_t character : written) entry.key += folded(character);
    if (std::ranges::any_of(written, is_upper)) entry.exactly = written;
    entries_.push_back(std::move(entry));
  }
  const auto rank = [](const Entry& entry) {
    return std::tuple(Characters(entry.key), !entry.is_stem, !entry.exactly.empty(), entry.line);
  };
  std::ranges::sort(entries_, {}, rank);
}

Dictionary::Entries::Match Dictionary::Entries::find(Characters text, std::size_t start) const {
  const Match own = find_own(text, start);
  const Match inherited = base_ ? base_->entries().find(text, start) : Match();
  Match match = inherited.end > own.end ? inherited : own;
  match.may_go_on = own.may_go_on || inherited.may_go_on;
  return match;
}

// Narrows the entries down a character at a time.
Dictionary::Entries::Match Dictionary::Entries::find_own(Characters text, std::size_t start) const {
  Match match;
  std::span<const Entry> candidates = entries_;
  for (std::size_t length = 1; start + length <= text.size() && !candidates.empty(); ++length) {
    const auto last = [&](const Entry& entry) { return entry.key[length - 1]; };
    candidates = std::ranges::equal_range(candidates, folded(text[start + length - 1]), {}, last);
    const auto longer =
        std::ranges::partition_point(candidates, [&](const Entry& entry) { return entry.key.size() == length; });
    const auto same_case = [](char32_t a, char32_t b) { return is_upper(a) == is_upper(b); };
    for (const Entry& entry : std::span(candidates.begin(), longer)) {
      if (!entry.exactly.empty() && !std::ranges::equal(entry.exactly, text.substr(start, length), same_case)) continue;
      if (entry.is_stem || !is_inside_word(text, start + length)) match = {.entry = &entry, .end = start + length};
    }
    candidates = {longer, candidates.end()};
  }
  const auto goes_on_with = [&](char32_t next) {
    return std::ranges::binary_search(candidates, next, {},
                                      [&](const Entry& entry) { return entry.key[text.size() - start]; });
  };
  match.may_go_on = !candidates.empty() && (is_wide(text.back()) || goes_on_with(U' '));
  while (match.entry != nullptr && is_inside_word(text, match.end)) ++match.end;
  return match;
}

std::u32string Dictionary::Entries::apply(Characters text) const {
  std::u32string spoken;
  for (std::size_t at = 0; at < text.size();) {
    const Match match = is_inside_word(text, at) ? Match() : find(text, at);
    if (match.entry == nullptr) {
      spoken += text[at++];
      continue;
    }
    const Entry& entry = *match.entry;
    std::u32string words = entry.spoken;
    if (entry.keeps_ending) words += text.substr(at + entry.key.size(), match.end - at - entry.key.size());
    if (!words.empty()) {
      if (entry.exactly.empty() && is_upper(text[at])) words[0] = to_upper(words[0]);
      // The words for a sign must not run into their neighbours.
      if (!spoken.empty() && is_word_part(spoken.back()) && is_word_part(words[0])) spoken += U' ';
      if (match.end < text.size() && is_word_part(text[match.end]) && is_word_part(words.back())) words += U' ';
    } else if (spoken.ends_with(U' ') && (match.end == text.size() || !is_spoken(text[match.end]))) {
      spoken.pop_back();
      if (spoken.ends_with(U',') && text.substr(match.end).starts_with(U',')) spoken.pop_back();
    }
    spoken += words;
    at = match.end;
  }
  return spoken;
}

bool Dictionary::Entries::may_apply(Characters words) const {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (is_inside_word(words, at)) continue;
    const Match match = find(words, at);
    if (match.entry != nullptr || match.may_go_on) return true;
  }
  return false;
}

Dictionary::Dictionary(std::string_view entries, std::string_view origin, std::shared_ptr<const Dictionary> base)
    : entries_(std::make_unique<Entries>(entries, origin, std::move(base))) {}
Dictionary::~Dictionary() = default;

std::shared_ptr<const Dictionary> read_dictionary(const std::filesystem::path& path) {
  const MappedFile file(path, ErrorCode::InvalidArgument);
  const std::string origin = concat(path);
  return std::make_shared<const Dictionary>(decode_text_file(file.text(), origin), origin);
}

}  // namespace quaver
