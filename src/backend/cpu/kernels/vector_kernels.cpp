// Highway compiles this file once for each target.

#include "backend/cpu/kernels/vector_kernels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "backend/cpu/kernels/winograd.h"
#include "program/program.h"

// Only the widths that the matrix kernels have, and the baseline. Lower bits are newer targets.
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSE4 | HWY_SSSE3)
#elif !defined(HWY_COMPILE_ONLY_EMU128)
#define HWY_COMPILE_ONLY_STATIC
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/kernels/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quaver::cpu::HWY_NAMESPACE {

#include "backend/cpu/kernels/vector_math.h"

#include "backend/cpu/kernels/vector_attention.h"
#include "backend/cpu/kernels/vector_linear.h"
#include "backend/cpu/kernels/vector_winograd.h"

inline float scan(std::span<const std::byte> bytes, int streams) {
  constexpr std::size_t burst = 8 * cache_line;
  const std::size_t length = bytes.size() / streams / burst * burst;
  Vector seen = splat(0);
  for (std::size_t offset = 0; offset < length; offset += burst) {
    for (int stream = 0; stream < streams; ++stream) {
      const std::byte* address = bytes.data() + stream * length + offset;
      for (std::size_t line = 0; line < burst; line += cache_line) {
        __builtin_prefetch(address + line + 1024, 0, 2);
        seen = hn::Or(seen, load(reinterpret_cast<const float*>(address + line)));
      }
    }
  }
  return total(seen);
}

inline VectorKernels kernels() {
  return {transform_row, encode_rows, finish_panel, spread_tile, gather_tile, rms_norm, depthwise_conv, attend, scan};
}

}  // namespace quaver::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quaver::cpu {

VectorKernels vector_kernels([[maybe_unused]] VectorWidth width) {
#if HWY_TARGETS & HWY_AVX3
  if (width == VectorWidth::Avx512) return N_AVX3::kernels();
#endif
#if HWY_TARGETS & HWY_AVX2
  if (width != VectorWidth::Portable) return N_AVX2::kernels();
#endif
  return HWY_STATIC_DISPATCH(kernels)();
}

}  // namespace quaver::cpu
#endif
