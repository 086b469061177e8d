#pragma once

#include "formats/tensor_set.h"
#include "model/config.h"
#include "model/weight_reader.h"
#include "program/program.h"
#include "quaver/options.h"

namespace quaver {

// A row is a frame's codes, and its result is that frame's samples.
constexpr ProgramId codec_program{0};
constexpr int max_chunk_frames = 16;  // in one span

// What each row of a codebook is divided by.
std::vector<float> codebook_usage(const WeightReader& weights, const std::string& name, int size);

Module describe_codec(const CodecConfig& config, const TensorSet& file, Precision precision, int max_rows);

}  // namespace quaver
