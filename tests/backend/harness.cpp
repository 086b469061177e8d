#include "backend/harness.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.h"

namespace quaver {

int Sketch::below(int limit) { return static_cast<int>(random_bits(seed_, counter_++) % limit); }

Row Sketch::values(int count, float deviation, float mean) {
  Row row(count);
  for (float& value : row) {
    const float radius = std::sqrt(-2 * std::log(1 - random_uniform(seed_, counter_++)));
    value = mean + deviation * radius * std::cos(2 * std::numbers::pi_v<float> * random_uniform(seed_, counter_++));
  }
  return row;
}

Tensor Sketch::tensor(const Row& values, int width, NumberType type) {
  std::vector<std::byte>& bytes = stored_.emplace_back(stored_bytes(type, std::ssize(values)));
  format_of(type).encode(values, bytes.data());
  return {.type = type, .shape = {std::ssize(values) / width, width}, .data = bytes.data()};
}

TableId Sketch::table(const Row& values, int width, NumberType type) {
  return add_table(module, {tensor(values, width, type)});
}

MatrixId Sketch::matrix(Matrix shape, int outputs, Row weights, NumberType type) {
  const int width = shape.taps * shape.inputs;
  if (weights.empty()) weights = values(outputs * width, 1 / std::sqrt(static_cast<float>(width)));
  shape.parts.push_back(
      {.tensor = tensor(weights, width, type), .outputs = outputs, .output_stride = width, .tap_stride = shape.inputs});
  return add_matrix(module, std::move(shape));
}

BufferId Sketch::input(const Row& values, int width) {
  return program.embed_sum("input", {.terms = {{table(values, width)}}});
}

void describe_network(Sketch& sketch, Arithmetic arithmetic, bool ring) {
  const auto linear = [&](Linear operation, Matrix shape, int outputs, int stride = 1) {
    shape.arithmetic = arithmetic;
    operation.matrix = sketch.matrix(shape, outputs);
    operation.accumulate = static_cast<bool>(operation.output);
    return sketch.program.linear("linear", operation, stride);
  };
  const CacheId cache = add_cache(sketch.module, {1, 2, 16, !ring, ring ? 4 : 0});
  BufferId x = sketch.input(64);
  BufferId y = linear({.input = x, .transform = sketch.rms_norm(64)}, {.inputs = 64}, 128);
  y = sketch.program.attention("heads", {y, 4, sketch.rms_norm(16), sketch.rms_norm(16), 1e4F, ring ? 20 : 0, cache});
  linear({.input = y, .output = x}, {.inputs = 64}, 64);
  y = linear({.input = x, .transform = sketch.rms_norm(64)}, {.inputs = 64, .gated = true}, 192);
  linear({.input = y, .scale = sketch.values(64, 0.3F), .output = x}, {.inputs = 96}, 64);

  x = linear({.input = x, .transform = sketch.snake(64)}, {.taps = 2, .inputs = 64}, 3 * 32, 3);
  y = sketch.program.depthwise_conv("depthwise", {x, 7, sketch.values(7 * 32, 0.4F), sketch.values(32)});
  const LayerNorm norm{sketch.values(32, 0.2F, 1), sketch.values(32, 0.2F), 1e-6F};
  y = linear({.input = y, .transform = norm, .activation = Activation::Gelu}, {.inputs = 32}, 32);
  linear({.input = y, .transform = sketch.snake(32), .dilation = 3, .output = x}, {.taps = 7, .inputs = 32}, 32);
  sketch.program.finish(linear({.input = x}, {.taps = 3, .inputs = 32}, 5));
}

Step complete(Backend& backend, Step step) {
  backend.submit(step);
  return backend.wait();
}

Rows play(Backend& backend, const Module& module, const Plan& plan) {
  const ModuleId loaded = backend.load(module);
  const Buffer& result = module.programs[0].buffer(module.programs[0].result);
  constexpr int slots = 3;
  constexpr int page_count = 97;  // a prime, so that any stride visits every page
  std::vector<int> pages[slots];
  for (int page = 0; page < page_count; ++page) pages[page % slots].push_back(page * 35 % page_count);

  int positions[slots] = {};
  Rows results(slots);
  for (const std::vector<Piece>& pieces : plan) {
    Step step{.module = loaded, .program = {0}};
    for (const auto [slot, rows] : pieces) {
      int& position = positions[slot];
      step.spans.push_back(
          {.slot = slot, .starts = position == 0, .position = position, .rows = rows, .pages = pages[slot]});
      for (int row = 0; row < rows; ++row) step.text_ids.push_back(slot * stream_rows + position++);
    }
    step = complete(backend, step);
    auto next = step.values.begin();
    for (const auto [slot, rows] : pieces) {
      const int count = rows * result.steps * result.width;
      results[slot].insert(results[slot].end(), next, next + count);
      next += count;
    }
  }
  return results;
}

Plan random_plan(Sketch& sketch, int rows, int longest_piece) {
  Plan plan;
  std::vector<int> left(3, rows);
  while (std::ranges::max(left) > 0) {
    std::vector<Piece> pieces;
    for (int i = 0, first = sketch.below(3); i < 3; ++i) {
      const int slot = (first + i) % 3;
      if (left[slot] == 0 || sketch.below(4) == 0) continue;
      pieces.push_back({slot, std::min(left[slot], sketch.below(3) == 0 ? 1 : 1 + sketch.below(longest_piece))});
      left[slot] -= pieces.back().rows;
    }
    if (!pieces.empty()) plan.push_back(pieces);
  }
  return plan;
}

double worst_error(const Rows& actual, const Rows& expected) {
  if (!std::ranges::equal(actual, expected, {}, std::ranges::size, std::ranges::size)) return INFINITY;
  double error = 0;
  double peak = 1;
  for (std::size_t row = 0; row < actual.size(); ++row) {
    for (std::size_t i = 0; i < actual[row].size(); ++i) {
      const double difference = std::abs(double{actual[row][i]} - expected[row][i]);
      if (!std::isfinite(difference)) return INFINITY;
      error = std::max(error, difference);
      peak = std::max<double>(peak, std::abs(expected[row][i]));
    }
  }
  return error / peak;
}

bool same_bytes(const Row& a, const Row& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

}  // namespace quaver
