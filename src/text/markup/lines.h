#pragma once

// What a line of Markdown is, told from as little of its start as possible.

#include "text/characters.h"

namespace quaver {

enum class LineKind {
  Text,
  Quotation,  // the rest of the line can be of any kind
  Item,       // likewise
  NumberedItem,
  Heading,
  Row,
  // The whole line is markup.
  Fence,
  Rule,
  RowDivider,
  LinkDefinition,
};

// Takes the line's marker, if it has one that is not read aloud.
LineKind read_line_start(Ahead& ahead);

// These are for Ahead::attempt.

bool skip_closing_fence(Ahead& ahead, Characters opening);
bool skip_front_matter(Ahead& ahead);
bool skip_closing_hashes(Ahead& ahead);

}  // namespace quaver
