#include "formats/tensor.h"

#include <array>
#include <cstring>
#include <functional>
#include <numeric>

#include "core/numbers.h"

namespace quaver {
namespace {

template <class Stored, class Widen>
void gather(const std::byte* source, std::int64_t stride, std::span<float> out, Widen widen) {
  for (std::int64_t i = 0; i < std::ssize(out); ++i) {
    Stored stored{};
    std::memcpy(&stored, source + i * stride * std::int64_t{sizeof stored}, sizeof stored);
    out[i] = widen(stored);
  }
}

void gather_from_blocks(const Tensor& tensor, std::int64_t first, std::span<float> out, std::int64_t stride) {
  const NumberFormat& format = format_of(tensor.type);
  std::array<float, max_block_values> block{};
  std::int64_t decoded = -1;
  for (float& value : out) {
    if (first / format.block_values != decoded) {
      decoded = first / format.block_values;
      format.decode(tensor.data + decoded * format.block_bytes, std::span(block).first(format.block_values));
    }
    value = block[first % format.block_values];
    first += stride;
  }
}

}  // namespace

std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

bool fits(NumberType type, const Shape& shape, std::uint64_t most) {
  const NumberFormat& format = format_of(type);
  std::int64_t product = format.block_bytes;
  for (const std::int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(product, size, &product)) return false;
  }
  return (shape.empty() ? 1 : shape.back()) % format.block_values == 0 &&
         stored_bytes(type, element_count(shape)) <= most;
}

void Tensor::read(std::int64_t first, std::span<float> out, std::int64_t stride) const {
  const NumberFormat& format = format_of(type);
  const std::byte* source = data + stored_bytes(type, first);
  if (stride == 1 && first % format.block_values == 0 && out.size() % format.block_values == 0) {
    format.decode(source, out);
  } else if (type == NumberType::F32) {
    gather<float>(source, stride, out, std::identity());
  } else if (type == NumberType::F16) {
    gather<std::uint16_t>(source, stride, out, [](auto bits) { return from_float16(bits); });
  } else if (type == NumberType::Bf16) {
    gather<std::uint16_t>(source, stride, out, [](auto bits) { return from_bfloat16(bits); });
  } else {
    gather_from_blocks(*this, first, out, stride);
  }
}

std::vector<float> Tensor::values() const {
  std::vector<float> all(element_count(shape));
  read(0, all);
  return all;
}

}  // namespace quaver
