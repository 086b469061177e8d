#include "audio/tail_trimmer.h"

#include <algorithm>

namespace quaver {
namespace {

// A breath lies further than this below the utterance's loudest 10 ms, and is never as loud as an onset.
constexpr double clear_range_decibels = 30;
// A word's soft last consonant, or the release of its plosive, comes this soon after its clear part.
constexpr int longest_ending_hops = 20;
// A breath swells once or twice. What rises and falls more often is whispered speech.
constexpr int fewest_syllables = 3;
constexpr double syllable_swing_decibels = 10;
constexpr double fade_out_seconds = 0.005;

}  // namespace

TailTrimmer::TailTrimmer(int sample_rate, double passing_seconds)
    : sample_rate_(sample_rate), passing_samples_(static_cast<std::size_t>(passing_seconds * sample_rate)) {}

void TailTrimmer::count_syllables(double decibels) {
  decibels = std::max(decibels, faintest_decibels);
  turning_level_ = in_syllable_ ? std::max(turning_level_, decibels) : std::min(turning_level_, decibels);
  if (std::abs(decibels - turning_level_) < syllable_swing_decibels) return;
  in_syllable_ = !in_syllable_;
  turning_level_ = decibels;
  if (in_syllable_) ++syllables_;
}

bool TailTrimmer::is_sound(double decibels) {
  loudest_ = std::max(loudest_, decibels);
  quietest_ = std::min(quietest_, decibels);
  if (decibels >= std::clamp(loudest_ - clear_range_decibels, faintest_decibels, active_decibels)) {
    faint_hops_ = syllables_ = 0;
    in_syllable_ = true;
    turning_level_ = decibels;
    return true;
  }
  count_syllables(decibels);
  const bool may_be_speech = ++faint_hops_ <= longest_ending_hops || syllables_ >= fewest_syllables;
  return may_be_speech && decibels >= soft_sound_decibels(quietest_);
}

void TailTrimmer::end_hop(std::vector<float>& out) {
  hop_ = {};
  if (!sounding_) return;
  heard_ = true;
  out.insert(out.end(), held_.begin(), held_.end());
  held_.clear();
  passed_samples_ = 0;
}

void TailTrimmer::write(std::span<const float> samples, std::vector<float>& out) {
  const int hop_size = hop_samples(sample_rate_);
  out.reserve(out.size() + samples.size());
  while (!samples.empty()) {
    const std::span<const float> part = hop_.fill(samples, hop_size);
    const std::size_t room = heard_ ? passing_samples_ - std::min(passed_samples_, passing_samples_) : part.size();
    const std::span<const float> passing = part.first(std::min(room, part.size()));
    out.insert(out.end(), passing.begin(), passing.end());
    held_.insert(held_.end(), passing.end(), part.end());
    passed_samples_ += passing.size();
    if (hop_.count() < hop_size) continue;
    sounding_ = is_sound(hop_.decibels());
    end_hop(out);
  }
}

void TailTrimmer::flush(std::vector<float>& out) {
  // A part of a hop is too short to judge, and goes with the hop before it.
  end_hop(out);
  const std::size_t fade = std::min(held_.size(), static_cast<std::size_t>(fade_out_seconds * sample_rate_));
  for (std::size_t i = 0; i < fade; ++i) out.push_back(held_[i] * static_cast<float>(fade - 1 - i) / fade);
  passed_samples_ += fade;
  held_.clear();
}

}  // namespace quaver
