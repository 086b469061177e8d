#pragma once

// Where a sentence ends. Each answer looks at a bounded number of characters on either side.

#include <cstddef>

#include "text/characters.h"

namespace quaver {

enum class Verdict { No, Yes, NeedsMoreText };

// How far before a sentence's start the answers may look.
constexpr std::size_t sentence_context = 64;

struct TextPosition {
  Characters text;
  std::size_t start = 0;  // of the sentence, which is not white space
  std::size_t at = 0;     // after `start`
};

// Whether the sentence ends just before the character at `at`. More text never changes a Yes or a No.
Verdict ends_sentence(const TextPosition& position, bool text_is_complete);

// Whether the sentence could be over at `at`, which may be the end of the text, if nothing more came.
bool may_end_sentence(const TextPosition& position);

}  // namespace quaver
