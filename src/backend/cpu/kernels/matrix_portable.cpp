// The compiler's generic vectors, for any little-endian processor.

#include <cstdint>

#include "backend/cpu/kernels/matrix_kernels.h"

namespace quaver::cpu {
namespace {

#include "backend/cpu/kernels/multiply.h"

using Ints = std::int32_t __attribute__((vector_size(16)));
using Shorts = std::int16_t __attribute__((vector_size(16)));
using Halves = std::uint16_t __attribute__((vector_size(8)));

struct Portable {
  using Floats = float __attribute__((vector_size(16)));
  using Words = std::uint32_t __attribute__((vector_size(16)));
  static constexpr int lanes = 4;

  static Floats splat(float value) { return Floats{value, value, value, value}; }
  static Ints broadcast(std::int32_t value) { return Ints{} + value; }
  static Floats multiply_add(Floats a, Floats b, Floats sum) { return a * b + sum; }
  static Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }
  static Floats load_bfloat16(const std::byte* address) {
    return std::bit_cast<Floats>(__builtin_convertvector(load<Halves>(address), Words) << 16);
  }
  static Floats load_float16(const std::byte* address) {
    const auto bits = load<Halves>(address);
    return Floats{from_float16(bits[0]), from_float16(bits[1]), from_float16(bits[2]), from_float16(bits[3])};
  }
};

struct Int8Dot {
  using Simd = Portable;
  using Sum = Ints;
  static constexpr Format format = Format::Int8;
  static constexpr int rows = 3;

  struct Bytes {
    Shorts even;
    Shorts odd;
  };
  static Bytes widen(Shorts pairs) { return {pairs << 8 >> 8, pairs >> 8}; }

  static Bytes weights(const std::byte* address) { return widen(load<Shorts>(address)); }
  static Bytes input(const std::byte* address) {
    return widen(std::bit_cast<Shorts>(Simd::broadcast(load<std::int32_t>(address))));
  }
  static Sum start(const std::byte* /*offset*/) { return Ints{}; }
  static Sum add(Sum sum, const Bytes& weights, const Bytes& input) {
    const auto pairs = std::bit_cast<Ints>(weights.even * input.even + weights.odd * input.odd);  // 2 * 127^2 fits
    return sum + (pairs << 16 >> 16) + (pairs >> 16);
  }
};

}  // namespace

MatrixKernels portable_matrix_kernels() {
  MatrixKernels kernels{.strip_width = 2 * Portable::lanes};
  install_float_kernels<Portable, 4>(kernels);
  install<Int8Dot, NibbleDot<Int8Dot, 2>>(kernels);
  return kernels;
}

}  // namespace quaver::cpu
