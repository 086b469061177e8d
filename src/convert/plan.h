#pragma once

#include <string>
#include <vector>

#include "convert/convert.h"
#include "formats/gguf.h"

namespace quaver::convert {

struct PlannedTensor {
  std::string official;  // its name in the checkpoint
  Tensor source;
  NumberType type = NumberType::F32;
  std::vector<float> divisors;  // one per row, or none
};

struct PlannedFile {
  std::string name;
  GgufHeader header;
  std::vector<PlannedTensor> tensors;
  bool is_shared = false;  // by all models
};

struct Plan {
  ModelConfig config;
  std::vector<PlannedFile> files;
};

// Checks all but the weights' own values. Failures are BadModel, or InvalidArgument for options that do not fit.
Plan make_plan(const ConvertOptions& options);

}  // namespace quaver::convert
