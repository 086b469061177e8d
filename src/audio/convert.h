#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace quaver {

inline constexpr int highest_input_rate = 384000;

// The audio of an MP3 file, or of one that takes ffmpeg, as a Sun AU file, whose header need not know its length;
// nothing for any other format. It stops soon after `max_seconds`. Throws InvalidArgument for a damaged file, which
// `origin` names.
std::optional<std::string> convert_to_au(std::string_view bytes, const std::string& origin, double max_seconds);

}  // namespace quaver
