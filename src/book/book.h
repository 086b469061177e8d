#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/text.h"

namespace quaver {

// Of a text or an FB2 file, and of all that is unpacked from an archive. War and Peace has 3 MB.
constexpr std::size_t max_text_file_bytes = 64'000'000;
constexpr std::size_t max_archive_bytes = 512'000'000;

struct Chapter {
  std::string title;
  std::string text;  // its heading included
};

struct Book {
  std::string title;
  std::string author;
  std::vector<Chapter> chapters;
  Markup markup = Markup::Auto;  // of the chapters' text
  bool is_ebook = false;

  [[nodiscard]] std::string text() const;
};

Book one_chapter(std::string text, Markup markup);

struct TextFile {
  std::string bytes;
  std::string name;      // its extension tells Markdown from plain text; empty for a pipe, which is taken as it is
  std::string origin;    // names it in errors
  std::string encoding;  // empty for UTF-8, or what the file declares; a byte order mark overrides it
};

bool is_archive(std::string_view bytes);

// As UTF-8 with LF line ends.
std::string decode(const TextFile& file);

// Plain text, Markdown, EPUB, FB2 or zipped FB2, without its footnotes. Unless `markup` is Auto, it says what a text
// file holds. Throws InvalidArgument for a file that is none of them, or is damaged.
Book read_book(const TextFile& file, Markup markup);

struct Sentence : Passage {
  int chapter = 0;
  int number = 0;  // from 1; 0 for a pause with nothing spoken
};

// `language` is as PassageReader takes it.
std::vector<Sentence> read_sentences(const Book& book, TextOptions options, const std::string& language);

}  // namespace quaver
