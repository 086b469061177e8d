#pragma once

#include <string>
#include <string_view>

#include "text/markup/markup_reader.h"

namespace quaver {

// What is said for a phrase. Text that does not fit its interpretation stays as it is written.
std::u32string say_phrase(const Phrase& phrase, std::string_view language);

}  // namespace quaver
