#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "book/book.h"
#include "command.h"

namespace quaver::cli {

// `path` may be "-" for standard input.
TextFile read_text_file(const std::string& path, const std::string& encoding);
Option add_encoding_option(Command& command, std::string& encoding);

// A command's text: TEXT, --file, --input, or else standard input if that is not a terminal.
class TextInput {
 public:
  void add_options(Command& command);

  // Exactly as it is written.
  [[nodiscard]] std::string read() const;
  // As it is to be spoken, by the format of its file.
  [[nodiscard]] Book read_book(Markup markup) const;
  // The file that read() reads; empty if the text is an argument.
  [[nodiscard]] std::filesystem::path file() const;

 private:
  [[nodiscard]] TextFile read_file() const;

  std::string encoding_;
  std::optional<std::string> text_;
  std::optional<std::string> file_;
};

}  // namespace quaver::cli
