// Emulated as in emulated_avx512.cpp.
#pragma GCC diagnostic ignored "-Wpsabi"

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx2.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/dpwssd.h>
#include <simde/x86/f16c.h>
#include <simde/x86/fma.h>

#include "backend/cpu/emulated.h"

// SIMDe 0.7 has these instructions only under their names in AVX-512.
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm256_dpwssd_avx_epi32 simde_mm256_dpwssd_epi32

namespace quaver::cpu {
namespace {
#include "backend/cpu/kernels/avx_vnni.h"
}  // namespace

MatrixKernels emulated_avx_vnni_matrix_kernels() {
  MatrixKernels kernels{.strip_width = 2 * Avx2::lanes, .bits16 = Format::Int16};
  install_float_kernels<Avx2, 2>(kernels);
  install_avx_vnni_kernels(kernels);
  return kernels;
}

}  // namespace quaver::cpu
