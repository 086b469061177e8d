#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace quaver {

// The floats, then GGML's block types: Q8 is its Q8_0, Q4 its Q4_0, and Q4Min its Q4_1.
enum class NumberType { F32, F16, Bf16, Q8, Q4, Q4Min, Q5, Q5Min, Q2K, Q3K, Q4K, Q5K, Q6K };

struct NumberFormat {
  NumberType type;
  std::string_view name;  // as safetensors and GGML spell it
  std::uint32_t ggml_id;
  int block_values;
  int block_bytes;
  // Both take whole blocks, at any alignment. Only the floats, Q8 and Q4 have `encode`. It gives the bytes that GGML's
  // reference code gives, and for Q8 and Q4 its values must be finite.
  void (*decode)(const std::byte* blocks, std::span<float> values);
  void (*encode)(std::span<const float> values, std::byte* blocks);
};

constexpr int max_block_values = 256;

std::span<const NumberFormat> number_formats();
const NumberFormat& format_of(NumberType type);
// `count` is a whole number of blocks.
std::size_t stored_bytes(NumberType type, std::int64_t count);

// A block of Q4_0. Its values are the float16 scale, which may be negative, times 32 integers from -8 to 7.
struct [[gnu::packed]] Q4Block {
  std::uint16_t scale;
  std::uint8_t nibbles[16];

  [[nodiscard]] int integer(int index) const { return (nibbles[index % 16] >> (index / 16 * 4) & 15) - 8; }
  void widen(std::int8_t* integers) const {
    for (int i = 0; i < 16; ++i) {
      integers[i] = static_cast<std::int8_t>(integer(i));
      integers[i + 16] = static_cast<std::int8_t>(integer(i + 16));
    }
  }
};

}  // namespace quaver
