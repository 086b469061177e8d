#pragma once

#include <string>
#include <vector>

#include "text/characters.h"

namespace quaver {

// What stands between two sentences, from the least to the most.
enum class Gap { Clause, Sentence, Line, Paragraph, Section };

// No sentence ends between these two, which cleaned text does not have.
constexpr char32_t phrase_start = U'\uFDD0';
constexpr char32_t phrase_end = U'\uFDD1';

// Cuts cleaned text that arrives in fragments into sentences, and releases each sentence's words as they become
// certain. However the text is cut, the sentences are the same.
class SentenceSplitter {
 public:
  // It stops at the end of a word or of its sentence. A sentence has no white space at either end.
  struct Piece {
    std::u32string text;  // may be empty if it only ends the sentence
    bool ends_sentence = false;
    Gap gap = Gap::Clause;  // after the sentence
  };

  std::vector<Piece> write(Characters fragment);
  // Ends the current sentence, if there is one.
  std::vector<Piece> flush();
  // Whether the text so far stops at punctuation after which a pause means that the sentence is over.
  [[nodiscard]] bool at_closing_punctuation() const;
  [[nodiscard]] bool empty() const { return start_ == text_.size(); }

 private:
  std::vector<Piece> scan(bool text_is_complete);
  void begin_sentence();
  void pass_character();
  [[nodiscard]] bool is_too_long() const;
  [[nodiscard]] Gap gap() const;
  std::u32string release(std::size_t end);

  std::u32string text_;
  // Indices into `text_`, in order. The sentence holds at least everything from `start_` to `at_`.
  std::size_t start_ = 0;
  std::size_t released_ = 0;
  std::size_t word_end_ = 0;
  std::size_t at_ = 0;
  int length_ = 0;
  int line_length_ = 0;
  bool in_phrase_ = false;
};

// Whether a word ends before `at`, at a place where the tokenizer always starts a new piece.
bool is_word_end(Characters text, std::size_t at);

// Whether a clause ends before `at`.
bool is_pause(Characters text, std::size_t at);

// Whether the last thing in it, but for quotation marks and brackets, is a stop or a pause.
bool ends_in_punctuation(Characters text);

}  // namespace quaver
