#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace quaver {

// One of a checkpoint's JSON files, or what stands in for it.
struct JsonText {
  std::filesystem::path path;  // for messages
  std::string text;
};

// Throws BadModel.
JsonText read_json_text(const std::filesystem::path& path);

// A string from a file, in quotes and escaped so that it cannot break a message's line.
std::string escaped(std::string_view text);

}  // namespace quaver
