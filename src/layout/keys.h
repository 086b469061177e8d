#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "formats/gguf.h"
#include "layout/names.h"

namespace quaver {

// The official checkpoint's config.json, generation_config.json and speech_tokenizer/config.json.
enum class ConfigKind { Model, Generation, Codec };

// The text of that file, from the keys of any layout. What none of the files gives has its published value.
std::string config_from_keys(ConfigKind kind, std::span<const GgufFile> files);

// Adds the keys that the layout has for that file's values, but for those of its speakers and languages.
void add_keys(GgufHeader& header, ConfigKind kind, const nlohmann::json& config, GgufLayout layout);

}  // namespace quaver
