#include "backend/cpu/linear.h"

#include <algorithm>
#include <array>

namespace quaver::cpu {
namespace {

// A task's input rows stay in L2 beside one panel, and its sums in L1.
constexpr int max_task_rows = 192;
constexpr std::size_t task_input_bytes = std::size_t{256} << 10;
constexpr int tasks_per_thread = 3;
// Fewer values than this are encoded sooner than another thread can be told to.
constexpr int encode_task_values = 8192;
constexpr std::size_t encoded_growth = std::size_t{4} << 20;
constexpr int whole_tiles = 24;  // a multiple of every kernel's height
constexpr int turn_rows = 2 * whole_tiles;
constexpr int turns_per_thread = 8;

// All that a thread needs for any part of a Linear's output.
struct Product {
  Product(const Run& run, const Linear& linear)
      : kernel(run.set.matrix[run.loaded.packed(linear.matrix).format].multiply),
        finish_panel(run.set.vector.finish_panel) {
    const Matrix& matrix = run.module().matrices[linear.matrix.index];
    const PackedMatrix& packed = run.loaded.packed(linear.matrix);
    row_bytes = input_row_bytes(packed.format, matrix.inputs);
    panels = packed.panels;
    outputs = matrix.gated ? panels * panel_width : matrix.outputs();  // its halves fill every panel
    start = {.matrix = run.loaded.weights(linear.matrix),
             .plane_bytes = packed.plane_bytes,
             .blocks = matrix.inputs / sizes_of(packed.format).block,
             .taps = matrix.taps,
             .tap_stride = static_cast<std::ptrdiff_t>(linear.dilation * row_bytes)};
    finish = {.linear = &linear, .gated = matrix.gated, .width = matrix.results(), .output = run.data(linear.output)};
  }

  void compute(int panel, int first_row, std::span<const std::byte* const> inputs, float* sums) const {
    PanelProduct part = start;
    part.panel = panel;
    part.outputs = std::min(panel_width, outputs - panel * panel_width);
    part.rows = inputs;
    part.sums = sums;
    kernel(part);

    PanelFinish end = finish;
    end.sums = sums;
    end.rows = static_cast<int>(inputs.size());
    end.column = panel * (end.gated ? panel_width / 2 : panel_width);
    end.output += std::ptrdiff_t{first_row} * end.width;
    finish_panel(end);
  }

  decltype(MatrixKernel::multiply) kernel;
  decltype(VectorKernels::finish_panel) finish_panel;
  std::size_t row_bytes = 0;
  int panels = 0;
  int outputs = 0;
  PanelProduct start;
  PanelFinish finish;
};

void update_history(const Run& run, BufferId input, StateId history) {
  run.pool.run(static_cast<int>(run.spans.size()), [&](int span, int /*thread*/) {
    const ActiveSpan& active = run.spans[span];
    std::vector<float>& kept = active.slot->states[history.index];
    const SpanView view = run.view(input, active);
    const auto fresh = std::min(std::ssize(kept), std::ptrdiff_t{view.steps} * view.width);
    std::copy(view.step(view.steps) - fresh, view.step(view.steps), std::shift_left(kept.begin(), kept.end(), fresh));
  });
}

}  // namespace

void LinearRunner::list_steps(const Run& run, BufferId input, StateId history, int stride) {
  steps_.clear();
  first_taps_.clear();
  for (const ActiveSpan& active : run.spans) {
    const SpanView view = run.view(input, active);
    const int first = static_cast<int>(steps_.size());
    if (history) {
      const std::vector<float>& kept = active.slot->states[history.index];
      for (std::size_t i = 0; i < kept.size(); i += view.width) steps_.push_back(&kept[i]);
    }
    for (int step = 0; step < view.steps; ++step) steps_.push_back(view.step(step));
    for (int step = 0; step < view.steps; step += stride) first_taps_.push_back(first + step);
  }
}

void LinearRunner::encode(const Run& run, const Linear& linear, int first, int most, int thread, std::byte* out) const {
  const std::span rest = std::span(steps_).subspan(first);
  run.set.vector.encode_rows(rest.first(std::min<std::size_t>(most, rest.size())),
                             run.program.buffer(linear.input).width, linear.transform,
                             run.loaded.packed(linear.matrix).format, scratch_[thread], out);
}

void LinearRunner::multiply_in_turns(const Run& run, const Linear& linear) {
  const Product product(run, linear);
  const int rows = static_cast<int>(steps_.size());
  encoded_.reserve(round_up(run.pool.threads() * product.row_bytes * turn_rows, encoded_growth));
  run.pool.run(ceil_div(rows, turn_rows), [&](int task, int thread) {
    const int first = task * turn_rows;
    std::byte* encoded = encoded_.data() + thread * product.row_bytes * turn_rows;
    encode(run, linear, first, turn_rows, thread, encoded);
    std::array<const std::byte*, turn_rows> inputs;
    for (int row = 0; row < turn_rows; ++row) inputs[row] = encoded + row * product.row_bytes;
    for (int panel = 0; panel < product.panels; ++panel) {
      product.compute(panel, first, std::span(inputs).first(std::min(turn_rows, rows - first)), scratch_[thread]);
    }
  });
}

void LinearRunner::multiply_at_once(const Run& run, const Linear& linear) {
  const Product product(run, linear);
  const int encode_rows = ceil_div(encode_task_values, run.program.buffer(linear.input).width);
  encoded_.reserve(round_up(steps_.size() * product.row_bytes, encoded_growth));
  run.pool.run(ceil_div(static_cast<int>(steps_.size()), encode_rows), [&](int task, int thread) {
    const int first = task * encode_rows;
    encode(run, linear, first, encode_rows, thread, encoded_.data() + first * product.row_bytes);
  });
  if (linear.history) update_history(run, linear.input, linear.history);

  const int rows = static_cast<int>(first_taps_.size());
  const int cached_rows = static_cast<int>(task_input_bytes / product.row_bytes) / run.program.stride(linear);
  const int most_rows = std::clamp(cached_rows, 2 * whole_tiles, max_task_rows);
  // A narrow matrix has too few panels for many threads.
  const int row_tasks =
      std::max(ceil_div(rows, most_rows), ceil_div(tasks_per_thread * run.pool.threads(), product.panels));
  const int task_rows = round_up(ceil_div(rows, row_tasks), whole_tiles);

  if (run.next_matrix)
    run.pool.expect(run.loaded.weights(run.next_matrix), run.loaded.packed(run.next_matrix).plane_bytes);
  // Captured by value, so that a worker finds all it needs in a few lines of cache.
  const auto task_body = [=, encoded = encoded_.data(), first_taps = first_taps_.data(), scratch = &scratch_](
                             int task, int thread) {
    const int first = task / product.panels * task_rows;
    const int count = std::min(task_rows, rows - first);
    std::array<const std::byte*, max_task_rows> inputs;
    for (int row = 0; row < count; ++row) {
      inputs[row] = encoded + (product.start.taps == 1 ? first + row : first_taps[first + row]) * product.row_bytes;
    }
    product.compute(task % product.panels, first, std::span(inputs).first(count), (*scratch)[thread]);
  };
  run.pool.run(ceil_div(rows, task_rows) * product.panels, task_body);
}

void LinearRunner::run(const Run& run, const Linear& linear) {
  list_steps(run, linear.input, linear.history, run.program.stride(linear));
  scratch_.reserve(run.pool, std::max(run.program.buffer(linear.input).width, max_task_rows * panel_width));
  if (run.loaded.packed(linear.matrix).tiled) {
    tiled_.run(run, linear, steps_, first_taps_);
    update_history(run, linear.input, linear.history);
  } else if (!linear.history &&
             std::ssize(steps_) >= std::ptrdiff_t{turn_rows} * turns_per_thread * run.pool.threads()) {
    multiply_in_turns(run, linear);
  } else {
    multiply_at_once(run, linear);
  }
}

void LinearRunner::run(const Run& run, const DepthwiseConv& conv) {
  list_steps(run, conv.input, conv.history);
  run.pool.run(static_cast<int>(first_taps_.size()), [&](int row, int /*thread*/) {
    run.set.vector.depthwise_conv(conv, &steps_[first_taps_[row]], run.data(conv.output) + row * conv.bias.size());
  });
  update_history(run, conv.input, conv.history);
}

}  // namespace quaver::cpu
