#pragma once

// The CPU kernels' own source, compiled for vectors that this processor or compiler may not give it.

#include "backend/cpu/instruction_set.h"

namespace quaver::cpu {

MatrixKernels emulated_avx_vnni_matrix_kernels();
MatrixKernels emulated_avx512_matrix_kernels(bool bfloat16);
VectorKernels four_lane_vector_kernels(VectorWidth width);

}  // namespace quaver::cpu
