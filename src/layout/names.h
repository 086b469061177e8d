#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quaver {

// The ways in which other engines keep the model in GGUF files.
enum class GgufLayout { Qwentts, Khimaros, Qts };

// Empty if the layout has no name for this tensor of the official checkpoint.
std::string gguf_name(std::string_view official, GgufLayout layout);
// Every official name that a tensor can stand for, as a few depend on the model's sizes. None if it is unknown.
std::vector<std::string> official_names(std::string_view stored, GgufLayout layout);

// A GGUF codebook is the official tensor of sums, already divided. For such a tensor this names the codebook, and
// for any other it is empty.
std::string codebook_of(const std::string& official);

}  // namespace quaver
