#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace quaver {

enum class Fault { None, Silence, Loop, EarlyEnd, Constant, Runaway, NotANumber };

// As in "utterance 3 ...".
std::string describe(Fault fault);

// Watches one utterance for the ways in which the model goes wrong. Its thresholds are far from anything that good
// speech does, since a false alarm is the worse fault.
class Guard {
 public:
  // `tokens` counts the text so far.
  Fault check_frame(std::int32_t first_code, std::span<const float> samples, int tokens);
  // Once the model has ended the utterance.
  [[nodiscard]] Fault check_end(int tokens) const;

  [[nodiscard]] bool has_sounded() const { return loudest_ > 0; }

 private:
  static constexpr int longest_period = 40;  // frames

  bool loops(std::int32_t code);

  int frames_ = 0;
  int silent_frames_ = 0;  // the last ones
  double loudest_ = 0;     // of the frames that were not silent
  std::array<std::int32_t, longest_period> recent_{};
  std::array<int, longest_period + 1> repeated_{};  // by period: the last frames that equal the one a period before
};

}  // namespace quaver
