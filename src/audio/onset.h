#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace quaver {

constexpr double active_decibels = -45;
// Below the first a sound cannot be heard, and above the second it may be speech even if nothing is quieter.
constexpr double faintest_decibels = -66;
constexpr double loudest_floor_decibels = -52;

// Levels are taken over hops of 10 ms.
constexpr int hop_samples(int sample_rate) { return std::max(1, sample_rate / 100); }

// The level from which a hop may be a soft consonant, given that of the quietest hop.
constexpr double soft_sound_decibels(double floor_decibels) {
  return std::clamp(floor_decibels + 10, faintest_decibels, loudest_floor_decibels);
}

// The mean square of a run of samples about their mean, so that a constant offset counts as silence.
class Level {
 public:
  void add(std::span<const float> samples);
  // Moves samples from the front of `samples` to this, until it has `size`. Returns those.
  std::span<const float> fill(std::span<const float>& samples, int size);
  [[nodiscard]] Level joined(const Level& other) const;
  [[nodiscard]] int count() const { return count_; }
  // Relative to full scale.
  [[nodiscard]] double decibels() const;

 private:
  // A sample's place in the count chooses its lane, so the sums do not depend on how the samples are cut.
  static constexpr int lanes = 8;
  std::array<double, lanes> sums_{};
  std::array<double, lanes> squares_{};
  int count_ = 0;
};

// Finds where a stream becomes audible, as Nari's benchmark defines it. Windows of 20 ms start every 10 ms. One is
// active at -45 dBFS or more, and the onset is the start of the first of two active windows in a row.
class OnsetDetector {
 public:
  explicit OnsetDetector(int sample_rate);

  // Takes the next samples, cut anywhere. Once the onset is found it does nothing.
  void write(std::span<const float> samples);

  // The number of samples before the onset. It is known 30 ms after it.
  [[nodiscard]] std::optional<std::int64_t> onset() const { return onset_; }

 private:
  int hop_samples_;
  std::int64_t hops_ = 0;
  Level last_hop_;
  Level hop_;
  bool last_window_active_ = false;
  std::optional<std::int64_t> onset_;
};

}  // namespace quaver
