#include "text_input.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "text/utf16.h"

namespace quaver::cli {
namespace {

std::string read_bytes(std::FILE* stream, const std::string& origin) {
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (stream != nullptr && std::feof(stream) == 0 && std::ferror(stream) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), stream));
    const std::size_t most = is_archive(bytes) ? max_archive_bytes : max_text_file_bytes;
    if (bytes.size() > most)
      fail(ErrorCode::InvalidArgument, origin, " is too long: expected at most ", most, " bytes");
  }
  if (stream == nullptr || std::ferror(stream) != 0) {
    fail(ErrorCode::InvalidArgument, "cannot read ", origin, ": ", std::generic_category().message(errno));
  }
  return bytes;
}

}  // namespace

void TextInput::add_options(Command& command) {
  const Option text = command.text("TEXT", "", text_, "The text; put -- before one that starts with a dash");
  const Option file =
      command.text("--file,-f", "FILE", file_, "Read the text from a file, or - for stdin").excludes(text);
  const auto take_input = [this](const std::string& input) {
    if (input.starts_with('@')) {
      file_ = input.substr(1);
    } else {
      text_ = input;
    }
  };
  command.option("--input,-i", "TEXT|@FILE", "The text, or a file of it", take_input).excludes(text).excludes(file);
  add_encoding_option(command, encoding_).excludes(text);
}

Option add_encoding_option(Command& command, std::string& encoding) {
  return command.text("--encoding", "NAME", encoding, "Of the file, such as windows-1251 (default: UTF-8)");
}

TextFile read_text_file(const std::string& path, const std::string& encoding) {
  if (path == "-") return {read_bytes(stdin, "standard input"), "", "standard input", encoding};
  const std::string origin = concat(std::filesystem::path(path));
  const auto close_file = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close_file)> stream(std::fopen(path.c_str(), "rb"));
  return {read_bytes(stream.get(), origin), std::filesystem::is_regular_file(path) ? path : "", origin, encoding};
}

TextFile TextInput::read_file() const {
  if (!file_ && isatty(STDIN_FILENO) != 0) {
    fail(ErrorCode::InvalidArgument, "expected some text: give it in quotes, with -f FILE, or through a pipe");
  }
  return read_text_file(file_.value_or("-"), encoding_);
}

std::string TextInput::read() const {
  // Bad bytes are refused before any model is loaded.
  return text_ ? to_utf8(to_utf16(*text_, "the text")) : decode(read_file());
}

Book TextInput::read_book(Markup markup) const {
  return text_ ? one_chapter(read(), markup) : quaver::read_book(read_file(), markup);
}

std::filesystem::path TextInput::file() const {
  if (text_) return {};
  return !file_ || file_ == "-" ? "/dev/stdin" : *file_;
}

}  // namespace quaver::cli
