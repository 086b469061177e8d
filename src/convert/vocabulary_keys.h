#pragma once

#include <filesystem>

#include "formats/gguf.h"
#include "layout/names.h"
#include "model/config.h"

namespace quaver::convert {

// Adds the tokenizer.* keys from a checkpoint's folder. Throws BadModel if its ids disagree with each other or with the
// model's.
void add_vocabulary(GgufHeader& header, const std::filesystem::path& folder, const ModelConfig& config,
                    GgufLayout layout);

}  // namespace quaver::convert
