#include <algorithm>
#include <set>

#include "book/readers.h"
#include "text/unicode.h"

namespace quaver {
namespace {

constexpr std::size_t longest_marker_bytes = 64;
constexpr std::size_t longest_note_bytes = 20'000;
constexpr auto nowhere = std::string_view::npos;

// The marker that `text` starts with, brackets included; empty if there is none.
std::string_view leading_marker(std::string_view text, NoteStyle style) {
  const std::string_view marker = text.substr(0, text.substr(0, longest_marker_bytes).find(']') + 1);
  if (marker.size() < 3 || marker.front() != '[') return {};
  const bool is_number = marker.find_first_not_of("0123456789", 1) == marker.size() - 1;
  const bool is_letter = marker.size() == 3 && marker[1] >= 'A' && marker[1] <= 'Z';
  return (style == NoteStyle::Markdown ? marker[1] == '^' : is_number || is_letter) ? marker : "";
}

// Copies `line`, less the markers for which `drop` is true and the space before them.
template <class Drop>
std::string filter_markers(std::string_view line, NoteStyle style, Drop drop) {
  std::string kept;
  while (!line.empty()) {
    const std::string_view marker = line.front() == '[' ? leading_marker(line, style) : "";
    if (!marker.empty() && drop(marker)) {
      line.remove_prefix(marker.size());
      if (kept.ends_with(' ') && line.find_first_not_of(" .,;:!?)") != 0) kept.pop_back();
    } else {
      kept += line.front();
      line.remove_prefix(1);
    }
  }
  return kept;
}

using Markers = std::set<std::string, std::less<>>;

// Project Gutenberg's form, which may hold several paragraphs and brackets of its own.
std::string without_bracketed_notes(std::string_view text, Markers& noted) {
  constexpr std::string_view opening = "[Footnote";
  std::string kept;
  for (std::size_t at = text.find(opening); at != nowhere; at = text.find(opening)) {
    std::string_view note = text.substr(at, longest_note_bytes);
    note = note.substr(0, note.find(opening, 1));
    int depth = 0;
    const auto end = std::ranges::find_if(note, [&](char c) { return (depth += (c == '[') - (c == ']')) == 0; });
    const std::size_t colon = note.substr(0, longest_marker_bytes).find(':');
    const bool is_note = end != note.end() && colon < static_cast<std::size_t>(end - note.begin());
    if (is_note) {
      noted.insert("[" + std::string(trim_white_space(note.substr(opening.size(), colon - opening.size()))) + "]");
    }
    kept += text.substr(0, is_note ? at : at + 1);
    text.remove_prefix(at + 1 + (is_note ? end - note.begin() : 0));
  }
  return kept += text;
}

// The marker of the note that `line` starts, if it starts one.
std::string_view note_marker(std::string_view line, NoteStyle style) {
  line = trim_white_space(line);
  const std::string_view marker = leading_marker(line, style);
  return line.substr(marker.size()).starts_with(style == NoteStyle::Markdown ? ':' : ' ') ? marker : "";
}

}  // namespace

std::string without_notes(std::string_view text, NoteStyle style) {
  Markers noted;
  const std::string rest = style == NoteStyle::Plain ? without_bracketed_notes(text, noted) : std::string(text);
  std::vector<std::string_view> lines = split_lines(rest);
  // Without empty lines, each line is a paragraph.
  const bool spaced = std::ranges::count(lines, "") > 1;

  Markers marked;
  bool in_note = false;
  bool after_blank = true;
  std::erase_if(lines, [&](std::string_view line) {
    const bool blank = trim_white_space(line).empty();
    const std::string_view marker = note_marker(line, style);
    const bool is_markdown = style == NoteStyle::Markdown;
    if (!marker.empty() && (is_markdown || (marked.contains(marker) && (after_blank || in_note || !spaced)))) {
      noted.emplace(marker);
      in_note = true;
    } else if (!blank && in_note) {
      const bool indented = line.starts_with("  ") || line.starts_with('\t');
      in_note = is_markdown ? indented || !(after_blank || line.starts_with('#')) : spaced && !after_blank;
    }
    after_blank = blank;
    if (!in_note) {
      filter_markers(trim_white_space(line).substr(marker.size()), style,
                     [&](std::string_view found) { return marked.emplace(found).second; });
    }
    return in_note && !blank;
  });

  std::string kept;
  for (const std::string_view line : lines) {
    kept += filter_markers(line, style, [&](std::string_view marker) { return noted.contains(marker); }) + '\n';
  }
  return kept;
}

}  // namespace quaver
