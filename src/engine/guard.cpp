#include "engine/guard.h"

#include <algorithm>
#include <cmath>

namespace quaver {
namespace {

// A frame is silent below -60 dB, or below -50 dB if that is also 34 dB under the utterance's loudest.
constexpr double silence_floor = 1e-3;
constexpr double silence_ceiling = 3e-3;
constexpr double silence_share = 0.02;
constexpr int endless_frames = 50;  // 4 s
constexpr int loop_repeats = 4;
// Speech takes two to five frames for a token.
constexpr double least_frames_per_token = 0.5;
constexpr int explained_frames_per_token = 2;
constexpr double stuck_level = 0.25;

}  // namespace

std::string describe(Fault fault) {
  constexpr const char* descriptions[] = {"is sound",
                                          "fell silent",
                                          "was caught in a loop",
                                          "ended far too early for its text",
                                          "stuck at one sample value",
                                          "ran far past the length of its text",
                                          "produced a value that is not a number"};
  return descriptions[static_cast<int>(fault)];
}

bool Guard::loops(std::int32_t code) {
  bool found = false;
  for (int period = 1; period <= std::min(frames_, longest_period); ++period) {
    int& repeated = repeated_[period];
    repeated = recent_[(frames_ - period) % longest_period] == code ? repeated + 1 : 0;
    found |= repeated >= std::max(endless_frames, loop_repeats * period);
  }
  recent_[frames_ % longest_period] = code;
  return found;
}

Fault Guard::check_frame(std::int32_t first_code, std::span<const float> samples, int tokens) {
  // Every fifth sample is plenty for a level, and this runs on the engine's thread.
  constexpr std::size_t stride = 5;
  double sum = 0;
  double squares = 0;
  double count = 0;
  for (std::size_t i = 0; i < samples.size(); i += stride, ++count) {
    sum += samples[i];
    squares += double{samples[i]} * samples[i];
  }
  const double mean = sum / count;
  const double level = std::sqrt(std::max(squares / count - mean * mean, 0.0));
  const bool silent = level < std::clamp(silence_share * loudest_, silence_floor, silence_ceiling);
  if (!silent) loudest_ = std::max(loudest_, level);
  silent_frames_ = silent ? silent_frames_ + 1 : 0;
  const bool looping = loops(first_code);
  ++frames_;

  if (silent && std::abs(mean) > stuck_level) return Fault::Constant;
  if (silent_frames_ >= endless_frames) return Fault::Silence;
  // A text may repeat itself.
  return looping && frames_ > explained_frames_per_token * tokens ? Fault::Loop : Fault::None;
}

Fault Guard::check_end(int tokens) const {
  if (frames_ < least_frames_per_token * tokens) return Fault::EarlyEnd;
  return has_sounded() ? Fault::None : Fault::Silence;
}

}  // namespace quaver
