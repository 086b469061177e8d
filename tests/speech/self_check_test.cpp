#include "engine/self_check.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "model/codec.h"
#include "model/voice_model.h"
#include "simulation/backends.h"
#include "speech/checkpoint.h"
#include "speech/device.h"
#include "speech/rig.h"
#include "support/testing.h"

namespace quaver {
namespace {

using Fault = std::function<void(Step&)>;

class FaultyBackend : public simulation::WrappedBackend {
 public:
  explicit FaultyBackend(Fault fault) : WrappedBackend(make_backend({.threads = 1})), fault_(std::move(fault)) {}
  Step& wait() override {
    Step& step = WrappedBackend::wait();
    fault_(step);
    return step;
  }

 private:
  Fault fault_;
};

CheckedModel load(Backend& backend, const Checkpoint& checkpoint, Precision precision) {
  const TensorSet voice = checkpoint.model_weights();
  const TensorSet codec = checkpoint.codec_weights();
  return {&backend, backend.load(describe_voice_model(checkpoint.config, voice, precision, self_check_rows, 1)),
          backend.load(describe_codec(checkpoint.codec, codec, precision, 2))};
}

// In 8 bits against float32, at the widest tolerance.
Differences check_with(Fault fault) {
  const Checkpoint checkpoint(endless_model(), ModelFiles::All);
  FaultyBackend tested(std::move(fault));
  const auto reference = make_backend({.threads = 1});
  return self_check(checkpoint.config, Precision::Q8, load(tested, checkpoint, Precision::Q8),
                    load(*reference, checkpoint, Precision::F32));
}

Fault spoil_dump(const std::string& name, float value) {
  return [=](Step& step) {
    Dumps* dumps = step.spans.front().dumps;
    if (dumps != nullptr && !dumps->at(name).values.empty()) dumps->at(name).values[1] = value;
  };
}

TEST(SelfCheck, RoundingPasses) {
  const Differences differences = check_with([](Step&) {});
  EXPECT_GT(std::min({differences.talker, differences.predictor, differences.codec}), 0);
  EXPECT_EQ(differences.greedy, 0);
}

TEST(SelfCheck, EachKindOfFaultFails) {
  const auto draw = [](std::int32_t offset) {
    return [=](Step& step) {
      if (step.program == predictor_program && step.spans.front().dumps == nullptr) step.drawn.back() ^= offset;
    };
  };
  const auto silence_background = [](Step& step) {
    if (step.lane == Lane::Background) std::ranges::fill(step.values, 0);
  };
  const Fault faults[] = {spoil_dump("talker.codec_head", NAN),
                          spoil_dump("talker.code_predictor.lm_head.14", -1e4),
                          draw(1),
                          draw(1 << 20),
                          silence_background,
                          [](Step& step) { step.values.clear(); }};
  for (const Fault& fault : faults) {
    EXPECT_THAT([&] { check_with(fault); }, testing::ThrowsMessage<Error>(testing::HasSubstr("failed its self-check")))
        << &fault - faults;
  }
}

TEST(Defaults, FollowTheDeviceUnlessTheyAreSet) {
  const auto summary = [](const SynthesizerOptions& options, Device device) {
    const SynthesizerOptions settled = settle_options(options, device);
    return std::tuple(settled.precision.value(), settled.max_streams.value());
  };
  EXPECT_EQ(summary({}, Device::Cpu), std::tuple(Precision::Q8, 32));
  EXPECT_EQ(summary({}, Device::Cuda), std::tuple(Precision::Bf16, 64));
  EXPECT_EQ(summary({.precision = Precision::Q8, .max_streams = 32}, Device::Cuda), summary({}, Device::Cpu));
  EXPECT_THAT([&] { summary({.precision = Precision::Q4}, Device::Cuda); }, fails_with(ErrorCode::Device, "no 4-bit"));
  EXPECT_EQ(default_model(Device::Cpu), "0.6b");
  EXPECT_EQ(default_model(Device::Cuda), "1.7b");
  EXPECT_EQ(default_model(Device::Cuda, ModelKind::Base), "1.7b-base");
}

}  // namespace
}  // namespace quaver
