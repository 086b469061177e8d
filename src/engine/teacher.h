#pragma once

// Runs a model's programs by hand, without an engine, so that two back ends can be given the same codes.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/prompt.h"
#include "program/backend.h"

namespace quaver {

// The talker's slot 0 and its first pages are overwritten, and so is one slot of the codec.
struct CheckedModel {
  Backend* backend = nullptr;
  ModuleId module;
  ModuleId codec;
  int codec_slot = 0;
};

struct Recital {
  Prompt prompt;  // in the whole-text layout; the talker must be described for all of its rows
  int frames = 0;
  Sampling talker;
  Sampling predictor;
};

// The codes that the model draws. They stop short if it ends the utterance.
std::vector<std::int32_t> draw_codes(const ModelConfig& config, const CheckedModel& model, const Recital& recital);

// The logits of audio codes, when the model is made to take certain codes.
class ForcedLogits {
 public:
  ForcedLogits(const ModelConfig& config, const CheckedModel& model, Recital recital,
               std::span<const std::int32_t> codes);
  // Empty if the back end did not give them.
  [[nodiscard]] std::span<const float> at(int frame, int code) const;

 private:
  int frames_;
  int codebook_size_;
  Dumps dumps_;
};

// In chunks that double from one frame, and take the two lanes in turn.
std::vector<float> decode_codes(const ModelConfig& config, const CheckedModel& model,
                                std::span<const std::int32_t> codes);

}  // namespace quaver
