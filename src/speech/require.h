#pragma once

// Refusing a request, in one line.

#include <algorithm>
#include <iomanip>
#include <string>
#include <string_view>
#include <vector>

#include "core/fail.h"

namespace quaver {

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::InvalidArgument, parts...);
}

// A caller's name for something, fit for a message of one line.
inline std::string shown(std::string_view name) {
  constexpr std::size_t longest = 64;
  std::string text(name.size() > longest ? "..." : name);
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return concat(std::quoted(text));
}

template <class Map>
std::string names_in(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return join(names);
}

}  // namespace quaver
