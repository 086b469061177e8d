#include "backend/cpu/cpu_backend.h"

#include <chrono>

namespace quaver::cpu {

ModuleId CpuBackend::load(Module module) {
  modules_.emplace_back(std::move(module), set_, pool_, cache_);
  return {static_cast<int>(modules_.size()) - 1};
}

ProgramCost CpuBackend::cost(ModuleId module, ProgramId program) const {
  const LoadedModule& loaded = modules_[module.index];
  return cost_of(loaded.module(), program, [&](MatrixId matrix) { return planes * loaded.packed(matrix).plane_bytes; });
}

Step& CpuBackend::wait() {
  Step& step = *queue_.front();
  queue_.pop_front();
  const auto start = std::chrono::steady_clock::now();
  executor_.execute(modules_[step.module.index], step);
  step.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return step;
}

}  // namespace quaver::cpu
