#include "speech/device.h"

#include "backend/cpu/cpu_backend.h"
#include "backend/cpu/limits.h"
#include "core/fail.h"
#include "quaver/model.h"
#include "speech/gpu.h"

namespace quaver {
namespace {

constexpr int most_streams = 16384;
constexpr int most_threads = 1024;

int thread_count(int threads) {
  if (threads < 0 || threads > most_threads) {
    fail(ErrorCode::InvalidArgument, "the number of threads must be from 0 to ", most_threads, ", not ", threads);
  }
  return threads > 0 ? threads : usable_cores();
}

// Empty if the GPU can be used.
std::string gpu_fault() {
  try {
    describe_gpu();
    return {};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Device) throw;
    return error.what();
  }
}

bool means_gpu(Device device) { return device == Device::Cuda || (device == Device::Auto && gpu_fault().empty()); }

}  // namespace

std::string default_model(Device device, ModelKind kind) {
  if (kind == ModelKind::VoiceDesign) return "voicedesign";
  return concat(means_gpu(device) ? "1.7b" : "0.6b", kind == ModelKind::Base ? "-base" : "");
}

ModelSource with_name(ModelSource source, Device device) {
  if (source.name.empty()) source.name = default_model(device, source.kind);
  return source;
}

std::string cuda_status() {
  const std::string fault = gpu_fault();
  return concat(gpu_caveat, "; here, ", fault.empty() ? "a GPU was found" : fault);
}

DeviceInfo describe_device(Device device, int threads) {
  threads = thread_count(threads);
  DeviceInfo info = means_gpu(device)
                        ? describe_gpu()
                        : DeviceInfo{.processor = processor_name(), .kernels = cpu::chosen_instruction_set().name};
  info.threads = threads;
  return info;
}

DeviceLimits measure_device_limits(Device device, int threads) {
  if (means_gpu(device)) return measure_gpu_limits();
  return cpu::measure_limits(cpu::chosen_instruction_set(), thread_count(threads));
}

SynthesizerOptions settle_options(SynthesizerOptions options, Device device) {
  const bool gpu = device == Device::Cuda;
  options.device = device;
  options.precision = options.precision.value_or(gpu ? Precision::Bf16 : Precision::Q8);
  if (gpu && options.precision == Precision::Q4) {
    fail(ErrorCode::Device, "the CUDA back end has no 4-bit kernels: use --precision q8, or --device cpu");
  }
  if (gpu && options.int8_codec) fail(ErrorCode::Device, "the CUDA back end has no 8-bit codec");
  options.threads = thread_count(options.threads);
  const int streams = options.max_streams.emplace(options.max_streams.value_or(gpu ? 64 : 32));
  if (streams < 1 || streams > most_streams) {
    fail(ErrorCode::InvalidArgument, "the number of streams must be from 1 to ", most_streams, ", not ", streams);
  }
  if (!(options.unload_after_seconds.value_or(1) > 0)) {
    fail(ErrorCode::InvalidArgument, "the time before unloading must be above 0");
  }
  return options;
}

std::unique_ptr<Backend> make_backend(const SynthesizerOptions& options) {
  if (options.device == Device::Cuda)
    return make_gpu_backend(settle_options(options, Device::Cuda).max_streams.value());
  return std::make_unique<cpu::CpuBackend>(cpu::chosen_instruction_set(), thread_count(options.threads),
                                           DiskCache(cache_folder()));
}

}  // namespace quaver
