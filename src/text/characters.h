#pragma once

// The front end works on whole characters.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace quaver {

using Characters = std::u32string_view;

// Of valid UTF-8.
std::u32string to_characters(std::string_view bytes);
std::string to_bytes(Characters characters);

bool is_space(char32_t character);
bool is_letter(char32_t character);
bool is_digit(char32_t character);
bool is_lower(char32_t character);
bool is_upper(char32_t character);
bool is_mark(char32_t character);
// A letter or a number, in any script.
bool is_spoken(char32_t character);
// A Chinese, Japanese or Korean letter.
bool is_wide(char32_t character);
// A Chinese or Japanese letter or punctuation mark, beside which no space is written.
bool is_unspaced(char32_t character);
// A picture or an ornament, but not a sign that has a reading, such as © or an arrow.
bool is_emoji(char32_t character);
char32_t to_lower(char32_t character);
char32_t to_upper(char32_t character);

inline bool is_among(char32_t character, Characters set) { return set.find(character) != set.npos; }
inline bool is_cyrillic(char32_t character) { return character >= U'\u0400' && character < U'\u0500'; }
// What cannot touch a word without becoming part of it.
inline bool is_word_part(char32_t character) { return is_spoken(character) && !is_wide(character); }
// Roughly in proportion to the time that it takes to say.
inline int length_of(char32_t character) { return is_wide(character) ? 3 : 1; }
int length_of(Characters text);

Characters trim(Characters text);

// Calls `take` with each of the words between spaces.
template <class Take>
void for_each_word(Characters list, Take take) {
  while (!list.empty()) {
    const Characters word = list.substr(0, list.find(U' '));
    take(word);
    list.remove_prefix(std::min(list.size(), word.size() + 1));
  }
}

// Reads text that may still be arriving. What was concluded from reading past its end must wait for more.
class Ahead {
 public:
  Ahead(Characters text, bool text_is_complete) : text_(text), text_is_complete_(text_is_complete) {}

  // NUL beyond the end.
  char32_t peek(std::size_t offset = 0) {
    ran_out_ |= at_ + offset >= text_.size();
    return at_ + offset < text_.size() ? text_[at_ + offset] : U'\0';
  }
  bool starts_with(Characters word) {
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (peek(i) != word[i]) return false;
    }
    return true;
  }
  bool at_line_end() { return peek() == U'\n' || peek() == U'\0'; }

  template <class Test>
  Characters take(Test test, std::size_t most) {
    const std::size_t start = at_;
    while (at_ - start < most && peek() != U'\0' && test(text_[at_])) ++at_;
    return since(start);
  }
  Characters take_among(Characters set, std::size_t most) {
    return take([set](char32_t character) { return is_among(character, set); }, most);
  }
  Characters take_until(Characters set, std::size_t most) {
    return take([set](char32_t character) { return !is_among(character, set); }, most);
  }
  bool skip(Characters word) {
    const bool found = starts_with(word);
    if (found) at_ += word.size();
    return found;
  }

  // Calls `read`, and goes back to where it began if the result is false or empty.
  template <class Read>
  auto attempt(Read read) {
    const std::size_t start = at_;
    auto result = read(*this);
    if (!result) at_ = start;
    return result;
  }
  [[nodiscard]] std::size_t position() const { return at_; }
  void go_to(std::size_t position) { at_ = position; }
  [[nodiscard]] Characters since(std::size_t position) const { return text_.substr(position, at_ - position); }
  [[nodiscard]] bool must_wait() const { return ran_out_ && !text_is_complete_; }

 private:
  Characters text_;
  bool text_is_complete_;
  std::size_t at_ = 0;
  bool ran_out_ = false;
};

}  // namespace quaver
