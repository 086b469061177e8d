#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "hub/hub.h"
#include "hub/settings.h"

namespace quaver {

// The model's folder in the cache, with what it lacks downloaded. A complete one costs no request.
std::filesystem::path fetch_snapshot(const HubSettings& settings, const std::string& id, ModelFiles files,
                                     const std::function<void(const DownloadProgress&)>& on_download);

bool has_snapshot(const HubSettings& settings, const std::string& id);

}  // namespace quaver
