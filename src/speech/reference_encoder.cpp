#include "speech/reference_encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>

#include "core/fail.h"
#include "model/codec_encoder.h"
#include "model/speaker_encoder.h"
#include "quaver/encoder.h"
#include "speech/device.h"

namespace quaver {
namespace {

// Passes on the first call after so much work.
Pause thinned(const Pause& pause) {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds least_work(10);
  return [pause, resumed = std::make_shared<Clock::time_point>()] {
    if (!pause || Clock::now() - *resumed < least_work) return;
    pause();
    *resumed = Clock::now();
  };
}

// After a reference that stops abruptly, the model opens with the rest of its last sound.
std::vector<float> with_closing_silence(std::span<const float> samples) {
  constexpr std::ptrdiff_t wanted = reference_sample_rate / 2;
  constexpr std::ptrdiff_t fade = reference_sample_rate / 200;
  constexpr float quiet_share = 0.02F;
  std::vector<float> closed(samples.begin(), samples.end());
  float peak = 0;
  for (const float sample : closed) peak = std::max(peak, std::abs(sample));
  const auto quiet = std::find_if(closed.rbegin(), closed.rend(),
                                  [&](float sample) { return std::abs(sample) > quiet_share * peak; }) -
                     closed.rbegin();
  if (quiet >= wanted) return closed;
  for (std::ptrdiff_t i = 0; i < std::min(fade, std::ssize(closed)); ++i)
    closed.rbegin()[i] *= static_cast<float>(i) / fade;
  closed.resize(closed.size() + wanted - quiet);
  return closed;
}

// Some converters leave the encoders out.
TensorSet with_encoder(TensorSet weights, const char* prefix, const char* name) {
  if (!weights.holds(prefix)) {
    fail(ErrorCode::BadModel, weights.path(), " does not hold the ", name,
         ", so it cannot clone a voice; use the official checkpoint, or what quaver convert makes of it");
  }
  return weights;
}

}  // namespace

class ReferenceEncoder::Impl {
 public:
  Impl(Checkpoint checkpoint, int threads) : checkpoint_(std::move(checkpoint)), threads_(threads) {}

  const std::string& fingerprint() {
    const std::scoped_lock lock(describing_);
    if (!fingerprint_.empty()) return fingerprint_;
    if (checkpoint_.config.type != "base") {
      fail(ErrorCode::InvalidArgument, "cloning a voice needs a Base model, but ", checkpoint_.folder, " is ",
           checkpoint_.config.type);
    }
    speaker_ = std::make_unique<SpeakerEncoder>(
        checkpoint_.config, with_encoder(checkpoint_.model_weights(), "speaker_encoder.", "speaker encoder"));
    return fingerprint_ = fmt::format("{:016x}", speaker_->network().fingerprint(codec().network().fingerprint(0)));
  }

  ReferenceEncoding encode(std::span<const float> samples, bool with_vector, bool with_codes, bool raw,
                           const Pause& pause) {
    if (samples.size() > std::size_t{max_encoded_seconds} * reference_sample_rate)
      fail(ErrorCode::InvalidArgument, "the recording is longer than ", max_encoded_seconds, " s");
    if (!std::ranges::all_of(samples, [](float sample) { return std::isfinite(sample); }))
      fail(ErrorCode::InvalidArgument, "the recording has samples that are not finite");
    const std::scoped_lock lock(encoding_);
    if (!backend_) backend_ = make_backend({.device = Device::Cpu, .threads = threads_});
    ReferenceEncoding encoding;
    if (with_vector) {
      encoding.encoders = fingerprint();
      encoding.speaker_vector = speaker_->encode(samples, *backend_, pause);
    }
    if (with_codes) encoding.codes = codec().encode(raw ? samples : with_closing_silence(samples), *backend_, pause);
    return encoding;
  }

 private:
  CodecEncoder& codec() {
    const std::scoped_lock lock(describing_);
    if (!codec_)
      codec_ = std::make_unique<CodecEncoder>(checkpoint_.codec,
                                              with_encoder(checkpoint_.codec_weights(), "encoder.", "codec's encoder"));
    return *codec_;
  }

  const Checkpoint checkpoint_;
  const int threads_;

  std::recursive_mutex describing_;  // apart, so that a fingerprint never waits for a recording
  std::unique_ptr<CodecEncoder> codec_;
  std::unique_ptr<SpeakerEncoder> speaker_;
  std::string fingerprint_;

  std::mutex encoding_;
  std::unique_ptr<Backend> backend_;
};

ReferenceEncoder::ReferenceEncoder(const Checkpoint& checkpoint, int threads)
    : impl_(std::make_unique<Impl>(checkpoint, threads)) {}

ReferenceEncoder::~ReferenceEncoder() = default;

const std::string& ReferenceEncoder::fingerprint() const { return impl_->fingerprint(); }

ReferenceEncoding ReferenceEncoder::encode(std::span<const float> samples, bool with_codes, const Pause& pause,
                                           bool raw) {
  return impl_->encode(samples, true, with_codes, raw, thinned(pause));
}

std::vector<std::int32_t> ReferenceEncoder::codes(std::span<const float> samples) {
  return impl_->encode(samples, false, true, /*raw=*/true, [] {}).codes;
}

std::vector<std::int32_t> encode_samples(const ModelSource& source, std::span<const float> samples, int threads) {
  return ReferenceEncoder(Checkpoint(source, ModelFiles::All), threads).codes(samples);
}

Reference with_encoding(Reference reference, ReferenceEncoding encoding) {
  std::erase_if(reference.encodings, [&](const ReferenceEncoding& old) { return old.encoders == encoding.encoders; });
  reference.encodings.push_back(std::move(encoding));
  return reference;
}

Reference encode_reference(ModelSource source, Reference reference, int threads) {
  source.kind = ModelKind::Base;
  ReferenceEncoder encoder(Checkpoint(source, ModelFiles::All), threads);
  ReferenceEncoding encoding = encoder.encode(reference.samples, !reference.text.empty(), {});
  return with_encoding(std::move(reference), std::move(encoding));
}

}  // namespace quaver
