#include "backend/cpu/cpu_backend.h"

#include "backend/cpu/kernels/winograd.h"
#include "core/clock.h"

namespace quaver::cpu {

ModuleId CpuBackend::load(Module module) {
  modules_.emplace_back(std::move(module), set_, pool_, cache_);
  return {static_cast<int>(modules_.size()) - 1};
}

void CpuBackend::unload() {
  modules_.clear();
  executor_.release_scratch();
}

ProgramCost CpuBackend::cost(ModuleId module, ProgramId program) const {
  const LoadedModule& loaded = modules_[module.index];
  ProgramCost cost =
      cost_of(loaded.module(), program, [&](MatrixId matrix) { return planes * loaded.packed(matrix).plane_bytes; });
  const Program& described = loaded.module().programs[program.index];
  for (const Operation& operation : described.operations) {
    const auto* linear = std::get_if<Linear>(&operation.kind);
    if (linear == nullptr || !loaded.packed(linear->matrix).tiled) continue;
    const Matrix& matrix = loaded.module().matrices[linear->matrix.index];
    constexpr double spared_taps = winograd::taps - 1.0 * winograd::products / winograd::outputs;
    cost.multiply_adds_per_row -=
        spared_taps * matrix.inputs * matrix.outputs() * described.buffer(linear->input).steps;
  }
  return cost;
}

Step& CpuBackend::wait() {
  Step& step = *queue_.front();
  queue_.pop_front();
  const double start = steady_seconds();
  executor_.execute(modules_[step.module.index], step);
  step.seconds = steady_seconds() - start;
  return step;
}

}  // namespace quaver::cpu
