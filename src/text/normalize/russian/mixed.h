#pragma once

// English inside a Russian sentence, and Russian inside an English one.

#include <string_view>
#include <vector>

namespace quaver::normalize {

// "english" for "russian" and the reverse, if `text` has letters of that other language; otherwise empty.
std::string_view guest_language(std::string_view text, std::string_view language);

// The stretches of a sentence, in order, whose numbers are read in its guest language. A name is not one:
// "Windows 11" in a Russian sentence has a Russian number.
std::vector<std::string_view> guest_phrases(std::string_view sentence, std::string_view guest);

}  // namespace quaver::normalize
