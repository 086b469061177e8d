#include "formats/json_text.h"

#include <nlohmann/json.hpp>

#include "core/files.h"

namespace quaver {

JsonText read_json_text(const std::filesystem::path& path) {
  return {path, std::string(MappedFile(path, ErrorCode::BadModel).text())};
}

std::string escaped(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace quaver
