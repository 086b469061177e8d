#pragma once

#include <functional>

#include "backend/cuda/cuda_backend.h"
#include "backend/harness.h"

namespace quaver::cuda {

// With as many slots and pages as tests/backend uses.
inline CudaOptions suite_options(Kernels kernels) {
  return {.slots = 8, .pages = 97, .least_pages = 97, .kernels = kernels};
}

// Shapes that take each tuned kernel through all of its branches. Each program is a float32 product, which makes the
// steps of a row, and then the one to be tried.
void for_each_tuned_case(const std::function<void(Kernels, Arithmetic, const Sketch&, const Plan&)>& visit);

}  // namespace quaver::cuda
