#pragma once

#include "formats/tensor_set.h"
#include "model/config.h"
#include "program/program.h"
#include "quaver/options.h"

namespace quaver {

// The two programs that turn text into codes.
//
// A talker row is a text id and some codes: the ids of a prompt position, or a frame. It draws code 0.
// A predictor row, at position 0, is the slot's codes. It draws the others.
constexpr ProgramId talker_program{0};
constexpr ProgramId predictor_program{1};

Module describe_voice_model(const ModelConfig& config, const TensorSet& file, Precision precision, int max_talker_rows,
                            int max_predictor_rows);

}  // namespace quaver
