// step_times MODEL cpu|cuda q8|bf16 STREAMS
//
// Each stage by itself, for batches of doubling size, beside its limit: the larger of its weights over the bandwidth
// and its multiply-adds over the peak. A row is a stream's first position or frame, so attention has nothing to read.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "engine/stages.h"
#include "quaver/synthesizer.h"
#include "simulation/backends.h"
#include "speech/device.h"

namespace quaver {
namespace {

// The shortest time of each stage, by the number of rows.
using Times = std::map<int, std::map<Stage, double>>;

class Timer : public simulation::WrappedBackend {
 public:
  Timer(std::unique_ptr<Backend> inner, Times& times) : WrappedBackend(std::move(inner)), times_(times) {}

  Step& wait() override {
    Step& step = WrappedBackend::wait();
    const Stage stage = !step.values.empty()                ? Stage::Codec
                        : step.program == predictor_program ? Stage::Predictor
                                                            : Stage::Talker;
    double& seconds = times_[static_cast<int>(step.spans.size())].try_emplace(stage, step.seconds).first->second;
    seconds = std::min(seconds, step.seconds);
    return step;
  }

 private:
  Times& times_;
};

void report(const SynthesizerOptions& options) {
  Times times;
  Profile costs;
  DeviceInfo device;
  {
    const Synthesizer synthesizer(options, std::make_unique<Timer>(make_backend(options), times));
    costs = synthesizer.take_profile();
    device = synthesizer.device();
  }
  const DeviceLimits limits = measure_device_limits(device.device);
  const double peak = limits.multiply_adds_per_second(device.precision);
  fmt::print("{}, {}: {:.0f} GB/s, {:.0f} G multiply-adds/s\n", device.processor, device.kernels,
             limits.bytes_per_second / 1e9, peak / 1e9);
  if (!device.self_check.empty()) fmt::print("self-check: {}\n", device.self_check);
  fmt::print("rows{:>25}{:>25}{:>25}\n", "talker ms, limit", "predictor ms, limit", "codec ms, limit");
  for (const auto& [rows, seconds] : times) {
    fmt::print("{:4}", rows);
    for (const auto& [stage, cost] :
         {std::pair(Stage::Talker, costs.talker), std::pair(Stage::Predictor, costs.predictor),
          std::pair(Stage::Codec, costs.codec)}) {
      const double bandwidth = stage == Stage::Predictor ? limits.repeated_bytes_per_second : limits.bytes_per_second;
      const double limit =
          cost.least_seconds(1, rows, bandwidth, stage == Stage::Codec ? limits.bits16_multiply_adds_per_second : peak);
      fmt::print("{:11.3f}{:8.3f}{:5.0f}%", 1e3 * seconds.at(stage), 1e3 * limit, 100 * limit / seconds.at(stage));
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace quaver

int main(int argc, char** argv) try {
  using namespace quaver;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 || (words[1] != "cpu" && words[1] != "cuda") || (words[2] != "q8" && words[2] != "bf16")) {
    throw Error(ErrorCode::InvalidArgument, "usage: step_times MODEL cpu|cuda q8|bf16 STREAMS");
  }
  const ModelSource model{.name = words[0]};
  const SynthesizerOptions options{.model = model,
                                   .device = words[1] == "cuda" ? Device::Cuda : Device::Cpu,
                                   .precision = words[2] == "q8" ? Precision::Q8 : Precision::Bf16,
                                   .max_streams = std::stoi(words[3]),
                                   .calibrate = true};
  report(options);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
