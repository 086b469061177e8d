#include "model/encoder_network.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/random.h"

namespace quaver {
namespace {

// A step takes about 15 ms on two cores, and its buffers stay in the cache.
constexpr double step_multiply_adds = 1.5e9;
constexpr double step_floats = 1 << 19;

}  // namespace

EncoderNetwork::EncoderNetwork(TensorSet tensors)
    : tensors_(std::move(tensors)), weights_(tensors_, module_, Arithmetic::Float32) {}

Linear EncoderNetwork::padded(Linear linear) {
  Matrix& matrix = module_.matrices[linear.matrix.index];
  const int inputs = round_up(matrix.inputs, block_size);
  const int outputs = round_up(matrix.outputs(), block_size);
  if (inputs == matrix.inputs && outputs == matrix.outputs()) return linear;

  const std::int64_t length = std::int64_t{matrix.taps} * inputs;
  const std::span<float> values = padded_weights_.emplace_back(outputs * length);
  for (int output = 0; output < matrix.outputs(); ++output) {
    for (int tap = 0; tap < matrix.taps; ++tap) {
      matrix.read(output, tap, values.subspan(output * length + std::int64_t{tap} * inputs, matrix.inputs));
    }
  }
  const Tensor tensor{.shape = {outputs, length}, .data = std::as_bytes(values).data()};
  matrix.parts = {{.tensor = tensor, .outputs = outputs, .output_stride = length, .tap_stride = inputs}};
  matrix.inputs = inputs;
  linear.bias.resize(outputs);
  return linear;
}

Linear EncoderNetwork::conv(const std::string& name, int outputs, int inputs, int taps, bool biased) {
  return padded(weights_.conv(name, outputs, inputs, taps, biased));
}

Linear EncoderNetwork::columns(const Tensor& tensor, int first, int inputs, std::vector<float> bias) {
  const Matrix::Part part{.tensor = tensor,
                          .outputs = static_cast<int>(tensor.shape[0]),
                          .first = first,
                          .output_stride = element_count(tensor.shape) / tensor.shape[0]};
  return padded({.matrix = add_matrix(module_, {.parts = {part}, .inputs = inputs}), .bias = std::move(bias)});
}

ProgramId EncoderNetwork::add(int steps, int width, const std::function<BufferId(ProgramBuilder&, BufferId)>& record) {
  ProgramBuilder builder(module_, 1);
  const ProgramId id = builder.finish(record(builder, builder.input(steps, round_up(width, block_size))));
  Program& program = module_.programs[id.index];
  const double multiply_adds = cost_of(module_, id, [](MatrixId) { return 0; }).multiply_adds_per_row;
  program.max_rows += static_cast<int>(
      std::min(step_multiply_adds / multiply_adds, step_floats / static_cast<double>(program.scratch_size)));
  plan_buffers(program);
  return id;
}

ProgramId EncoderNetwork::add(const Linear& linear, int stride) {
  return add(stride, module_.matrices[linear.matrix.index].inputs, [&](ProgramBuilder& program, BufferId x) {
    return stride == 1 ? program.linear("", from(x, linear)) : program.strided_conv("", from(x, linear), stride);
  });
}

std::uint64_t EncoderNetwork::fingerprint(std::uint64_t hash) const {
  for (const Matrix& matrix : module_.matrices) {
    std::vector<float> row(matrix.inputs);
    matrix.read(0, 0, row);
    hash = random_bits(hash, matrix.outputs());
    for (const float weight : row) hash = random_bits(hash, std::bit_cast<std::uint32_t>(weight));
  }
  return hash;
}

void EncoderNetwork::start(Backend& backend, const Pause& pause) {
  if (backend_ == nullptr) {
    Module module = module_;
    module.pause = pause;
    step_.module = backend.load(std::move(module));
    backend_ = &backend;
  }
  pause_ = pause;
  positions_.assign(module_.programs.size(), 0);
}

std::vector<float> EncoderNetwork::run(ProgramId program, std::span<const float> input) {
  const Program& described = module_.programs[program.index];
  const auto row_size = [&](BufferId id) {
    return std::size_t{1} * described.buffer(id).steps * described.buffer(id).width;
  };
  const std::size_t row = row_size(described.input);
  const std::size_t rows = ceil_div(input.size(), row);
  std::vector<float> filled;
  if (input.size() < rows * row) {
    filled.resize(rows * row);
    std::ranges::copy(input, filled.begin());
    input = filled;
  }

  int& position = positions_[program.index];
  std::vector<int> pages(module_.caches.empty() ? 0 : (position + rows) / page_positions + 1);
  std::iota(pages.begin(), pages.end(), 0);
  std::vector<float> output;
  output.reserve(rows * row_size(described.result));
  step_.program = program;
  for (std::size_t steps = ceil_div<std::size_t>(rows, described.max_rows); steps > 0; --steps) {
    const std::size_t count = input.size() / row / steps;
    step_.input = input.first(count * row);
    step_.spans = {{.slot = program.index,
                    .starts = position == 0,
                    .position = position,
                    .rows = static_cast<int>(count),
                    .pages = pages}};
    backend_->submit(step_);
    backend_->wait();
    output.insert(output.end(), step_.values.begin(), step_.values.end());
    input = input.subspan(count * row);
    position += static_cast<int>(count);
    pause_();
  }
  return output;
}

}  // namespace quaver
