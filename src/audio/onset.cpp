#include "audio/onset.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace quaver {
namespace {

constexpr double silent_power = 1e-20;

}  // namespace

Level Level::joined(const Level& other) const {
  Level both = other;
  both.sum_ += sum_;
  both.squares_ += squares_;
  both.count_ += count_;
  return both;
}

double Level::decibels() const {
  const double mean = sum_ / count_;
  return 10 * std::log10(std::max(silent_power, squares_ / count_ - mean * mean));
}

OnsetDetector::OnsetDetector(int sample_rate) : hop_samples_(hop_samples(sample_rate)) {}

void OnsetDetector::write(std::span<const float> samples) {
  for (const float sample : samples) {
    if (onset_) return;
    hop_.add(sample);
    if (hop_.count() < hop_samples_) continue;
    ++hops_;
    const bool active = hops_ >= 2 && hop_.joined(last_hop_).decibels() >= active_decibels;
    if (active && last_window_active_) onset_ = (hops_ - 3) * hop_samples_;
    last_window_active_ = active;
    last_hop_ = std::exchange(hop_, {});
  }
}

}  // namespace quaver
