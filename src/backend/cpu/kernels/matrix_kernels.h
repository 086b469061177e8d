#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "backend/cpu/kernels/formats.h"

namespace quaver::cpu {

// sums[row][output] = one panel of weights times some input rows.
struct PanelProduct {
  const std::byte* matrix = nullptr;
  std::size_t plane_bytes = 0;
  int panel = 0;
  int outputs = panel_width;               // fewer in a matrix's last panel
  std::span<const std::byte* const> rows;  // each row's input for tap 0
  int blocks = 0;                          // in one tap
  int taps = 1;
  std::ptrdiff_t tap_stride = 0;  // bytes from one tap's input to the next
  float* sums = nullptr;          // rows x panel_width
};

struct MatrixKernel {
  void (*multiply)(const PanelProduct& product) = nullptr;
  // Repeats the multiplying instruction alone over 4 KB of operands, and returns how many multiply-adds that was.
  double (*exercise)(const std::byte* operands, int repeats, float* sink) = nullptr;
};

// The one template of multiply.h, compiled for one instruction set.
struct MatrixKernels {
  int strip_width = 0;
  bool unsigned_weights = false;  // 8-bit weights are stored plus 128
  Format bits8 = Format::Int8;
  Format bits16 = Format::Bf16Weights;
  std::array<MatrixKernel, format_count> kernels;

  MatrixKernel& operator[](Format format) { return kernels[static_cast<int>(format)]; }
  const MatrixKernel& operator[](Format format) const { return kernels[static_cast<int>(format)]; }
};

MatrixKernels portable_matrix_kernels();
MatrixKernels avx2_matrix_kernels();
MatrixKernels avx_vnni_matrix_kernels();
MatrixKernels avx512_matrix_kernels(bool bfloat16);
MatrixKernels neon_matrix_kernels();

}  // namespace quaver::cpu
