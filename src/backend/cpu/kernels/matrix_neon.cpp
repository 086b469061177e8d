#ifdef __aarch64__

#include <arm_neon.h>
#include <hwy/base.h>

#include "backend/cpu/kernels/matrix_kernels.h"

namespace quaver::cpu {

#ifdef __clang__
HWY_PUSH_ATTRIBUTES("dotprod")
#else
HWY_PUSH_ATTRIBUTES("arch=armv8.2-a+dotprod")
#endif
namespace {

#include "backend/cpu/kernels/multiply.h"

struct Neon {
  using Floats = float32x4_t;
  using Ints = int32x4_t;
  using Words = std::uint32_t __attribute__((vector_size(16)));
  static constexpr int lanes = 4;

  static Floats splat(float value) { return vdupq_n_f32(value); }
  static Ints broadcast(std::int32_t value) { return vdupq_n_s32(value); }
  static Floats multiply_add(Floats a, Floats b, Floats sum) { return vfmaq_f32(sum, a, b); }
  static Floats to_floats(Ints values) { return vcvtq_f32_s32(values); }
  static Floats load_float16(const std::byte* address) { return vcvt_f32_f16(load<float16x4_t>(address)); }
  static Floats load_bfloat16(const std::byte* address) {
    return vreinterpretq_f32_u32(vshll_n_u16(load<uint16x4_t>(address), 16));
  }
};

struct Int8Dot : IntegerDot<Neon, Format::Int8, 6> {
  static Sum add(Sum sum, Sum weights, Sum input) {
    return vdotq_s32(sum, vreinterpretq_s8_s32(weights), vreinterpretq_s8_s32(input));
  }
};

}  // namespace

// NEON multiplies 16-bit integers no faster than floats, so 16-bit weights meet float32 inputs.
MatrixKernels neon_matrix_kernels() {
  MatrixKernels kernels{.strip_width = 2 * Neon::lanes};
  install_float_kernels<Neon, 8>(kernels);
  install<Int8Dot, NibbleDot<Int8Dot, 6>>(kernels);
  return kernels;
}
HWY_POP_ATTRIBUTES

}  // namespace quaver::cpu

#endif
