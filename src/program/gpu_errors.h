#pragma once

// The failures of a GPU that are answered differently from the rest.

#include <string>

#include "quaver/error.h"

namespace quaver {

struct NoGpu : Error {
  explicit NoGpu(const std::string& reason) : Error(ErrorCode::Device, "there is no GPU: " + reason) {}
};

struct OutOfGpuMemory : Error {
  explicit OutOfGpuMemory(const std::string& doing)
      : Error(ErrorCode::Device, "the GPU is out of memory while " + doing) {}
};

}  // namespace quaver
