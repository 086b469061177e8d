// These vectors are passed only between functions of this file.
#pragma GCC diagnostic ignored "-Wpsabi"

// The aliases would clash with the compiler's own intrinsics.
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/dpbf16.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/dpwssd.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/slli.h>

#include "backend/cpu/emulated.h"

namespace quaver::cpu {
namespace {

template <class To, class Lane, class From, class Convert>
To each_lane(const From& from, Convert convert) {
  Lane lanes[16];
  decltype(convert(Lane())) converted[16];
  static_assert(sizeof lanes == sizeof(From) && sizeof converted == sizeof(To));
  __builtin_memcpy(lanes, &from, sizeof lanes);
  for (int lane = 0; lane < 16; ++lane) converted[lane] = convert(lanes[lane]);
  return __builtin_bit_cast(To, converted);
}

// Conversions that SIMDe 0.7 lacks.
#ifndef _mm512_cvtph_ps
#define _mm512_cvtph_ps(from) each_lane<__m512, std::uint16_t>(from, from_float16)
#endif
#ifndef _mm512_cvtepi32_ps
#define _mm512_cvtepi32_ps(from) each_lane<__m512, std::int32_t>(from, [](auto x) { return static_cast<float>(x); })
#endif
#ifndef _mm512_cvtepu16_epi32
#define _mm512_cvtepu16_epi32(from) each_lane<__m512i, std::uint16_t>(from, [](auto x) { return std::int32_t{x}; })
#endif

#include "backend/cpu/kernels/avx512.h"

}  // namespace

MatrixKernels emulated_avx512_matrix_kernels(bool bfloat16) { return make_avx512_kernels(bfloat16); }

}  // namespace quaver::cpu
