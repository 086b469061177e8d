#include "audio/leveller.h"

#include <algorithm>
#include <cmath>

namespace quaver {
namespace {

constexpr double speech_range_decibels = 25;  // below the loudest hop
constexpr double dead_band_decibels = 3;
constexpr double largest_gain_decibels = 6;
constexpr double step_decibels = 0.1;  // in a hop
constexpr int fewest_earlier_hops = 100;
// A stressed first word says little about a sentence, so a difference is half believed after this many hops.
constexpr double doubt_hops = 40;
constexpr float knee = 0.8F;

// Above the knee, what is left of the input's range is spread over what is left of the output's.
float amplified(float sample, float gain) {
  const float plain = sample * gain;
  if (gain <= 1 || std::abs(plain) <= knee) return plain;
  const float start = knee / gain;
  return std::copysign(knee + (std::min(std::abs(sample), 1.0F) - start) * (1 - knee) / (1 - start), sample);
}

}  // namespace

void Loudness::add(double decibels) {
  power += std::pow(10, decibels / 10);
  ++hops;
}

double Loudness::decibels() const { return 10 * std::log10(power / hops); }

Leveller::Leveller(int sample_rate, Loudness& voice)
    : hop_samples_(hop_samples(sample_rate)), voice_(&voice), earlier_(voice) {}

double Leveller::wanted_decibels() const {
  if (earlier_.hops < fewest_earlier_hops) return 0;
  const double shortfall = (earlier_.decibels() - own_.decibels()) * own_.hops / (own_.hops + doubt_hops);
  return std::copysign(std::clamp(std::abs(shortfall) - dead_band_decibels, 0.0, largest_gain_decibels), shortfall);
}

void Leveller::end_hop() {
  const double decibels = hop_.decibels();
  hop_ = {};
  last_gain_ = gain_;
  loudest_ = std::max(loudest_, decibels);
  if (decibels < std::max(loudest_ - speech_range_decibels, loudest_floor_decibels)) return;
  own_.add(decibels);
  voice_->add(decibels + gain_decibels_);
  gain_decibels_ = std::clamp(wanted_decibels(), gain_decibels_ - step_decibels, gain_decibels_ + step_decibels);
  gain_ = gain_decibels_ == 0 ? 1 : static_cast<float>(std::pow(10, gain_decibels_ / 20));
}

void Leveller::write(std::span<const float> samples, std::vector<float>& out) {
  const auto first = out.insert(out.end(), samples.begin(), samples.end());
  for (std::span<float> given(first, out.end()); !samples.empty();) {
    const int before = hop_.count();
    const std::size_t count = hop_.fill(samples, hop_samples_).size();
    for (std::size_t i = 0; i < count && (gain_ != 1 || last_gain_ != 1); ++i) {
      const float glide = static_cast<float>(before + i + 1) / static_cast<float>(hop_samples_);
      given[i] = amplified(given[i], last_gain_ + (gain_ - last_gain_) * glide);
    }
    given = given.subspan(count);
    if (hop_.count() == hop_samples_) end_hop();
  }
}

}  // namespace quaver
