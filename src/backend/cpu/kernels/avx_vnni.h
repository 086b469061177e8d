// The AVX-VNNI kernels, in a header for the reason that avx512.h gives.

#include "backend/cpu/kernels/avx2.h"

struct Int16Dot : IntegerDot<Avx2, Format::Int16, 6> {
  static Sum add(Sum sum, Sum weights, Sum input) { return _mm256_dpwssd_avx_epi32(sum, weights, input); }
};

struct Int8Dot : IntegerDot<Avx2, Format::Int8, 6> {
  static Sum start(const std::byte* offset) { return input(offset); }
  static Sum add(Sum sum, Sum weights, Sum input) { return _mm256_dpbusd_avx_epi32(sum, weights, input); }
};

inline void install_avx_vnni_kernels(MatrixKernels& kernels) {
  kernels.unsigned_weights = true;
  kernels.bits8 = Format::Int8;
  install<Int16Dot, LongBlocks<Int16Dot>, Int8Dot, NibbleDot<Int8Dot, 4>>(kernels);
}
