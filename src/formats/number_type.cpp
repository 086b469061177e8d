#include "formats/number_type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/numbers.h"

namespace quaver {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are used as they lie in the files");

using Byte = std::uint8_t;
using Half = std::uint16_t;

// The field of `width` bits for value `index`, where each run of `run` bytes holds the lowest fields of `run` values,
// then the next fields of as many more, and so on.
template <int width, int run>
int field(const Byte* bytes, int index) {
  constexpr int per_byte = 8 / width;
  return bytes[index / (run * per_byte) * run + index % run] >> (index / run % per_byte * width) & ((1 << width) - 1);
}

float scaled(Half scale, int integer) { return from_float16(scale) * static_cast<float>(integer); }

// Each block type has value(block, index), and those that Quaver writes have store(values, block).
struct Float16 {
  Half bits;
};
struct Bfloat16 {
  Half bits;
};
float value(float number, int /*index*/) { return number; }
float value(Float16 number, int /*index*/) { return from_float16(number.bits); }
float value(Bfloat16 number, int /*index*/) { return from_bfloat16(number.bits); }
void store(const float* values, float& number) { number = *values; }
void store(const float* values, Float16& number) { number.bits = to_float16(*values); }
void store(const float* values, Bfloat16& number) { number.bits = to_bfloat16(*values); }

// Compared as integers, which the compiler may reorder and so vectorise.
float peak_of_block(const float* values) {
  std::int32_t peak = 0;
  for (int i = 0; i < 32; ++i) peak = std::max(peak, std::bit_cast<std::int32_t>(std::fabs(values[i])));
  return std::bit_cast<float>(peak);
}

struct Q8Block {
  Half scale;
  std::int8_t integers[32];
};
float value(const Q8Block& block, int i) { return scaled(block.scale, block.integers[i]); }

void store(const float* values, Q8Block& block) {
  const float scale = peak_of_block(values) / 127;
  const float factor = std::isinf(1 / scale) ? 0 : 1 / scale;
  block.scale = to_float16(scale);
  for (int i = 0; i < 32; ++i) {
    // Halves round away from zero. Adding 0.5 itself would also carry the float just under a half.
    block.integers[i] = static_cast<std::int8_t>(values[i] * factor + std::copysign(0.49999997F, values[i]));
  }
}

float value(const Q4Block& block, int i) { return scaled(block.scale, block.integer(i)); }

void store(const float* values, Q4Block& block) {
  const float peak = peak_of_block(values);
  int first_peak = 31;
  for (int i = 0; i < 32; ++i) first_peak = std::min(first_peak, std::fabs(values[i]) == peak ? i : 31);
  const float scale = values[first_peak] / -8;
  const float factor = std::isinf(1 / scale) ? 0 : 1 / scale;
  // Where a tiny scale has no reciprocal, the reference code leaves zeros.
  const float offset = factor == 0 && scale != 0 ? 0 : 8.5F;
  const auto nibble = [&](int i) { return std::min(15, static_cast<int>(values[i] * factor + offset)); };
  block.scale = to_float16(scale);
  for (int i = 0; i < 16; ++i) block.nibbles[i] = static_cast<Byte>(nibble(i) | nibble(i + 16) << 4);
}

struct Q4MinBlock {
  Half scale, least;
  Byte low[16];
};
float value(const Q4MinBlock& block, int i) {
  return scaled(block.scale, field<4, 16>(block.low, i)) + from_float16(block.least);
}

struct FiveBits {
  Byte high[4], low[16];
  int operator[](int i) const { return field<4, 16>(low, i) | field<1, 1>(high, i) << 4; }
};
struct Q5Block {
  Half scale;
  FiveBits integers;
};
struct Q5MinBlock {
  Half scale, least;
  FiveBits integers;
};
float value(const Q5Block& block, int i) { return scaled(block.scale, block.integers[i] - 16); }
float value(const Q5MinBlock& block, int i) {
  return scaled(block.scale, block.integers[i]) + from_float16(block.least);
}

// The K types cut 256 values into groups, each with a small integer scale of its own, and some with an offset.
float grouped(Half scale, int group_scale, int integer) {
  return scaled(scale, group_scale) * static_cast<float>(integer);
}

struct Q2KBlock {
  Byte groups[16], low[64];
  Half scale, offset_scale;
};
float value(const Q2KBlock& block, int i) {
  const int group = block.groups[i / 16];
  return grouped(block.scale, group & 15, field<2, 32>(block.low, i)) - scaled(block.offset_scale, group >> 4);
}

struct Q3KBlock {
  Byte high[32], low[64], groups_low[8], groups_high[4];
  Half scale;
};
float value(const Q3KBlock& block, int i) {
  const int group = field<4, 8>(block.groups_low, i / 16) | field<2, 4>(block.groups_high, i / 16) << 4;
  return grouped(block.scale, group - 32, (field<2, 32>(block.low, i) | field<1, 32>(block.high, i) << 2) - 4);
}

// Eight groups' scales and offsets, of six bits each.
struct SixBitGroups {
  Half scale, offset_scale;
  Byte first_four[2][4], last_four[4];

  [[nodiscard]] int six_bits(int kind, int group) const {
    const int byte = first_four[kind][group % 4];
    return group < 4 ? byte & 63 : (last_four[group % 4] >> (4 * kind) & 15) | byte >> 6 << 4;
  }
  [[nodiscard]] float apply(int i, int integer) const {
    return grouped(scale, six_bits(0, i / 32), integer) - scaled(offset_scale, six_bits(1, i / 32));
  }
};
struct Q4KBlock {
  SixBitGroups groups;
  Byte low[128];
};
struct Q5KBlock {
  SixBitGroups groups;
  Byte high[32], low[128];
};
float value(const Q4KBlock& block, int i) { return block.groups.apply(i, field<4, 32>(block.low, i)); }
float value(const Q5KBlock& block, int i) {
  return block.groups.apply(i, field<4, 32>(block.low, i) | field<1, 32>(block.high, i) << 4);
}

struct Q6KBlock {
  Byte low[128], high[64];
  std::int8_t groups[16];
  Half scale;
};
float value(const Q6KBlock& block, int i) {
  const int integer = field<4, 64>(block.low, i) | field<2, 32>(block.high, i) << 4;
  return grouped(block.scale, block.groups[i / 16], integer - 32);
}

template <class Block, int size>
[[gnu::flatten]] void decode(const std::byte* blocks, std::span<float> values) {
  // Within a run all but the values' own bytes is constant, so the innermost loop is vectorised.
  constexpr int run = std::min(size, 16);
  for (std::size_t index = 0; index < values.size() / size; ++index) {
    Block block{};
    std::memcpy(&block, blocks + index * sizeof block, sizeof block);
    float* out = &values[index * size];
#pragma GCC unroll 16
    for (int first = 0; first < size; first += run) {
      for (int i = 0; i < run; ++i) out[first + i] = value(block, first + i);
    }
  }
}

template <class Block, int size>
[[gnu::flatten]] void encode(std::span<const float> values, std::byte* blocks) {
  for (std::size_t index = 0; index < values.size() / size; ++index) {
    Block block{};
    store(&values[index * size], block);
    std::memcpy(blocks + index * sizeof block, &block, sizeof block);
  }
}

template <class Block, int size>
constexpr NumberFormat describe(NumberType type, std::string_view name, std::uint32_t ggml_id) {
  NumberFormat format{type, name, ggml_id, size, sizeof(Block), decode<Block, size>, nullptr};
  if constexpr (requires(Block block) { store(nullptr, block); }) format.encode = encode<Block, size>;
  return format;
}

// In NumberType's order.
constexpr std::array formats = {
    describe<float, 1>(NumberType::F32, "F32", 0),        describe<Float16, 1>(NumberType::F16, "F16", 1),
    describe<Bfloat16, 1>(NumberType::Bf16, "BF16", 30),  describe<Q8Block, 32>(NumberType::Q8, "Q8_0", 8),
    describe<Q4Block, 32>(NumberType::Q4, "Q4_0", 2),     describe<Q4MinBlock, 32>(NumberType::Q4Min, "Q4_1", 3),
    describe<Q5Block, 32>(NumberType::Q5, "Q5_0", 6),     describe<Q5MinBlock, 32>(NumberType::Q5Min, "Q5_1", 7),
    describe<Q2KBlock, 256>(NumberType::Q2K, "Q2_K", 10), describe<Q3KBlock, 256>(NumberType::Q3K, "Q3_K", 11),
    describe<Q4KBlock, 256>(NumberType::Q4K, "Q4_K", 12), describe<Q5KBlock, 256>(NumberType::Q5K, "Q5_K", 13),
    describe<Q6KBlock, 256>(NumberType::Q6K, "Q6_K", 14),
};

}  // namespace

std::span<const NumberFormat> number_formats() { return formats; }

const NumberFormat& format_of(NumberType type) { return formats[static_cast<std::size_t>(type)]; }

std::size_t stored_bytes(NumberType type, std::int64_t count) {
  const NumberFormat& format = format_of(type);
  return count / format.block_values * format.block_bytes;
}

}  // namespace quaver
