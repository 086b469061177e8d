#include "audio/trimmer.h"

#include <algorithm>

namespace quaver {
namespace {

constexpr int longest_silence_seconds = 2;
constexpr double fade_in_seconds = 0.002;

// A plosive's burst is followed by a short gap.
constexpr std::size_t longest_gap_hops = 2;
// This much sound above the loudest floor may be a quiet word, so it is kept whatever gap follows it.
constexpr int shortest_word_hops = 5;

// Where speech starts, in hops, given all that comes before its onset.
std::size_t first_sounding_hop(std::span<const float> lead_in, std::size_t hop_samples) {
  std::vector<double> decibels;
  for (std::size_t at = 0; at < lead_in.size(); at += hop_samples) {
    Level level;
    level.add(lead_in.subspan(at, hop_samples));
    decibels.push_back(level.decibels());
  }
  if (decibels.empty()) return 0;
  const double threshold = soft_sound_decibels(std::ranges::min(decibels));
  const auto is_clear = [](double level) { return level >= loudest_floor_decibels; };
  std::size_t first = decibels.size();
  if (std::ranges::count_if(decibels, is_clear) >= shortest_word_hops) {
    first = std::ranges::find_if(decibels, is_clear) - decibels.begin();
  }
  for (std::size_t hop = first; hop > 0 && first - hop <= longest_gap_hops; --hop) {
    if (decibels[hop - 1] >= threshold) first = hop - 1;
  }
  return first;
}

}  // namespace

SilenceTrimmer::SilenceTrimmer(int sample_rate, bool follows_audio)
    : sample_rate_(sample_rate), follows_audio_(follows_audio), detector_(sample_rate) {}

void SilenceTrimmer::write(std::span<const float> samples, std::vector<float>& out) {
  if (!started_) {
    const std::size_t room = static_cast<std::size_t>(longest_silence_seconds) * sample_rate_ - held_.size();
    const auto examined = samples.first(std::min(room, samples.size()));
    samples = samples.subspan(examined.size());
    held_.insert(held_.end(), examined.begin(), examined.end());
    detector_.write(examined);
    if (const auto onset = detector_.onset()) {
      const std::size_t hop = hop_samples(sample_rate_);
      trimmed_samples_ = hop * first_sounding_hop(std::span(held_).first(*onset), hop);
    } else if (examined.size() < room) {
      return;
    }
    flush(out);
  }
  out.insert(out.end(), samples.begin(), samples.end());
}

void SilenceTrimmer::flush(std::vector<float>& out) {
  if (held_.empty()) return;
  const auto kept = std::span(held_).subspan(trimmed_samples_);
  if (trimmed_samples_ > 0 || follows_audio_) {
    const std::size_t fade = std::min(kept.size(), static_cast<std::size_t>(fade_in_seconds * sample_rate_));
    for (std::size_t i = 0; i < fade; ++i) kept[i] *= static_cast<float>(i) / fade;
  }
  out.insert(out.end(), kept.begin(), kept.end());
  held_ = std::vector<float>();
  started_ = true;
}

}  // namespace quaver
