#pragma once

#include <algorithm>
#include <iomanip>
#include <string>
#include <string_view>

#include "core/fail.h"

namespace quaver {

// A caller's name for something, fit for a message of one line.
inline std::string shown(std::string_view name) {
  constexpr std::size_t longest = 64;
  std::string text(name.size() > longest ? "..." : name);
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return concat(std::quoted(text));
}

}  // namespace quaver
