#pragma once

#include "formats/tensor_set.h"
#include "model/config.h"
#include "model/weight_reader.h"
#include "program/program.h"
#include "quaver/options.h"

namespace quaver {

// A row is a frame's codes, and its result is that frame's samples.
constexpr ProgramId codec_program{0};
// Only as far as the transformer's keys and values, for frames that come before those to be heard. It has no result.
constexpr ProgramId primer_program{1};
constexpr int max_chunk_frames = 16;  // in one span

// What each row of a codebook is divided by.
std::vector<float> codebook_usage(const WeightReader& weights, const std::string& name, int size);

Module describe_codec(const CodecConfig& config, const TensorSet& file, Precision precision, int max_rows,
                      bool int8 = false);

// How many earlier frames a sample depends on after the transformer.
int vocoder_reach(const CodecConfig& config);

}  // namespace quaver
