#include "hub/hub.h"

#include "core/fail.h"
#include "formats/gguf.h"
#include "hub/names.h"
#include "hub/settings.h"
#include "hub/snapshot.h"

namespace quaver {

std::filesystem::path locate_model(const std::string& name, ModelFiles files,
                                   const std::function<void(const DownloadProgress&)>& on_download) {
  if (std::error_code unreadable; std::filesystem::is_directory(name, unreadable)) return name;
  if (name.ends_with(".safetensors") || is_gguf(name)) {
    if (!std::filesystem::exists(name))
      fail(ErrorCode::BadModel, "there is no model file ", std::filesystem::path(name));
    return name;
  }
  const std::string id = hub_id(name);
  return fetch_snapshot(hub_settings_from_environment(), id, files, on_download);
}

bool is_on_disk(const std::string& name) {
  std::error_code unreadable;
  return std::filesystem::is_directory(name, unreadable) || has_snapshot(hub_settings_from_environment(), hub_id(name));
}

}  // namespace quaver
