#include "audio/shaper.h"

#ifndef QUAVER_WITHOUT_SONIC
#include <sonic.h>
#endif

#include <algorithm>
#include <cmath>
#include <map>
#include <new>
#include <optional>

#include "audio/leveller.h"
#include "audio/resampler.h"
#include "audio/stage.h"
#include "audio/tail_trimmer.h"
#include "audio/trimmer.h"
#include "core/fail.h"

namespace quaver {
namespace {

constexpr double ramp_seconds = 0.003;

#ifndef QUAVER_WITHOUT_SONIC
// Changes speed and keeps pitch, by dropping or repeating whole pitch periods.
class Stretcher final : public ShaperStage {
 public:
  Stretcher(int sample_rate, float speed) : stream_(sonicCreateStream(sample_rate, 1), sonicDestroyStream) {
    check(stream_ != nullptr);
    sonicSetSpeed(stream_.get(), speed);
  }

  void write(std::span<const float> samples, std::vector<float>& out) override {
    // sonic works in 16 bits, and wraps around outside this range.
    std::vector<float> bounded(samples.size());
    std::ranges::transform(samples, bounded.begin(), [](float sample) { return std::clamp(sample, -1.0F, 1.0F); });
    check(sonicWriteFloatToStream(stream_.get(), bounded.data(), static_cast<int>(bounded.size())) != 0);
    read(out);
  }

  void flush(std::vector<float>& out) override {
    check(sonicFlushStream(stream_.get()) != 0);
    read(out);
  }

 private:
  static void check(bool allocated) {
    if (!allocated) throw std::bad_alloc();
  }

  void read(std::vector<float>& out) {
    const int count = sonicSamplesAvailable(stream_.get());
    out.resize(out.size() + count);
    sonicReadFloatFromStream(stream_.get(), std::span(out).last(count).data(), count);
  }

  std::unique_ptr<sonicStreamStruct, void (*)(sonicStream)> stream_;
};
#endif

}  // namespace

class Shaper::Stages {
 public:
  explicit Stages(const ShaperOptions& options) : options_(options) {
    if (!(options.speed >= 0.25F && options.speed <= 4)) {
      fail(ErrorCode::InvalidArgument, "speed must be from 0.25 to 4, not ", options.speed);
    }
    if (options_.output_rate == 0) options_.output_rate = options.input_rate;
    make_chain(0);
  }

  void begin(const Join& join, std::vector<float>& out) {
    run({}, true, out);
    if (join.exact || options_.trim_silence) pause(join, out);
    make_chain(join.voice);
  }

  void run(std::span<const float> samples, bool flush, std::vector<float>& out) {
    std::vector<float> passed;
    for (const auto& stage : chain_) {
      std::vector<float> made;
      stage->write(samples, made);
      if (flush) stage->flush(made);
      passed = std::move(made);
      samples = passed;
    }
    if (samples.empty()) return;
    out.insert(out.end(), samples.begin(), samples.end());
    last_sample_ = samples.back();
    silence_seconds_ = tail_ != nullptr ? tail_->passed_seconds() / options_.speed : 0;
    exact_seconds_ = 0;
  }

  [[nodiscard]] double trimmed_seconds() const { return head_ != nullptr ? head_->trimmed_seconds() : 0; }
  [[nodiscard]] double held_seconds() const { return tail_ != nullptr ? tail_->held_seconds() / options_.speed : 0; }

 private:
  template <class Stage, class... Arguments>
  const Stage* add(Arguments&&... arguments) {
    auto stage = std::make_unique<Stage>(options_.input_rate, std::forward<Arguments>(arguments)...);
    const Stage* added = stage.get();
    chain_.push_back(std::move(stage));
    return added;
  }

  void make_chain(int voice) {
    chain_.clear();
    if (options_.trim_silence) {
      head_ = add<SilenceTrimmer>(last_sample_.has_value());
      tail_ = add<TailTrimmer>(options_.passing_silence_seconds);
      add<Leveller>(voices_[voice]);
    }
#ifdef QUAVER_WITHOUT_SONIC
    if (options_.speed != 1) fail(ErrorCode::InvalidArgument, "speed must be 1, as this build has no libsonic");
#else
    if (options_.speed != 1) add<Stretcher>(options_.speed);
#endif
    if (options_.output_rate != options_.input_rate) add<Resampler>(options_.output_rate);
  }

  void pause(const Join& join, std::vector<float>& out) {
    if (join.exact) exact_seconds_ += join.pause_seconds;
    const double wanted = join.exact ? exact_seconds_ : join.pause_seconds / options_.speed;
    // An utterance that stopped in mid-wave is led down to zero.
    const float last = options_.trim_silence ? last_sample_.value_or(0) : 0;
    const auto ramp = last != 0 ? std::lround(ramp_seconds * options_.output_rate) : 0;
    const auto count = std::max(ramp, std::lround((wanted - silence_seconds_) * options_.output_rate));
    for (auto left = ramp - 1; left >= 0; --left) out.push_back(last * static_cast<float>(left) / ramp);
    out.resize(out.size() + count - ramp);
    silence_seconds_ += static_cast<double>(count) / options_.output_rate;
    if (count > 0) last_sample_ = 0;
  }

  ShaperOptions options_;
  std::map<int, Loudness> voices_;
  std::vector<std::unique_ptr<ShaperStage>> chain_;  // of this utterance
  const SilenceTrimmer* head_ = nullptr;
  const TailTrimmer* tail_ = nullptr;
  std::optional<float> last_sample_;
  double silence_seconds_ = 0;  // given since the last sound
  double exact_seconds_ = 0;    // asked for since then
};

Shaper::Shaper(const ShaperOptions& options) : stages_(std::make_unique<Stages>(options)) {}
Shaper::~Shaper() = default;

void Shaper::begin(const Join& join, std::vector<float>& out) { stages_->begin(join, out); }
void Shaper::write(std::span<const float> samples, std::vector<float>& out) { stages_->run(samples, false, out); }
void Shaper::flush(std::vector<float>& out) { stages_->run({}, true, out); }
double Shaper::trimmed_seconds() const { return stages_->trimmed_seconds(); }
double Shaper::held_seconds() const { return stages_->held_seconds(); }

}  // namespace quaver
