#ifdef __x86_64__

#include <hwy/base.h>
#include <immintrin.h>

#include "backend/cpu/kernels/matrix_kernels.h"

namespace quaver::cpu {

HWY_PUSH_ATTRIBUTES("avx2,fma,f16c")
namespace {

#include "backend/cpu/kernels/avx2.h"

// The integer products are in assembly for the sake of their order. Zen 3 spreads instructions over its pipes a tenth
// better when they come in like pairs, and a compiler regroups a block's additions into a tree, which spills.
struct Int16Dot : IntegerDot<Avx2, Format::Int16, 6> {
  static void add_pair(Sum (&sums)[2], __m256i left, __m256i right, __m256i input) {
    __m256i product;
    asm("vpmaddwd %[left], %[x], %[t]; vpmaddwd %[right], %[x], %[x];"
        "vpaddd %[t], %[a], %[a]; vpaddd %[x], %[b], %[b]"
        : [a] "+x"(sums[0]), [b] "+x"(sums[1]), [x] "+&x"(input), [t] "=&x"(product)
        : [left] "x"(left), [right] "x"(right));
  }
};

// The processor's 8-bit peak. It saturates on full-range operands, so it is only ever timed.
struct UnsignedDot : Int16Dot {
  static constexpr Format format = Format::Int8;
  static constexpr int rows = 4;

  static void add_pair(Sum (&sums)[2], __m256i left, __m256i right, __m256i input) {
    const __m256i ones = _mm256_set1_epi16(1);
    sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(_mm256_maddubs_epi16(input, left), ones));
    sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(_mm256_maddubs_epi16(input, right), ones));
    asm("" : "+x"(sums[0]), "+x"(sums[1]));
  }
};

// Magnitudes up to 127 cannot saturate. An input hands its sign to the weight by an exclusive or, which unlike vpsignb
// does not compete with the multiplies for a pipe.
struct Int8Dot : Int16Dot {
  static constexpr Format format = Format::Int8Magnitudes;
  static constexpr int rows = 4;

  struct Input {
    __m256i magnitudes;
    __m256i signs;
  };
  static Input input(const std::byte* address) {
    return {Int16Dot::input(address), Int16Dot::input(address + block_size)};
  }
  static Sum start(const std::byte* offset) { return Int16Dot::input(offset); }
  static void add_pair(Sum (&sums)[2], __m256i left, __m256i right, Input input) {
    __m256i product;
    asm("vpxor %[left], %[s], %[t]; vpxor %[right], %[s], %[s];"
        "vpmaddubsw %[t], %[x], %[t]; vpmaddubsw %[s], %[x], %[s];"
        "vpmaddwd %[t], %[ones], %[t]; vpmaddwd %[s], %[ones], %[s];"
        "vpaddd %[t], %[a], %[a]; vpaddd %[s], %[b], %[b]"
        : [a] "+x"(sums[0]), [b] "+x"(sums[1]), [s] "+&x"(input.signs), [t] "=&x"(product)
        : [left] "x"(left), [right] "x"(right), [x] "x"(input.magnitudes), [ones] "x"(_mm256_set1_epi16(1)));
  }
};

struct ShortSumDot : IntegerDot<Avx2, Format::Int8, 4> {
  static Sum add(Sum sum, Sum weights, Sum input) {
    sum = _mm256_add_epi16(sum, _mm256_maddubs_epi16(weights, input));
    asm("" : "+x"(sum));
    return sum;
  }
};

// A block's sum fits the two 16-bit halves of a lane, with the offset in one of them: neither passes 32 * 8 * 127.
struct Int4Dot : NibbleDot<ShortSumDot, 4> {
  static Sum start(const std::byte* offset) { return _mm256_slli_epi32(NibbleDot::start(offset), 16); }
  static Sum total(Sum sum) { return _mm256_madd_epi16(sum, _mm256_set1_epi16(1)); }
};

}  // namespace

MatrixKernels avx2_matrix_kernels() {
  MatrixKernels kernels{.strip_width = 2 * Avx2::lanes, .bits8 = Format::Int8Magnitudes, .bits16 = Format::Int16};
  install_float_kernels<Avx2, 6>(kernels);
  install<Int16Dot, LongBlocks<Int16Dot>, Int8Dot, Int4Dot>(kernels);
  kernels[Format::Int8Magnitudes].exercise = exercise<UnsignedDot>;
  return kernels;
}
HWY_POP_ATTRIBUTES

}  // namespace quaver::cpu

#endif
