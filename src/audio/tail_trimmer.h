#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "audio/onset.h"
#include "audio/stage.h"

namespace quaver {

// Drops the silence or breath that ends an utterance. The start of any silence passes at once. The rest is held, and
// given whole if sound resumes.
class TailTrimmer final : public ShaperStage {
 public:
  TailTrimmer(int sample_rate, double passing_seconds);

  void write(std::span<const float> samples, std::vector<float>& out) override;
  void flush(std::vector<float>& out) override;

  [[nodiscard]] double held_seconds() const { return static_cast<double>(held_.size()) / sample_rate_; }
  // The silence that has been given since the last sound.
  [[nodiscard]] double passed_seconds() const { return static_cast<double>(passed_samples_) / sample_rate_; }

 private:
  bool is_sound(double decibels);
  void count_syllables(double decibels);
  void end_hop(std::vector<float>& out);

  int sample_rate_;
  std::size_t passing_samples_;
  std::size_t passed_samples_ = 0;
  std::vector<float> held_;
  Level hop_;
  bool heard_ = false;
  bool sounding_ = false;
  double loudest_ = -200;
  double quietest_ = 0;

  // Since the last clear sound:
  int faint_hops_ = 0;
  int syllables_ = 0;
  bool in_syllable_ = true;
  double turning_level_ = 0;  // the top of this syllable, or the bottom of this gap
};

}  // namespace quaver
