#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/files.h"
#include "formats/json_text.h"

namespace quaver {

// Parses one of a checkpoint's JSON files and returns what `read` makes of it. A syntax error, or a missing or mistyped
// value that `read` asks for, becomes a BadModel error that names the file.
template <class Read>
auto read_json(const JsonText& file, const Read& read) {
  try {
    return read(nlohmann::json::parse(file.text));
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::BadModel, file.path, " is not valid: ", error.what());
  }
}

template <class Read>
auto read_json_file(const std::filesystem::path& path, const Read& read) {
  return read_json(read_json_text(path), read);
}

}  // namespace quaver
