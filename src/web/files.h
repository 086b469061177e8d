#pragma once

#include <string_view>

namespace quaver {

struct WebFile {
  const char* content_type = nullptr;  // null if there is no such file
  std::string_view bytes;
};

// A file of the repository's web/ folder, which cmake/embed.cmake builds in.
WebFile web_file(std::string_view name);

}  // namespace quaver
