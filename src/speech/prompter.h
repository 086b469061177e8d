#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/channel.h"
#include "speech/roster.h"

namespace quaver {

// The ids of an utterance's text. The model must be loaded.
std::vector<std::int32_t> text_ids(const Model& model, std::string_view text);

// Throws InvalidArgument unless these are whole frames of the codec's codes.
void check_codes(const CodecConfig& codec, std::span<const std::int32_t> codes);

// What one utterance's prompt is made of.
struct Cue {
  const Model& model;  // loaded
  const Speaker* speaker = nullptr;
  std::shared_ptr<const Cloning> cloning;
  std::string language;  // left to the model if it has none of this name
  std::string_view instruct;
  std::string_view text;
  Layout layout = Layout::Whole;
  bool complete = true;
};

// The segment for a cue, but for its seed. `positions` is the most that its prompt and frames may take.
Segment make_segment(const Cue& cue, const Request& request, int positions);

// The most frames of an utterance with so many tokens, or of one whose text is not complete.
int frame_cap(const Request& request, const ModelConfig& config, std::optional<int> tokens);

}  // namespace quaver
