#pragma once

#include <array>
#include <string_view>

#include "text/characters.h"
#include "text/language.h"

namespace quaver {

// Tells the language of one sentence after another from their scripts, common words and spelling. It takes more to
// change a text's language than to find it.
class LanguageGuesser {
 public:
  // More whole words of the sentence.
  void add(Characters words);
  // Whether the sentence need not wait for more of its words.
  [[nodiscard]] bool is_sure() const;
  // The sentence's language, or nothing if it is unclear or none of the ten. The next words are of the next sentence.
  std::string_view decide();
  // Whether the text has shown a language yet, even if none of the ten.
  [[nodiscard]] bool has_language() const { return current_ != unknown; }

  static constexpr std::size_t other = spoken_languages.size();  // the index of all other languages
  static constexpr std::size_t unknown = other + 1;

 private:
  using Scores = std::array<int, unknown>;

  struct Lead {
    std::size_t language;
    int margin;
    int over_current;
  };

  void add_word(Characters word);
  void add_wide(char32_t character);
  [[nodiscard]] Lead lead() const;
  [[nodiscard]] std::size_t choice() const;

  struct Evidence {
    Scores scores{};
    int words = 0;
    int han = 0;
    bool has_kana = false;
    bool has_latin = false;
    bool has_english_number = false;  // "$5", "#5", "2.5"
  } sentence_;
  std::size_t current_ = unknown;
  int confidence_ = 0;  // in `current_`
};

// For a sentence of no known language: whether it has only numbers, signs and what could be their units. English is
// then the best guess, as the model would read them in Chinese.
bool is_bare_numbers(Characters sentence);

}  // namespace quaver
