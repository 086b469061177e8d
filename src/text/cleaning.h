#pragma once

// What is taken out of a text because nobody reads it aloud.

#include <string>
#include <string_view>

#include "text/characters.h"

namespace quaver {

// Turns fragments of UTF-8 into text with one kind of space, never two in a row, and one kind of line break, and with
// nothing invisible: no control or zero-width character, soft hyphen, byte order mark or terminal code.
class Cleaner {
 public:
  // Throws InvalidArgument, and changes nothing, if the bytes cannot be part of UTF-8 text.
  std::u32string write(std::string_view fragment);
  // Throws InvalidArgument if the text stops inside a character.
  void flush();
  [[nodiscard]] bool inside_character() const { return !unfinished_.empty(); }

 private:
  enum class Escape { None, Start, Intermediate, Control, String };

  bool is_escaped(char32_t character);

  std::string unfinished_;
  Escape escape_ = Escape::None;
  bool after_return_ = false;
  bool after_space_ = false;
};

// What the Cleaner puts for a character: NUL if it leaves it out.
char32_t clean_character(char32_t character);

// With accents composed, and with each stress mark either as U+0301 after its vowel or left out.
std::u32string settle_accents(Characters text, bool keep_stress_marks);

// Adds words to a sentence, with its wrapped lines put together and no stray punctuation at its start.
void append_unwrapped(std::u32string& sentence, Characters text);

std::u32string without_emoji(Characters text);

}  // namespace quaver
