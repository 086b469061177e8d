#pragma once

// The batch table: everything that varies from one run of a program to the next.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "program/operations.h"
#include "quaver/stream.h"

namespace quaver {

using ModuleId = Id<struct Module>;
using Dumps = std::map<std::string, Dump>;

// Values in Step::codes that are not codes.
constexpr std::int32_t no_code = -1;
constexpr std::int32_t slot_code = -2;   // whichever the slot drew last
constexpr std::int32_t given_code = -3;  // its embedding is Span::given

struct Sampling {
  bool sample = false;
  float temperature = 1;
  int top_k = 0;
  float top_p = 1;
  float repetition_penalty = 1;
  bool may_end = true;
  std::uint64_t seed = 0;
};

enum class SlotStatus {
  Running,
  Ended,   // it drew the end id
  Failed,  // its logits were not finite
};

// Consecutive rows of one slot. A span whose slot is no longer running changes nothing.
struct Span {
  int slot = 0;
  bool starts = false;  // clears the slot first
  int position = 0;     // of the first row
  int rows = 1;
  std::span<const int> pages;  // enough for its last position

  bool draws = true;  // false for all but the last piece of a prompt
  int frame = 0;
  Sampling sampling;
  std::span<const std::int32_t> forced;  // a frame's codes to take in place of drawing, or none
  Dumps* dumps = nullptr;                // its keys name the buffers to append

  std::span<const float> given;
  // These copy a slot's states and rings, and are for modules that draw no codes.
  int restore_from = -1;  // first, in place of `starts`
  int save_to = -1;       // afterwards

  SlotStatus status = SlotStatus::Running;  // on completion
};

struct PageCopy {
  int from = 0;
  int to = 0;
};

// Steps of one lane complete in the order of their submission.
enum class Lane { Urgent, Background };

struct Step {
  ModuleId module;
  ProgramId program;
  Lane lane = Lane::Urgent;
  std::vector<Span> spans;
  std::vector<std::int32_t> text_ids;  // one per row, if the program reads them
  std::vector<std::int32_t> codes;     // rows x codes_per_frame
  std::span<const float> input;        // the rows of the program's input, if it has one
  std::vector<PageCopy> page_copies;   // made before anything else

  // On completion:
  std::vector<std::int32_t> drawn;  // spans x codes_per_frame
  std::vector<float> values;        // the program's result
  double seconds = 0;

  [[nodiscard]] int rows() const {
    int total = 0;
    for (const Span& span : spans) total += span.rows;
    return total;
  }
};

}  // namespace quaver
