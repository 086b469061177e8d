#pragma once

// How the two sides of a matrix product lie in memory.
//
// Weights are cut into panels of 32 outputs, and a panel into strips as wide as two of the processor's vectors, so that
// a lane is an output. A strip runs through taps and blocks of inputs in the order in which it is read. Within a block,
// each output has a group of as many weights as one instruction multiplies at once; the block's scales follow.
//
// A matrix deals its blocks out in turn to several planes. Reading it in order is then as many sequential streams, and
// a core fetches half as much again from four streams as from one.
//
// An input row holds its values, then a BlockScale for each block if the format is scaled.

#include <cstddef>
#include <cstdint>

#include "core/numbers.h"
#include "program/weights.h"

namespace quaver::cpu {

constexpr int cache_line = 64;
constexpr int panel_width = 32;

enum class Format {
  F32,
  F16Weights,   // by float32 inputs
  Bf16Weights,  // by float32 inputs
  Bf16,
  // Inputs reach int16_input_peak, and weights are as large as then lets a block's sum fit 32 bits. A group is two
  // values half a block apart, which are joined without a shuffle.
  Int16,
  Int16Long,  // the same in blocks of 96, which spend less of the time on scales
  Int8,
  Int8Pairs,  // no pair of inputs sums past 128, so that its two products with unsigned weights fit 16 bits
  Int4,       // by inputs as in Int8. A byte holds two weights plus 8, four inputs apart, the earlier one low
};
constexpr int format_count = 9;
constexpr int int16_input_peak = 8191;

struct FormatSizes {
  int weight_bits = 0;
  int input = 0;         // bytes
  int weight_scale = 0;  // float16 as in Q8_0, or float32; 0 if the format is not scaled
  int group = 0;         // weights that one instruction multiplies in each lane
  int block = block_size;

  [[nodiscard]] constexpr int weight_bytes(int weights) const { return weights * weight_bits / 8; }
  [[nodiscard]] constexpr int block_bytes(int outputs) const { return outputs * (weight_bytes(block) + weight_scale); }
};

constexpr FormatSizes sizes_of(Format format) {
  constexpr FormatSizes sizes[format_count] = {{32, 4, 0, 1}, {16, 4, 0, 1}, {16, 4, 0, 1},
                                               {16, 2, 0, 2}, {16, 2, 4, 2}, {16, 2, 4, 2, 96},
                                               {8, 1, 2, 4},  {8, 1, 2, 4},  {4, 1, 2, 8}};
  return sizes[static_cast<int>(format)];
}

constexpr std::size_t planes = 4;

// Where a matrix's block lies, counting through its strips in order.
constexpr std::size_t block_offset(std::size_t block, std::size_t block_bytes, std::size_t plane_bytes) {
  return block % planes * plane_bytes + block / planes * block_bytes;
}

struct BlockScale {
  float scale = 0;
  // What an 8-bit sum starts from. -128 times the sum of the block, which undoes a shift of the weights to
  // unsigned, or for Int4, -8 times.
  std::int32_t offset = 0;
};

// An odd number of cache lines, so that the rows of a tile fall in different sets of the cache.
constexpr std::size_t input_row_bytes(Format format, int width) {
  const FormatSizes sizes = sizes_of(format);
  const int scales = sizes.weight_scale > 0 ? width / sizes.block * int{sizeof(BlockScale)} : 0;
  return static_cast<std::size_t>(ceil_div(width * sizes.input + scales, cache_line) | 1) * cache_line;
}

}  // namespace quaver::cpu
