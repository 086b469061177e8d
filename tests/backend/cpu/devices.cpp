#include "backend/devices.h"

#include <algorithm>

#include "backend/cpu/cpu_backend.h"
#include "backend/cpu/emulated.h"

namespace quaver {

// Every instruction set that can run here, natively or emulated.
std::vector<TestDevice> test_devices() {
  std::vector<cpu::InstructionSet> sets = cpu::supported_instruction_sets();
#ifdef __x86_64__
  const cpu::VectorKernels four_lanes = cpu::four_lane_vector_kernels(cpu::VectorWidth::Portable);
  const cpu::VectorKernels widest = sets.back().vector;
  sets.push_back({"emulated-avx-vnni", cpu::emulated_avx_vnni_matrix_kernels(), widest});
  sets.push_back({"emulated-avx512-four-lanes", cpu::emulated_avx512_matrix_kernels(false), four_lanes});
  sets.push_back({"emulated-avx512-bf16", cpu::emulated_avx512_matrix_kernels(true), widest});
#endif

  std::vector<TestDevice> devices;
  for (const cpu::InstructionSet& set : sets) {
    devices.push_back({set.name, [set](int threads) { return std::make_unique<cpu::CpuBackend>(set, threads); }});
    devices.back().arithmetics.push_back(Arithmetic::Int4);
    std::ranges::replace(devices.back().name, '-', '_');
  }
  return devices;
}

}  // namespace quaver
