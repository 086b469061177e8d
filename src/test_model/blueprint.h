#pragma once

#include <cstdint>

#include "model/config.h"
#include "test_model/test_model.h"

namespace quaver::test_model {

// The text vocabulary. Control tokens follow the ordinary ones.
struct VocabularyConfig {
  int ordinary_tokens = 0;
  std::int32_t newline = 0, user = 0, assistant = 0;
};

// Every size and id of a test model.
struct Blueprint {
  ModelConfig model;
  CodecConfig codec;
  int encoder_codebooks = 0;  // the file has more than a frame uses
  VocabularyConfig vocabulary;
};

// Throws InvalidArgument for options that describe no model.
Blueprint make_blueprint(const TestModelOptions& options);

}  // namespace quaver::test_model
