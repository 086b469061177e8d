#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/config.h"
#include "program/step.h"
#include "quaver/options.h"

namespace quaver {

// A recording as one model takes it. Caches know it by its address.
struct Cloning {
  std::vector<float> speaker_vector;  // none if the voice comes from an instruction
  // Both or neither: what the utterance goes on from.
  std::vector<std::int32_t> text;
  std::vector<std::int32_t> codes;  // frames x codes_per_frame
};

// The talker's input at one position: the sum of a text track and a codec track.
struct PromptRow {
  std::int32_t text = 0;
  std::int32_t codec = no_code;  // given_code for the speaker vector
  int frame = -1;                // of the cloning's codes, in place of `codec`
  auto operator<=>(const PromptRow&) const = default;
};

struct PromptHeader {
  std::vector<std::int32_t> instruct;  // the whole user turn, or nothing
  std::vector<std::int32_t> role;      // the start of the assistant's turn
  std::optional<std::int32_t> language;
  std::optional<std::int32_t> speaker;
  std::shared_ptr<const Cloning> cloning;
};

struct Prompt {
  std::vector<PromptRow> rows;
  int header_rows = 0;              // these do not depend on the text
  std::vector<std::int32_t> queue;  // text ids, one for each frame that is fed back; then padding
  std::shared_ptr<const Cloning> cloning;
};

// `text` has at least one id. In the streaming layout it may be only the start of the text, unless there are codes to
// go on from: whoever has the rest adds it to the queue, and then the end id.
Prompt make_prompt(const ModelConfig& config, const PromptHeader& header, std::span<const std::int32_t> text,
                   Layout layout, bool complete = true);

}  // namespace quaver
