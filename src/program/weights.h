#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/tensor.h"

namespace quaver {

// Values that share a scale when they are quantised. Every width that a program multiplies over is a multiple of it.
constexpr int block_size = 32;

// How coarsely a back end may multiply. Sums are float32 in every case.
enum class Arithmetic {
  Float32,
  HalfWeights,  // float16 weights by float32 inputs
  Bits16,       // bfloat16 on both sides, or anything finer
  Int8,         // both sides, with a scale per block, or anything finer
  Int4,         // weights as in Q4_0, by inputs as in Int8
};

// A view of checkpoint tensors as outputs x taps x inputs, whatever their own order. Tap 0 meets the oldest step.
struct Matrix {
  // Consecutive outputs that come from one tensor.
  struct Part {
    Tensor tensor;
    int outputs = 0;
    std::int64_t first = 0;
    std::int64_t output_stride = 0;
    std::int64_t tap_stride = 0;
    std::int64_t input_stride = 1;
  };

  std::vector<Part> parts;
  int taps = 1;
  int inputs = 0;
  Arithmetic arithmetic = Arithmetic::Float32;
  bool gated = false;  // the result is SiLU(first half of the outputs) times the second half

  [[nodiscard]] int outputs() const;
  [[nodiscard]] int results() const { return gated ? outputs() / 2 : outputs(); }
  // One output's weights for one tap.
  void read(int output, int tap, std::span<float> weights) const;
  // The same as Q4_0's own blocks, which 8 bits hold exactly but rounding to them would not. Empty if they are not so.
  [[nodiscard]] std::span<const Q4Block> q4_blocks(int output, int tap) const;
};

// Embeddings, read where they lie in the checkpoint.
struct Table {
  Tensor tensor;                // rows x width
  std::vector<float> divisors;  // one per row, or none
};

}  // namespace quaver
