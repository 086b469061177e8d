#pragma once

#include <string>
#include <string_view>

namespace quaver {

// A text file's bytes as UTF-8 with LF line ends. `origin` names the file in errors, and a byte order mark overrides
// `encoding`.
std::string decode_text_file(std::string_view bytes, std::string_view origin, const char* encoding = "UTF-8");

// `text` without the white space, of any script, at either end.
std::string_view trim_white_space(std::string_view text);

std::string lower_case(std::string_view text);

// In any script.
bool has_letter_or_digit(std::string_view text);

// Of valid UTF-8.
std::size_t count_characters(std::string_view text);

}  // namespace quaver
