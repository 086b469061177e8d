#pragma once

// Recordings to clone, and the folder where they are saved by name.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "quaver/options.h"

namespace quaver {

constexpr int reference_sample_rate = 24000;

// What one checkpoint's encoders make of a recording.
struct ReferenceEncoding {
  std::string encoders;             // a fingerprint of their weights
  std::vector<std::int32_t> codes;  // frames x codes_per_frame
  std::vector<float> speaker_vector;
};

struct Reference {
  std::vector<float> samples;  // mono, at reference_sample_rate
  std::string text;            // what it says; without that, only the speaker vector is used
  std::string language;
  std::vector<float> speaker_vector;         // in place of the samples; it suits one model size only
  std::vector<ReferenceEncoding> encodings;  // these only save time
};

}  // namespace quaver
