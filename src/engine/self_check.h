#pragma once

#include <string>

#include "engine/teacher.h"
#include "quaver/options.h"

namespace quaver {

// The talker must be described for this many rows, and the codec for 2.
constexpr int self_check_rows = 20;

// The RMS of each difference over the RMS of the reference's values, for the frame where that is largest. It is
// infinite if a value is missing or not a number.
struct Differences {
  double talker = 0;     // logits
  double predictor = 0;  // logits
  double codec = 0;      // samples
  // A step with dumps may take another path than one without. This is how far a code that was drawn greedily without
  // them falls short of the highest logit with them, over the logits' RMS.
  double greedy = 0;

  [[nodiscard]] std::string text() const;
};

// Teacher-forces a prompt and two frames, and decodes three frames in two chunks, one in each lane.
Differences compare_backends(const ModelConfig& config, const CheckedModel& tested, const CheckedModel& reference);

// Well above what rounding explains. A wrong kernel gives differences near 1.
double self_check_tolerance(Precision precision);

// Throws Device if a difference exceeds the tolerance.
Differences self_check(const ModelConfig& config, Precision precision, const CheckedModel& tested,
                       const CheckedModel& reference);

}  // namespace quaver
