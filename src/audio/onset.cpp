#include "audio/onset.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace quaver {
namespace {

constexpr double silent_power = 1e-20;

}  // namespace

void Level::add(std::span<const float> samples) {
  const auto add_one = [&](int lane, double sample) {
    sums_[lane] += sample;
    squares_[lane] += sample * sample;
  };
  std::size_t at = 0;
  for (; at < samples.size() && count_ % lanes != 0; ++at) add_one(count_++ % lanes, samples[at]);
  for (; at + lanes <= samples.size(); at += lanes, count_ += lanes) {
    for (int lane = 0; lane < lanes; ++lane) add_one(lane, samples[at + lane]);
  }
  for (; at < samples.size(); ++at) add_one(count_++ % lanes, samples[at]);
}

std::span<const float> Level::fill(std::span<const float>& samples, int size) {
  const std::span<const float> part = samples.first(std::min<std::size_t>(samples.size(), size - count_));
  samples = samples.subspan(part.size());
  add(part);
  return part;
}

Level Level::joined(const Level& other) const {
  Level both = other;
  for (int lane = 0; lane < lanes; ++lane) {
    both.sums_[lane] += sums_[lane];
    both.squares_[lane] += squares_[lane];
  }
  both.count_ += count_;
  return both;
}

double Level::decibels() const {
  const auto mean_of = [&](const auto& values) { return std::accumulate(values.begin(), values.end(), 0.0) / count_; };
  const double mean = mean_of(sums_);
  return 10 * std::log10(std::max(silent_power, mean_of(squares_) - mean * mean));
}

OnsetDetector::OnsetDetector(int sample_rate) : hop_samples_(hop_samples(sample_rate)) {}

void OnsetDetector::write(std::span<const float> samples) {
  while (!samples.empty() && !onset_) {
    hop_.fill(samples, hop_samples_);
    if (hop_.count() < hop_samples_) continue;
    ++hops_;
    const bool active = hops_ >= 2 && hop_.joined(last_hop_).decibels() >= active_decibels;
    if (active && last_window_active_) onset_ = (hops_ - 3) * hop_samples_;
    last_window_active_ = active;
    last_hop_ = std::exchange(hop_, {});
  }
}

}  // namespace quaver
