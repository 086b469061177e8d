#pragma once

// How far a precision and a device are from float32 on the CPU.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/options.h"
#include "quaver/profile.h"

namespace quaver {

struct CheckOptions {
  SynthesizerOptions synthesizer;  // what is checked
  std::string text;
  int max_frames = 64;
  std::uint64_t seed = 0;
  std::function<void(std::string_view)> on_stage;  // for showing progress
};

// Over the frames, with both models given the same earlier codes.
struct CodebookAgreement {
  double kl_nats = 0;  // the mean divergence of the checked distribution from float32's
  double top1 = 0;     // the share of frames in which both find the same code likeliest
};

struct CheckReport {
  DeviceInfo device;
  int frames = 0;
  std::vector<CodebookAgreement> codebooks;  // the talker's, then the code predictor's
  double codec_snr_db = 0;                   // infinite if the samples are equal
};

// Float32 speaks the text, and the checked model is made to follow it. Throws Numerics if either gives a value that is
// not a number.
CheckReport check_precision(const CheckOptions& options);

}  // namespace quaver
