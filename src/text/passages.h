#pragma once

#include <vector>

#include "quaver/text.h"
#include "text/sentences.h"

namespace quaver {

// The silence that a reader leaves.
double pause_seconds(Gap gap);

// In parts of at most `max_length` spoken characters, cut at pauses or else at spaces.
std::vector<Passage> cut_passage(const Passage& passage, int max_length);

}  // namespace quaver
