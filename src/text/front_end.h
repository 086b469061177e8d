#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/text.h"
#include "text/sentences.h"

namespace quaver {

// Turns written text that arrives in fragments into spoken sentences, and releases each sentence's words as they become
// certain. However the text is cut, the sentences are the same; and a sentence's pieces, tokenised one by one, give the
// ids of the whole sentence.
class FrontEnd {
 public:
  // A sentence's first piece has a letter or a digit in `spoken`, and carries the language, the voice and the pause.
  // The exception is a break with no text after it, which a flush gives as a sentence with nothing spoken. A later
  // piece may be empty if it only ends the sentence.
  struct Piece : Passage {
    bool ends_sentence = false;
    Gap gap = Gap::Sentence;  // before the sentence
  };

  // `language` is a lower-case English name, or empty to tell it from the text.
  FrontEnd(const TextOptions& options, std::string language);
  FrontEnd(const FrontEnd&) = delete;
  FrontEnd& operator=(const FrontEnd&) = delete;
  ~FrontEnd();

  // Throws InvalidArgument if the bytes cannot be part of UTF-8 text.
  std::vector<Piece> write(std::string_view fragment);
  // Ends the current sentence, if there is one. Throws InvalidArgument if the text stops inside a character.
  std::vector<Piece> flush();
  // Whether the text so far stops at punctuation after which a pause means that the sentence is over.
  [[nodiscard]] bool at_closing_punctuation() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace quaver
