#pragma once

#include <filesystem>
#include <memory>

#include "hub/hub.h"
#include "layout/stored.h"
#include "model/config.h"
#include "quaver/model.h"
#include "text/tokenizer.h"

namespace quaver {

// A model's files and configuration.
struct Checkpoint {
  // Downloads those of `files` that the cache lacks.
  Checkpoint(const ModelSource& source, ModelFiles files);

  [[nodiscard]] TensorSet model_weights() const { return stored_model.weights(); }
  [[nodiscard]] TensorSet codec_weights() const { return stored_codec.weights(); }
  [[nodiscard]] std::unique_ptr<const Tokenizer> tokenizer() const;
  [[nodiscard]] bool has_codec_of(const Checkpoint& other) const;

  StoredPart stored_model;
  StoredPart stored_codec;
  std::filesystem::path folder;
  ModelConfig config;
  CodecConfig codec;
  ModelInfo info;
};

}  // namespace quaver
