// The vectors that the AVX2 and AVX-VNNI kernels share, included as multiply.h is.

#include "backend/cpu/kernels/multiply.h"

struct Avx2 {
  using Floats = __m256;
  using Ints = __m256i;
  using Words = std::uint32_t __attribute__((vector_size(32)));
  static constexpr int lanes = 8;

  static Floats splat(float value) { return _mm256_set1_ps(value); }
  static Ints broadcast(std::int32_t value) { return _mm256_set1_epi32(value); }
  static Floats multiply_add(Floats a, Floats b, Floats sum) { return _mm256_fmadd_ps(a, b, sum); }
  static Floats to_floats(Ints values) { return _mm256_cvtepi32_ps(values); }
  static Floats load_float16(const std::byte* address) { return _mm256_cvtph_ps(load<__m128i>(address)); }
  static Floats load_bfloat16(const std::byte* address) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(load<__m128i>(address)), 16));
  }
};
