#include <md4c.h>

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "book/readers.h"
#include "text/unicode.h"

namespace quaver {
namespace {

constexpr unsigned deepest_chapter_level = 2;

struct Outline {
  struct Heading {
    std::size_t offset = 0;  // of its line
    std::string title;
  };

  std::string_view source;
  std::vector<Heading> headings;
  bool in_heading = false;
  bool has_text = false;  // this heading has

  void add(MD_TEXTTYPE type, std::string_view text) {
    if (!in_heading || type == MD_TEXT_HTML) return;
    // The text of a line break or a NUL is md4c's own, and lies outside the source.
    const bool in_source = type == MD_TEXT_NORMAL || type == MD_TEXT_ENTITY || type == MD_TEXT_CODE;
    const std::less<> before;
    if (!has_text && in_source && !before(text.data(), source.data()) &&
        before(text.data(), std::to_address(source.end()))) {
      headings.push_back({source.rfind('\n', text.data() - source.data()) + 1});
      has_text = true;
    }
    if (has_text) headings.back().title += in_source ? text : " ";
  }
};

std::vector<Outline::Heading> find_headings(std::string_view text) {
  Outline outline{text};
  const auto ignore = [](MD_SPANTYPE /*type*/, void* /*detail*/, void* /*state*/) { return 0; };
  const MD_PARSER parser{.flags = MD_FLAG_NOHTMLBLOCKS,
                         .enter_block =
                             [](MD_BLOCKTYPE type, void* detail, void* state) {
                               auto& found = *static_cast<Outline*>(state);
                               found.in_heading =
                                   type == MD_BLOCK_H &&
                                   static_cast<MD_BLOCK_H_DETAIL*>(detail)->level <= deepest_chapter_level;
                               found.has_text = false;
                               return 0;
                             },
                         .leave_block =
                             [](MD_BLOCKTYPE /*type*/, void* /*detail*/, void* state) {
                               static_cast<Outline*>(state)->in_heading = false;
                               return 0;
                             },
                         .enter_span = ignore,
                         .leave_span = ignore,
                         .text =
                             [](MD_TEXTTYPE type, const MD_CHAR* start, MD_SIZE size, void* state) {
                               static_cast<Outline*>(state)->add(type, {start, size});
                               return 0;
                             }};
  md_parse(text.data(), static_cast<MD_SIZE>(text.size()), &parser, &outline);
  return outline.headings;
}

// Reads the YAML or TOML block at the top, if there is one, and returns what follows it.
std::string_view take_front_matter(std::string_view text, Book& book) {
  const std::string_view fence = trim_white_space(text.substr(0, text.find('\n')));
  if (fence != "---" && fence != "+++") return text;
  const std::vector<std::string_view> lines = split_lines(text);
  const auto end = std::find_if(lines.begin() + 1, lines.end(), [&](std::string_view line) {
    return trim_white_space(line) == fence || trim_white_space(line) == "...";
  });
  if (end == lines.end()) return text;
  const auto entry = [&](std::string_view line) {
    const std::size_t sign = line.find(fence == "---" ? ':' : '=');
    const std::string key = sign == std::string_view::npos ? "" : lower_case(trim_white_space(line.substr(0, sign)));
    return std::pair(key, trim_white_space(line.substr(sign + 1)));
  };
  // Prose between two rules does not open with a key. "Note: ..." is prose too, and few keys have a capital.
  const std::string first = entry(lines[1]).first;
  const bool is_key = lines[1].starts_with(first) || first == "title" || first == "author";
  if (!is_key || first.empty() || first.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-") != std::string::npos)
    return text;
  for (const std::string_view line : std::span(lines.begin() + 1, end)) {
    auto [key, value] = entry(line);
    if (value.size() > 1 && (value.starts_with('"') || value.starts_with('\'')))
      value = value.substr(1, value.size() - 2);
    if (line.starts_with(' ')) continue;
    if (key == "title") book.title = value;
    if (key == "author") book.author = value;
  }
  return text.substr(end->data() + end->size() - text.data());
}

}  // namespace

Book read_markdown(std::string_view text) {
  Book book{.chapters = {{}}};
  const std::string body = without_notes(take_front_matter(text, book), NoteStyle::Markdown);
  std::size_t start = 0;
  for (const auto& [offset, title] : find_headings(body)) {
    book.chapters.back().text = body.substr(start, offset - start);
    book.chapters.push_back({.title = title});
    start = offset;
  }
  book.chapters.back().text = body.substr(start);
  return book;
}

}  // namespace quaver
