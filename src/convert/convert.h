#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layout/names.h"
#include "model/config.h"

namespace quaver {

// Mixed is Q4_0 for the talker's layers, and Q8_0 for the predictor and all else.
enum class Recipe { Q8, F16, Bf16, F32, Q4, Mixed };

struct ConvertOptions {
  std::filesystem::path model_dir;
  std::filesystem::path weights;    // empty for the folder's model.safetensors
  std::filesystem::path codec_dir;  // empty for the folder's speech_tokenizer
  std::filesystem::path out;
  Recipe recipe = Recipe::Q8;
  GgufLayout layout = GgufLayout::Qwentts;  // or Qts
  std::string type;                         // that the model must have; empty for any
  std::function<void(const std::string& file, double fraction)> on_progress;
};

struct Conversion {
  struct File {
    std::filesystem::path path;
    bool was_there = false;  // a codec, which every model shares, with the very bytes that were to be written
  };
  std::vector<File> files;
  ModelConfig config;
};

// Writes an official checkpoint as GGUF files. They all appear or none does, and nothing is replaced.
Conversion convert_model(const ConvertOptions& options);

}  // namespace quaver
