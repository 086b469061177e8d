#pragma once

// Everything but the matrix product. Widths are multiples of 16.

#include <cstddef>
#include <span>

#include "backend/cpu/kernels/formats.h"
#include "program/operations.h"

namespace quaver::cpu {

// Turns one panel's sums into part of a Linear's output.
struct PanelFinish {
  const Linear* linear = nullptr;
  bool gated = false;  // the panel is 16 gates, then the 16 values they gate
  const float* sums = nullptr;
  int rows = 0;
  int column = 0;           // of the output
  int width = 0;            // of the output
  int row_step = 1;         // output rows from one row of sums to the next
  float* output = nullptr;  // the first row's start
};

// The keys and values of one head, wherever its pages lie. A page holds its keys, then its values.
struct HeadCache {
  std::byte* const* pages = nullptr;
  int first_page = 0;      // the number of pages[0]
  std::size_t offset = 0;  // of this head in a page
  bool bfloat16 = false;
};

// One position of one key/value head, and the query heads that read it.
struct HeadAttention {
  const Attention* attention = nullptr;
  int head_size = 0;
  int queries = 0;
  const float* query = nullptr;
  const float* key = nullptr;  // null if it is in the cache already, with its value
  const float* value = nullptr;
  const float* rotation = nullptr;  // head_size cosines, then as many sines, the first half of them negated
  HeadCache cache;
  int first_position = 0;
  int position = 0;
  float* scratch = nullptr;  // 4 x head_size + 2 x round_up(positions, 16)
  float* output = nullptr;
};

struct VectorKernels {
  void (*transform_row)(const float* row, int width, const InputTransform& transform, float* out) = nullptr;
  // Transforms rows and writes them in a format's input form, input_row_bytes() apart. `scratch` holds one row.
  void (*encode_rows)(std::span<const float* const> rows, int width, const InputTransform& transform, Format format,
                      float* scratch, std::byte* out) = nullptr;
  void (*finish_panel)(const PanelFinish& finish) = nullptr;
  // From a tile's input steps to a row for each of winograd.h's products.
  void (*spread_tile)(const float* const* steps, int width, float* out) = nullptr;
  // From one panel's sums for each product, `stride` apart, to its sums for each of the tile's outputs.
  void (*gather_tile)(const float* sums, std::ptrdiff_t stride, float* out) = nullptr;
  void (*rms_norm)(const float* row, const RmsNorm& norm, float* out) = nullptr;
  // One output step from `taps` consecutive input steps.
  void (*depthwise_conv)(const DepthwiseConv& conv, const float* const* steps, float* out) = nullptr;
  void (*attend)(const HeadAttention& head) = nullptr;
  // Reads the bytes as fast as they come, in so many interleaved streams, and returns a number that depends on them
  // all.
  float (*scan)(std::span<const std::byte> bytes, int streams) = nullptr;
};

enum class VectorWidth { Portable, Avx2, Avx512 };
VectorKernels vector_kernels(VectorWidth width);

}  // namespace quaver::cpu
