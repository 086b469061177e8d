#ifdef __x86_64__

#include <hwy/base.h>
#include <immintrin.h>

#include "backend/cpu/kernels/matrix_kernels.h"

namespace quaver::cpu {

HWY_PUSH_ATTRIBUTES("avx2,fma,f16c,avxvnni")
namespace {
#include "backend/cpu/kernels/avx_vnni.h"
}  // namespace

MatrixKernels avx_vnni_matrix_kernels() {
  MatrixKernels kernels = avx2_matrix_kernels();
  install_avx_vnni_kernels(kernels);
  return kernels;
}
HWY_POP_ATTRIBUTES

}  // namespace quaver::cpu

#endif
