#include "backend/cpu/instruction_set.h"

#include <cstdlib>

#include "core/fail.h"
#include "core/system.h"

namespace quaver::cpu {

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector<InstructionSet> sets{{"portable", portable_matrix_kernels(), vector_kernels(VectorWidth::Portable)}};
#ifdef __x86_64__
  // These tests also ask whether the operating system saves the registers.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512vnni");
  if (avx2) sets.push_back({"avx2", avx2_matrix_kernels(), vector_kernels(VectorWidth::Avx2)});
  if (avx2 && __builtin_cpu_supports("avxvnni")) {
    sets.push_back({"avx-vnni", avx_vnni_matrix_kernels(), vector_kernels(VectorWidth::Avx2)});
  }
  if (avx512) sets.push_back({"avx512", avx512_matrix_kernels(false), vector_kernels(VectorWidth::Avx512)});
  if (avx512 && __builtin_cpu_supports("avx512bf16")) {
    sets.push_back({"avx512-bf16", avx512_matrix_kernels(true), vector_kernels(VectorWidth::Avx512)});
  }
#elif defined(__aarch64__)
  if (has_arm_dot_product()) sets.push_back({"neon", neon_matrix_kernels(), vector_kernels(VectorWidth::Portable)});
#endif
  return sets;
}

InstructionSet chosen_instruction_set() {
  const std::vector<InstructionSet> sets = supported_instruction_sets();
  const char* wanted = std::getenv("QUAVER_CPU");
  if (wanted == nullptr || *wanted == '\0') return sets.back();
  std::vector<std::string> names;
  for (const InstructionSet& set : sets) {
    if (set.name == wanted) return set;
    names.push_back(set.name);
  }
  fail(ErrorCode::Device, "QUAVER_CPU is \"", wanted, "\", but this processor has: ", join(names));
}

}  // namespace quaver::cpu
