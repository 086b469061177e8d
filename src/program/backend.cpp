#include "program/backend.h"

namespace quaver {

ProgramCost cost_of(const Module& module, ProgramId program, const std::function<std::size_t(MatrixId)>& bytes_of) {
  const Program& described = module.programs[program.index];
  ProgramCost cost;
  for (const Operation& operation : described.operations) {
    const auto* linear = std::get_if<Linear>(&operation.kind);
    if (linear == nullptr) continue;
    const Matrix& matrix = module.matrices[linear->matrix.index];
    const double weights = 1.0 * matrix.outputs() * matrix.taps * matrix.inputs;
    cost.weight_bytes += static_cast<double>(bytes_of(linear->matrix));
    cost.multiply_adds_per_row += weights * described.buffer(linear->input).steps / described.stride(*linear);
  }
  return cost;
}

}  // namespace quaver
