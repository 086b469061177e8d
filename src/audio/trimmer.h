#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "audio/onset.h"
#include "audio/stage.h"

namespace quaver {

// Drops what comes before the audible onset, except for a soft consonant or a quiet word. An utterance with no onset in
// its first two seconds, or before a flush, is left whole: it may be quiet speech.
class SilenceTrimmer final : public ShaperStage {
 public:
  // What follows other audio is faded in even if nothing is dropped.
  SilenceTrimmer(int sample_rate, bool follows_audio);

  void write(std::span<const float> samples, std::vector<float>& out) override;
  void flush(std::vector<float>& out) override;

  [[nodiscard]] double trimmed_seconds() const { return static_cast<double>(trimmed_samples_) / sample_rate_; }

 private:
  int sample_rate_;
  bool follows_audio_;
  OnsetDetector detector_;
  std::vector<float> held_;
  std::size_t trimmed_samples_ = 0;
  bool started_ = false;
};

}  // namespace quaver
