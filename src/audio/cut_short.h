#pragma once

#include <cstdint>
#include <string_view>

namespace quaver {

// A program that writes to a pipe cannot know its size, and states 2 or 4 GB.
inline constexpr std::uint32_t unknown_file_size = 0x7F000000;

// Whether an AIFF, AU, RF64 or Wave64 file is shorter than its header says, or an Ogg file stops within a page. Their
// decoders take what is there without a word.
bool is_cut_short(std::string_view bytes);

}  // namespace quaver
