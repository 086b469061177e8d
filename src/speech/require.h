#pragma once

// Refusing a request, in one line.

#include <string>
#include <vector>

#include "core/fail.h"
#include "core/shown.h"

namespace quaver {

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::InvalidArgument, parts...);
}

template <class Map>
std::string names_in(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return join(names);
}

}  // namespace quaver
