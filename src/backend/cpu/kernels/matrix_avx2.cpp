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

struct Int8Dot : IntegerDot<Avx2, Format::Int8Pairs, 4> {
  static Sum start(const std::byte* offset) { return input(offset); }
  static void add_pair(Sum (&sums)[2], __m256i left, __m256i right, __m256i input) {
    __m256i product;
    asm("vpmaddubsw %[x], %[left], %[t]; vpmaddubsw %[x], %[right], %[x];"
        "vpmaddwd %[t], %[ones], %[t]; vpmaddwd %[x], %[ones], %[x];"
        "vpaddd %[t], %[a], %[a]; vpaddd %[x], %[b], %[b]"
        : [a] "+x"(sums[0]), [b] "+x"(sums[1]), [x] "+&x"(input), [t] "=&x"(product)
        : [left] "x"(left), [right] "x"(right), [ones] "x"(_mm256_set1_epi16(1)));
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
  MatrixKernels kernels{
      .strip_width = 2 * Avx2::lanes, .unsigned_weights = true, .bits8 = Format::Int8Pairs, .bits16 = Format::Int16};
  install_float_kernels<Avx2, 6>(kernels);
  install<Int16Dot, LongBlocks<Int16Dot>, Int8Dot, Int4Dot>(kernels);
  return kernels;
}
HWY_POP_ATTRIBUTES

}  // namespace quaver::cpu

#endif
