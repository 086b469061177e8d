#include "program/weights.h"

#include <utility>

namespace quaver {
namespace {

// The part that has this output, and where in its tensor the tap's weights begin.
std::pair<const Matrix::Part&, std::int64_t> locate(const Matrix& matrix, int output, int tap) {
  auto part = matrix.parts.begin();
  for (; output >= part->outputs; ++part) output -= part->outputs;
  return {*part, part->first + output * part->output_stride + tap * part->tap_stride};
}

}  // namespace

int Matrix::outputs() const {
  int total = 0;
  for (const Part& part : parts) total += part.outputs;
  return total;
}

void Matrix::read(int output, int tap, std::span<float> weights) const {
  const auto [part, first] = locate(*this, output, tap);
  part.tensor.read(first, weights, part.input_stride);
}

std::span<const Q4Block> Matrix::q4_blocks(int output, int tap) const {
  const auto [part, first] = locate(*this, output, tap);
  if (part.tensor.type != NumberType::Q4 || part.input_stride != 1 || first % block_size != 0) return {};
  return {reinterpret_cast<const Q4Block*>(part.tensor.data) + first / block_size,
          std::size_t{1} * inputs / block_size};
}

}  // namespace quaver
