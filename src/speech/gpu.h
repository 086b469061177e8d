#pragma once

// All that depends on whether this build has the CUDA back end.

#include <memory>
#include <string>
#include <vector>

#include "program/backend.h"
#include "quaver/profile.h"

namespace quaver {

constexpr const char* gpu_caveat = "the CUDA back end has not yet run on hardware";

// Whether this build is meant for a GPU that the machine has, usable or not.
bool has_gpu();

// These three throw Device if there is no usable GPU, and say why.
DeviceInfo describe_gpu();
std::unique_ptr<Backend> make_gpu_backend(int streams);
DeviceLimits measure_gpu_limits();

struct GpuUse {
  std::size_t reserved_bytes = 0;
  std::vector<std::string> rejected_kernels;
};
// Empty for any other back end.
GpuUse gpu_use(const Backend& backend);

}  // namespace quaver
