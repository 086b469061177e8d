#pragma once

#include <cstdint>
#include <span>

#include "engine/capacity.h"
#include "model/codec.h"
#include "model/prompt.h"
#include "model/voice_model.h"
#include "program/step.h"

namespace quaver {

// A model that the back end has loaded.
struct EngineModel {
  ModuleId module;
  ModuleId codec;
  int codes_per_frame = 0;
  int samples_per_frame = 0;
  double seconds_per_frame = 0;
  std::int32_t text_pad = 0;
  int max_positions = 0;  // no segment's prompt and frames exceed it
  int vocoder_reach = 0;
};

// Points a step at a stage's program.
inline void aim_step(Step& step, const EngineModel& model, Stage stage) {
  constexpr ProgramId programs[] = {talker_program, predictor_program, codec_program};
  step.module = stage == Stage::Codec ? model.codec : model.module;
  step.program = programs[static_cast<int>(stage)];
}

// The same, and empties it, keeping its memory.
inline void begin_step(Step& step, const EngineModel& model, Stage stage) {
  aim_step(step, model, stage);
  step.spans.clear();
  step.text_ids.clear();
  step.codes.clear();
  step.page_copies.clear();
}

inline void add_frames(Step& step, std::span<const std::int32_t> codes, std::size_t first, std::size_t frames,
                       int codes_per_frame) {
  codes = codes.subspan(first * codes_per_frame, frames * codes_per_frame);
  step.codes.insert(step.codes.end(), codes.begin(), codes.end());
}

// For the step's last span.
inline void add_prompt_rows(Step& step, const Prompt& prompt, int first, int rows, int codes_per_frame) {
  for (const PromptRow& row : std::span(prompt.rows).subspan(first, rows)) {
    step.text_ids.push_back(row.text);
    if (row.frame >= 0) {
      add_frames(step, prompt.cloning->codes, row.frame, 1, codes_per_frame);
      continue;
    }
    if (row.codec == given_code) step.spans.back().given = prompt.cloning->speaker_vector;
    step.codes.push_back(row.codec);
    step.codes.insert(step.codes.end(), codes_per_frame - 1, no_code);
  }
}

}  // namespace quaver
