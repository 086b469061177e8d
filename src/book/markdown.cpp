#include <md4c.h>

#include <functional>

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

// Reads the YAML block at the top, if there is one, and returns what follows it.
std::string_view take_front_matter(std::string_view text, Book& book) {
  const std::size_t end = text.starts_with("---\n") ? text.find("\n---\n") : std::string_view::npos;
  if (end == std::string_view::npos || end < 4) return text;
  const std::vector<std::string_view> lines = split_lines(text.substr(4, end - 4));
  // Prose between two rules does not open with a key.
  const std::size_t key = lines.empty() ? 0 : lines[0].find_first_not_of("abcdefghijklmnopqrstuvwxyz_-");
  if (key == 0 || key == std::string_view::npos || lines[0][key] != ':') return text;
  for (const std::string_view line : lines) {
    std::string_view value = trim_white_space(line.substr(line.find(':') + 1));
    if (value.size() > 1 && (value.starts_with('"') || value.starts_with('\'')))
      value = value.substr(1, value.size() - 2);
    if (line.starts_with("title:")) book.title = value;
    if (line.starts_with("author:")) book.author = value;
  }
  return text.substr(end + 5);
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
