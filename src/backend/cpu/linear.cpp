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

void LinearRunner::encode_inputs(const Run& run, const Linear& linear, std::size_t row_bytes) {
  const int width = run.program.buffer(linear.input).width;
  const int rows = static_cast<int>(steps_.size());
  const int task_rows = ceil_div(encode_task_values, width);
  encoded_.reserve(round_up(rows * row_bytes, std::size_t{4} << 20));
  scratch_.reserve(run.pool, std::max(width, max_task_rows * panel_width));
  run.pool.run(ceil_div(rows, task_rows), [&](int task, int thread) {
    const int first = task * task_rows;
    run.set.vector.encode_rows(std::span(steps_).subspan(first, std::min(task_rows, rows - first)), width,
                               linear.transform, run.loaded.packed(linear.matrix).format, scratch_[thread],
                               encoded_.data() + first * row_bytes);
  });
}

void LinearRunner::multiply(const Run& run, const Linear& linear, std::size_t row_bytes) {
  const Matrix& matrix = run.module().matrices[linear.matrix.index];
  const PackedMatrix& packed = run.loaded.packed(linear.matrix);
  const auto kernel = run.set.matrix[packed.format].multiply;
  const int rows = static_cast<int>(first_taps_.size());
  const int outputs = matrix.gated ? packed.panels * panel_width : matrix.outputs();  // its halves fill every panel
  const PanelProduct product{.matrix = run.loaded.weights(linear.matrix),
                             .plane_bytes = packed.plane_bytes,
                             .blocks = matrix.inputs / sizes_of(packed.format).block,
                             .taps = matrix.taps,
                             .tap_stride = static_cast<std::ptrdiff_t>(linear.dilation * row_bytes)};
  const PanelFinish finish{
      .linear = &linear, .gated = matrix.gated, .width = matrix.results(), .output = run.data(linear.output)};

  constexpr int whole_tiles = 24;  // a multiple of every kernel's height
  const int cached_rows = static_cast<int>(task_input_bytes / row_bytes) / run.program.stride(linear);
  const int most_rows = std::clamp(cached_rows, 2 * whole_tiles, max_task_rows);
  // A narrow matrix has too few panels for many threads.
  const int row_tasks =
      std::max(ceil_div(rows, most_rows), ceil_div(tasks_per_thread * run.pool.threads(), packed.panels));
  const int task_rows = round_up(ceil_div(rows, row_tasks), whole_tiles);

  if (run.next_matrix)
    run.pool.expect(run.loaded.weights(run.next_matrix), run.loaded.packed(run.next_matrix).plane_bytes);
  // Captured by value, so that a worker finds all it needs in a few lines of cache.
  const auto task_body = [=, panels = packed.panels, encoded = encoded_.data(), first_taps = first_taps_.data(),
                          scratch = &scratch_, finish_panel = run.set.vector.finish_panel](int task, int thread) {
    const int panel = task % panels;
    const int first = task / panels * task_rows;
    const int count = std::min(task_rows, rows - first);
    std::array<const std::byte*, max_task_rows> inputs;
    for (int row = 0; row < count; ++row) {
      inputs[row] = encoded + (product.taps == 1 ? first + row : first_taps[first + row]) * row_bytes;
    }
    PanelProduct part = product;
    part.panel = panel;
    part.outputs = std::min(panel_width, outputs - panel * panel_width);
    part.rows = std::span(inputs).first(count);
    part.sums = (*scratch)[thread];
    kernel(part);

    PanelFinish end = finish;
    end.sums = part.sums;
    end.rows = count;
    end.column = panel * (end.gated ? panel_width / 2 : panel_width);
    end.output += std::ptrdiff_t{first} * end.width;
    finish_panel(end);
  };
  run.pool.run(ceil_div(rows, task_rows) * packed.panels, task_body);
}

void LinearRunner::run(const Run& run, const Linear& linear) {
  const std::size_t row_bytes =
      input_row_bytes(run.loaded.packed(linear.matrix).format, run.program.buffer(linear.input).width);
  list_steps(run, linear.input, linear.history, run.program.stride(linear));
  if (run.loaded.packed(linear.matrix).tiled) {
    tiled_.run(run, linear, steps_, first_taps_);
    update_history(run, linear.input, linear.history);
    return;
  }
  encode_inputs(run, linear, row_bytes);
  if (linear.history) update_history(run, linear.input, linear.history);
  multiply(run, linear, row_bytes);
}

void LinearRunner::run(const Run& run, const DepthwiseConv& conv) {
  list_steps(run, conv.input, conv.history);
  run.pool.run(static_cast<int>(first_taps_.size()), [&](int row, int /*thread*/) {
    run.set.vector.depthwise_conv(conv, &steps_[first_taps_[row]], run.data(conv.output) + row * conv.bias.size());
  });
  update_history(run, conv.input, conv.history);
}

}  // namespace quaver::cpu
