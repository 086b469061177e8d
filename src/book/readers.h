#pragma once

// One reader for each format. Their chapters may be empty or untitled.

#include <string>
#include <string_view>
#include <vector>

#include "book/book.h"

namespace quaver {

Book read_plain_text(std::string_view text);
Book read_markdown(std::string_view text);
Book read_fb2(const TextFile& file);
// An EPUB, or a zipped FB2.
Book read_archive(const TextFile& file);

// Without their line ends.
std::vector<std::string_view> split_lines(std::string_view text);

enum class NoteStyle {
  Plain,     // [1], with a paragraph "[1] ..." or "[Footnote 1: ...]"
  Markdown,  // [^label], with a paragraph "[^label]: ..." and the indented ones after it
};

// Takes out each note that has a marker, and each marker that has a note.
std::string without_notes(std::string_view text, NoteStyle style);

}  // namespace quaver
