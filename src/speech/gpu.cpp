#include "speech/gpu.h"

#include "core/fail.h"

#if QUAVER_HAS_CUDA

#include <algorithm>
#include <filesystem>

#include "backend/cuda/cuda_backend.h"
#include "backend/cuda/limits.h"
#include "core/disk_cache.h"
#include "core/system.h"
#include "engine/pages.h"
#include "engine/primers.h"
#include "program/gpu_errors.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

// 41 s of prompt and speech. Long sentences borrow from short ones.
constexpr int pages_per_stream = 32;
// Enough for one live sentence at its longest.
constexpr int least_pages = 170 + PrefixCache::max_pages;

cuda::Kernels chosen_kernels() {
  const std::string name = environment_variable("QUAVER_CUDA_KERNELS");
  if (name.empty() || name == "tuned") return cuda::Kernels::Measured;
  if (name != "plain") fail(ErrorCode::InvalidArgument, "QUAVER_CUDA_KERNELS must be tuned or plain");
  return cuda::Kernels::Plain;
}

// Empty if there is nowhere to keep it.
fs::path tuning_file() {
  const fs::path cache = cache_folder();
  return cache.empty() ? cache : cache / "cuda-tuning";
}

}  // namespace

bool has_gpu() {
  try {
    cuda::open_gpu();
    return true;
  } catch (const NoGpu&) {
    return false;
  } catch (const Error&) {
    return true;
  }
}

DeviceInfo describe_gpu() {
  const cuda::GpuInfo gpu = cuda::open_gpu();
  const char* kernels = chosen_kernels() == cuda::Kernels::Plain ? "plain" : "tuned";
  return {.device = Device::Cuda, .processor = gpu.name, .kernels = concat(kernels, " (", gpu.versions, ")")};
}

std::unique_ptr<Backend> make_gpu_backend(int streams) {
  return std::make_unique<cuda::CudaBackend>(
      cuda::CudaOptions{.slots = spare_slot(streams) + 1,
                        .pages = std::max(least_pages, streams * pages_per_stream + PrefixCache::max_pages),
                        .least_pages = least_pages,
                        .kernels = chosen_kernels(),
                        .tuning_file = tuning_file()});
}

DeviceLimits measure_gpu_limits() { return cuda::measure_limits(); }

GpuUse gpu_use(const Backend& backend) {
  const auto* gpu = dynamic_cast<const cuda::CudaBackend*>(&backend);
  return gpu != nullptr ? GpuUse{gpu->reserved_bytes(), gpu->rejected_kernels()} : GpuUse();
}

}  // namespace quaver

#else

namespace quaver {
namespace {

[[noreturn]] void refuse() { fail(ErrorCode::Device, "this build of Quaver has no CUDA back end"); }

}  // namespace

bool has_gpu() { return false; }
DeviceInfo describe_gpu() { refuse(); }
std::unique_ptr<Backend> make_gpu_backend(int /*streams*/) { refuse(); }
DeviceLimits measure_gpu_limits() { refuse(); }
GpuUse gpu_use(const Backend& /*backend*/) { return {}; }

}  // namespace quaver

#endif
