// The AVX-512 kernels, included as multiply.h is. They stand in a header so that the tests can also compile them over
// emulated intrinsics, and check them on any processor.

#include "backend/cpu/kernels/multiply.h"

struct Avx512 {
  using Floats = __m512;
  using Ints = __m512i;
  using Words = std::uint32_t __attribute__((vector_size(64)));
  static constexpr int lanes = 16;

  static Floats splat(float value) { return _mm512_set1_ps(value); }
  static Ints broadcast(std::int32_t value) { return _mm512_set1_epi32(value); }
  static Floats multiply_add(Floats a, Floats b, Floats sum) { return _mm512_fmadd_ps(a, b, sum); }
  static Floats to_floats(Ints values) { return _mm512_cvtepi32_ps(values); }
  static Floats load_float16(const std::byte* address) { return _mm512_cvtph_ps(load<__m256i>(address)); }
  static Floats load_bfloat16(const std::byte* address) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(load<__m256i>(address)), 16));
  }
};

struct Int16Dot : IntegerDot<Avx512, Format::Int16, 6> {
  static Sum add(Sum sum, Sum weights, Sum input) { return _mm512_dpwssd_epi32(sum, weights, input); }
};

struct Int8Dot : IntegerDot<Avx512, Format::Int8, 6> {
  static Sum start(const std::byte* offset) { return input(offset); }
  static Sum add(Sum sum, Sum weights, Sum input) { return _mm512_dpbusd_epi32(sum, weights, input); }
};

struct Bf16Dot : IntegerDot<Avx512, Format::Bf16, 8> {
  using Sum = __m512;

  static Sum add(Sum sum, __m512i weights, __m512i input) {
    return _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(weights), reinterpret_cast<__m512bh>(input));
  }
};

inline MatrixKernels make_avx512_kernels(bool bfloat16) {
  MatrixKernels kernels{
      .strip_width = 2 * Avx512::lanes, .unsigned_weights = true, .bits16 = bfloat16 ? Format::Bf16 : Format::Int16};
  install_float_kernels<Avx512, 8>(kernels);
  install<Int16Dot, LongBlocks<Int16Dot>, Int8Dot, NibbleDot<Int8Dot, 6>>(kernels);
  if (bfloat16) install<Bf16Dot>(kernels);
  return kernels;
}
