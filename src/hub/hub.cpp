#include "hub/hub.h"

#include "hub/names.h"
#include "hub/settings.h"
#include "hub/snapshot.h"

namespace quaver {

std::filesystem::path locate_model(const std::string& name, ModelFiles files,
                                   const std::function<void(const DownloadProgress&)>& on_download) {
  if (std::error_code unreadable; std::filesystem::is_directory(name, unreadable)) return name;
  const std::string id = hub_id(name);
  return fetch_snapshot(hub_settings_from_environment(), id, files, on_download);
}

bool is_on_disk(const std::string& name) {
  std::error_code unreadable;
  return std::filesystem::is_directory(name, unreadable) || has_snapshot(hub_settings_from_environment(), hub_id(name));
}

}  // namespace quaver
