#pragma once

// From recordings to what the model reads. These run in float32 on the CPU, and load nothing but the encoders. Samples
// are mono, at reference_sample_rate. With 0 threads they use every core.

#include <cstdint>
#include <span>
#include <vector>

#include "quaver/options.h"
#include "quaver/voice.h"

namespace quaver {

// A longer recording is refused: attention reaches back to its start, so its cost grows with the square.
constexpr int max_encoded_seconds = 300;

// Frames x codes_per_frame, as Synthesizer::decode takes them. Any kind of checkpoint will do.
std::vector<std::int32_t> encode_samples(const ModelSource& source, std::span<const float> samples, int threads = 0);

// Adds a Base checkpoint's encoding: the speaker vector, and the codes too if the reference has a text.
Reference encode_reference(ModelSource source, Reference reference, int threads = 0);

}  // namespace quaver
