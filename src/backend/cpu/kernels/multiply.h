// The matrix micro-kernel. A file includes this after matrix_kernels.h, inside a region compiled for its instruction
// set and inside an unnamed namespace, so that no other code can end up with those instructions. It then supplies a
// `Dot` for each format:
//
//   Simd             its vectors: Floats, lanes, multiply_add(), to_floats(), load_float16(), load_bfloat16();
//                    for integers also Ints, broadcast() and Words, which is the compiler's own vector type
//   format, rows     rows is the height of a tile that fills the registers
//   Sum, add()       sum += weights * input, for one group of each lane; or add_pair(), for both of a strip's vectors
//   weights(p)       one vector of weights
//   input(p)         one group of inputs, in every lane
//   start(scale)     the first Sum of a scaled block
//   total(sum)       optional: a block's Sum as one 32-bit integer in each lane
//
// Each row's sum is built in the same order whatever the tile, so a result does not depend on its neighbours.

template <class Value>
[[gnu::always_inline]] inline Value load(const std::byte* address) {
  Value value;
  __builtin_memcpy(&value, address, sizeof value);
  return value;
}

template <class Vectors, Format weight_format, int tile_rows>
struct FloatDot {
  using Simd = Vectors;
  using Sum = typename Simd::Floats;
  static constexpr Format format = weight_format;
  static constexpr int rows = tile_rows;

  static Sum weights(const std::byte* address) {
    if constexpr (format == Format::F16Weights) return Simd::load_float16(address);
    if constexpr (format == Format::Bf16Weights) return Simd::load_bfloat16(address);
    if constexpr (format == Format::F32) return load<Sum>(address);
  }
  static Sum input(const std::byte* address) { return Simd::splat(load<float>(address)); }
  static Sum add(Sum sum, Sum weights, Sum input) { return Simd::multiply_add(weights, input, sum); }
};

// All of an integer Dot but add().
template <class Vectors, Format weight_format, int tile_rows>
struct IntegerDot {
  using Simd = Vectors;
  using Sum = typename Simd::Ints;
  static constexpr Format format = weight_format;
  static constexpr int rows = tile_rows;

  static Sum weights(const std::byte* address) { return load<Sum>(address); }
  static Sum input(const std::byte* address) { return Simd::broadcast(load<std::int32_t>(address)); }
  static Sum start(const std::byte* /*offset*/) { return Simd::broadcast(0); }
};

// Takes 4-bit weights apart into two groups for an 8-bit Dot. From 0 to 15, they suit a signed or an unsigned one.
template <class Bytes, int tile_rows>
struct NibbleDot {
  using Simd = typename Bytes::Simd;
  using Sum = typename Bytes::Sum;
  static constexpr Format format = Format::Int4;
  static constexpr int rows = tile_rows;

  struct Groups {
    decltype(Bytes::input(nullptr)) first, second;
  };
  static Groups weights(const std::byte* address) {
    const auto packed = load<typename Simd::Words>(address);
    const typename Simd::Words nibbles[2] = {packed & 0x0F0F0F0F, packed >> 4 & 0x0F0F0F0F};
    const auto* bytes = reinterpret_cast<const std::byte*>(nibbles);
    return {Bytes::weights(bytes), Bytes::weights(bytes + sizeof packed)};
  }
  static Groups input(const std::byte* address) { return {Bytes::input(address), Bytes::input(address + 4)}; }
  static Sum start(const std::byte* offset) { return Simd::broadcast(load<std::int32_t>(offset)); }
  static Sum add(Sum sum, const Groups& weights, const Groups& input) {
    return Bytes::add(Bytes::add(sum, weights.first, input.first), weights.second, input.second);
  }
};

// What one tile reads, and what it fetches as it goes: so many cache lines, so far ahead of each block.
struct Strip {
  std::size_t first_block = 0;
  std::size_t lead_bytes = 0;
  int lines_per_block = 0;
};

template <class Dot, int rows>
[[gnu::always_inline]] inline void add_group(typename Dot::Sum (&sums)[rows][2], const std::byte* weights,
                                             const std::byte* const (&inputs)[rows], std::ptrdiff_t offset) {
  constexpr FormatSizes sizes = sizes_of(Dot::format);
  constexpr int vector_bytes = sizes.weight_bytes(Dot::Simd::lanes * sizes.group);
  const auto left = Dot::weights(weights);
  const auto right = Dot::weights(weights + vector_bytes);
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    const auto input = Dot::input(inputs[row] + offset);
    if constexpr (requires { &Dot::add_pair; }) {
      Dot::add_pair(sums[row], left, right, input);
    } else {
      sums[row][0] = Dot::add(sums[row][0], left, input);
      sums[row][1] = Dot::add(sums[row][1], right, input);
    }
  }
}

template <class Dot, int rows>
[[gnu::always_inline]] inline void add_block(typename Dot::Sum (&sums)[rows][2], const std::byte* weights,
                                             const std::byte* const (&inputs)[rows], std::ptrdiff_t offset) {
  constexpr FormatSizes sizes = sizes_of(Dot::format);
  constexpr int groups = sizes.block / sizes.group;
  // Calls in the loop, even to constexpr functions, make GCC 12 leave it rolled and keep the sums in memory.
  constexpr int weight_bytes = sizes.weight_bytes(2 * Dot::Simd::lanes * sizes.group);
  constexpr int input_bytes = std::max(4, sizes.group);
#pragma GCC unroll 16
  for (int group = 0; group < groups; ++group) {
    add_group<Dot>(sums, weights + group * weight_bytes, inputs, offset + group * input_bytes);
  }
}

template <class Dot, int rows>
[[gnu::always_inline]] inline void add_scaled_block(typename Dot::Simd::Floats (&sums)[rows][2],
                                                    const std::byte* weights, const std::byte* const (&inputs)[rows],
                                                    std::ptrdiff_t offset, std::ptrdiff_t scale_offset) {
  using Simd = typename Dot::Simd;
  constexpr FormatSizes sizes = sizes_of(Dot::format);
  typename Dot::Sum whole[rows][2];
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    whole[row][0] = whole[row][1] = Dot::start(inputs[row] + scale_offset + offsetof(BlockScale, offset));
  }
  add_block<Dot>(whole, weights, inputs, offset);

  constexpr int weight_bytes = sizes.weight_bytes(2 * Simd::lanes * sizes.block);
  const std::byte* scales = weights + weight_bytes;
  typename Simd::Floats weight_scales[2];
  for (int half = 0; half < 2; ++half) {
    const std::byte* address = scales + half * Simd::lanes * sizes.weight_scale;
    weight_scales[half] = sizes.weight_scale == 2 ? Simd::load_float16(address) : load<typename Simd::Floats>(address);
  }
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    const auto input_scale = Simd::splat(load<float>(inputs[row] + scale_offset));
    for (int half = 0; half < 2; ++half) {
      if constexpr (requires { &Dot::total; }) whole[row][half] = Dot::total(whole[row][half]);
      sums[row][half] =
          Simd::multiply_add(Simd::to_floats(whole[row][half]), weight_scales[half] * input_scale, sums[row][half]);
    }
  }
}

// One strip times `rows` input rows.
template <class Dot, int rows>
[[gnu::noinline]] void multiply_tile(const PanelProduct& product, const Strip& strip, const std::byte* const* first_row,
                                     float* out) {
  using Simd = typename Dot::Simd;
  constexpr FormatSizes sizes = sizes_of(Dot::format);
  constexpr int block_bytes = sizes.block_bytes(2 * Simd::lanes);
  constexpr int input_block_bytes = sizes.block * sizes.input;
  const std::byte* inputs[rows];
  typename Simd::Floats sums[rows][2];
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    inputs[row] = first_row[row];
    sums[row][0] = sums[row][1] = Simd::splat(0);
  }

  std::size_t block = strip.first_block;
  for (int tap = 0; tap < product.taps; ++tap) {
    std::ptrdiff_t offset = tap * product.tap_stride;
    const std::ptrdiff_t end = offset + product.blocks * input_block_bytes;
    for (std::ptrdiff_t scale_offset = end; offset < end; offset += input_block_bytes) {
      const std::byte* weights = product.matrix + block_offset(block++, block_bytes, product.plane_bytes);
      for (int line = 0; line < strip.lines_per_block; ++line) {
        __builtin_prefetch(weights + strip.lead_bytes + line * cache_line, 0, 2);
      }
      if constexpr (sizes.weight_scale > 0) {
        add_scaled_block<Dot>(sums, weights, inputs, offset, scale_offset);
        scale_offset += sizeof(BlockScale);
      } else {
        add_block<Dot>(sums, weights, inputs, offset);
      }
    }
  }

#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) {
    const auto left = sums[row][0];
    const auto right = sums[row][1];
    __builtin_memcpy(out + row * panel_width, &left, sizeof left);
    __builtin_memcpy(out + row * panel_width + Simd::lanes, &right, sizeof right);
  }
}

template <class Dot, int most = Dot::rows>
void multiply_rows(int rows, const PanelProduct& product, const Strip& strip, const std::byte* const* first_row,
                   float* out) {
  if (rows == most) {
    multiply_tile<Dot, most>(product, strip, first_row, out);
  } else if constexpr (most > 1) {
    multiply_rows<Dot, most - 1>(rows, product, strip, first_row, out);
  }
}

template <class Dot>
void multiply_panel(const PanelProduct& product) {
  constexpr int strip_width = 2 * Dot::Simd::lanes;
  constexpr int block_bytes = sizes_of(Dot::format).block_bytes(strip_width);
  constexpr int block_lines = ceil_div(block_bytes, cache_line);
  constexpr std::size_t stream_lead_bytes = 1024;
  const int rows = static_cast<int>(product.rows.size());
  const int tiles = ceil_div(rows, Dot::rows);
  const int tile_lines = ceil_div(block_lines, tiles);
  const std::size_t strip_blocks = std::size_t{1} * product.blocks * product.taps;

  for (int column = 0; column < product.outputs; column += strip_width) {
    // A lone tile streams its own strip. Several find theirs in the cache, and share the fetching of the next.
    Strip strip{.first_block = (product.panel * panel_width + column) / strip_width * strip_blocks,
                .lead_bytes = tiles == 1 ? stream_lead_bytes : ceil_div(strip_blocks, planes) * block_bytes};
    for (int tile = 0, row = 0; tile < tiles; ++tile) {
      const int height =
          rows / tiles + (tile < rows % tiles ? 1 : 0);  // even tiles: a short one would be latency-bound
      strip.lines_per_block = std::min(tile_lines, block_lines - tile * tile_lines);
      multiply_rows<Dot>(height, product, strip, &product.rows[row], product.sums + row * panel_width + column);
      strip.lead_bytes += std::size_t{cache_line} * tile_lines;
      row += height;
    }
  }
}

template <class Dot>
double exercise(const std::byte* operands, int repeats, float* sink) {
  constexpr int rows = Dot::rows;
  constexpr int groups = 16;
  const std::byte* inputs[rows];
  for (int row = 0; row < rows; ++row) inputs[row] = operands + row * cache_line;
  typename Dot::Sum sums[rows][2] = {};
  for (int i = 0; i < repeats; ++i) {
    asm volatile("" ::: "memory");  // or the products are computed once
#pragma GCC unroll 16
    for (int group = 0; group < groups; ++group)
      add_group<Dot>(sums, operands + group * 2 * cache_line, inputs, group * 4);
  }
#pragma GCC unroll 16
  for (int row = 0; row < rows; ++row) *sink += static_cast<float>(sums[row][0][0] + sums[row][1][0]);
  return 1.0 * repeats * groups * rows * 2 * Dot::Simd::lanes * sizes_of(Dot::format).group;
}

template <class... Dots>
void install(MatrixKernels& kernels) {
  ((kernels[Dots::format] = {multiply_panel<Dots>, exercise<Dots>}), ...);
}

template <class Dot>
struct LongBlocks : Dot {
  static constexpr Format format = Format::Int16Long;
};

template <class Simd, int rows>
void install_float_kernels(MatrixKernels& kernels) {
  install<FloatDot<Simd, Format::F32, rows>, FloatDot<Simd, Format::F16Weights, rows>,
          FloatDot<Simd, Format::Bf16Weights, rows>>(kernels);
}
