#pragma once

#include <functional>

#include "quaver/synthesizer.h"

namespace quaver {

// As Synthesizer::decode. Destroying it cancels its streams.
using CodeDecoder = std::function<Stream(std::span<const std::int32_t> codes, const std::vector<std::string>& dump)>;

// Loads only the codec, except on a GPU, whose self-check needs the talker.
CodeDecoder load_decoder(const SynthesizerOptions& options);

}  // namespace quaver
