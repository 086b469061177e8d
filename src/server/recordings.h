#pragma once

// The recordings that clients send or point to. Everything here blocks, so it belongs in the background.

#include <string>
#include <string_view>
#include <vector>

#include "server/json.h"
#include "server/settings.h"

namespace quaver::server {

// Throws InvalidArgument for a media folder that does not exist.
void check_media_settings(const Settings& settings);

// The samples of a file's bytes. `field` names it in errors.
std::vector<float> decode_upload(std::string_view bytes, const std::string& field);

// The samples behind a data URL, or behind a URL or path that the settings allow.
std::vector<float> load_recording(const Settings& settings, const Field& address);

}  // namespace quaver::server
