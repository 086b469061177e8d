#pragma once

#include <filesystem>
#include <memory>

#include "formats/tensor_set.h"
#include "hub/hub.h"
#include "model/config.h"
#include "quaver/model.h"
#include "text/tokenizer.h"

namespace quaver {

// A model's folders and configuration.
struct Checkpoint {
  // Downloads those of `files` that the cache lacks.
  Checkpoint(const ModelSource& source, ModelFiles files);

  [[nodiscard]] TensorSet model_weights() const;
  [[nodiscard]] TensorSet codec_weights() const;
  [[nodiscard]] std::unique_ptr<const Tokenizer> tokenizer() const;
  [[nodiscard]] bool has_codec_of(const Checkpoint& other) const;

  std::filesystem::path folder;
  std::filesystem::path codec_folder;
  ModelConfig config;
  CodecConfig codec;
  ModelInfo info;
};

}  // namespace quaver
