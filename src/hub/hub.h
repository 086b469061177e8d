#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "quaver/options.h"

namespace quaver {

enum class ModelFiles {
  Metadata,  // everything but the weights
  All,
};

// Where a model is, given as a folder, a file of weights, a hub id or a short name. Files that the Hugging Face cache
// lacks are downloaded into it.
std::filesystem::path locate_model(const std::string& name, ModelFiles files,
                                   const std::function<void(const DownloadProgress&)>& on_download);

// Whether locate_model would find all of it without a request.
bool is_on_disk(const std::string& name);

}  // namespace quaver
