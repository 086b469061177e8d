#include "backend/cpu/tiled_conv.h"

#include <algorithm>
#include <array>
#include <utility>

#include "backend/cpu/kernels/winograd.h"

namespace quaver::cpu {
namespace {

constexpr int task_tiles = 24;  // a multiple of every kernel's height
constexpr int encode_task_tiles = 3;
constexpr int groups_per_thread = 4;
constexpr std::ptrdiff_t product_sums = task_tiles * panel_width + 16;  // so that they fall in different cache sets

struct TiledConv {
  const Run& run;
  const Linear& linear;
  std::span<const float* const> steps;
  std::span<const int> first_taps;
  const Matrix& matrix = run.module().matrices[linear.matrix.index];
  const PackedMatrix& packed = run.loaded.packed(linear.matrix);
  std::size_t row_bytes = input_row_bytes(packed.format, matrix.inputs);
  std::size_t tile_bytes = winograd::products * row_bytes;

  [[nodiscard]] std::size_t scratch_floats() const {
    return std::max<std::size_t>(std::size_t{winograd::inputs + winograd::products} * matrix.inputs,
                                 (winograd::products + 1) * product_sums);
  }

  void encode(std::span<const Tile> tiles, float* scratch, std::byte* out) const {
    const int width = matrix.inputs;
    std::array<float*, winograd::inputs> inputs;
    std::array<float*, winograd::products> spread;
    for (float*& row : inputs) row = std::exchange(scratch, scratch + width);
    for (float*& row : spread) row = std::exchange(scratch, scratch + width);

    int follower = -1;  // the first step of a tile whose older half is the newer half of the last
    for (const Tile& tile : tiles) {
      const int first = first_taps[tile.first];
      std::ranges::rotate(inputs, inputs.begin() + winograd::outputs);
      for (int i = first == follower ? winograd::outputs : 0; i < winograd::inputs; ++i) {
        if (i < winograd::taps - 1 + tile.count) {
          run.set.vector.transform_row(steps[first + i * linear.dilation], width, linear.transform, inputs[i]);
        } else {
          std::fill_n(inputs[i], width, 0);
        }
      }
      follower = tile.count == winograd::outputs ? first + winograd::outputs * linear.dilation : -1;
      run.set.vector.spread_tile(inputs.data(), width, spread[0]);
      run.set.vector.encode_rows(spread, width, {}, packed.format, nullptr, out);
      out += tile_bytes;
    }
  }

  void multiply(std::span<const Tile> tiles, const std::byte* encoded, int panel, float* sums) const {
    const int width = matrix.outputs();
    std::array<const std::byte*, task_tiles> rows;
    for (int product = 0; product < winograd::products; ++product) {
      for (std::size_t i = 0; i < tiles.size(); ++i) rows[i] = encoded + i * tile_bytes + product * row_bytes;
      run.set.matrix[packed.format].multiply({.matrix = run.loaded.weights(linear.matrix),
                                              .plane_bytes = packed.plane_bytes,
                                              .panel = panel * winograd::products + product,
                                              .outputs = std::min(panel_width, width - panel * panel_width),
                                              .rows = std::span(rows).first(tiles.size()),
                                              .blocks = matrix.inputs / sizes_of(packed.format).block,
                                              .sums = sums + product * product_sums});
    }
    float* gathered = sums + winograd::products * product_sums;
    for (const Tile& tile : tiles) {
      run.set.vector.gather_tile(std::exchange(sums, sums + panel_width), product_sums, gathered);
      run.set.vector.finish_panel({.linear = &linear,
                                   .sums = gathered,
                                   .rows = tile.count,
                                   .column = panel * panel_width,
                                   .width = width,
                                   .row_step = linear.dilation,
                                   .output = run.data(linear.output) + std::ptrdiff_t{tile.first} * width});
    }
  }
};

void add_tiles(int first, int steps, int dilation, std::vector<Tile>& tiles) {
  for (int phase = 0; phase < dilation; ++phase) {
    for (int step = phase; step < steps; step += winograd::outputs * dilation) {
      tiles.push_back({first + step, std::min(winograd::outputs, ceil_div(steps - step, dilation))});
    }
  }
}

}  // namespace

void TiledConvRunner::run(const Run& run, const Linear& linear, std::span<const float* const> steps,
                          std::span<const int> first_taps) {
  const TiledConv conv{run, linear, steps, first_taps};
  const int row_steps = run.program.buffer(linear.input).steps;
  tiles_.clear();
  for (int first = 0; first < std::ssize(first_taps); first += row_steps) {
    add_tiles(first, row_steps, linear.dilation, tiles_);
  }
  const int tiles = static_cast<int>(tiles_.size());
  const auto some = [&](int first, int most) {
    return std::span(tiles_).subspan(first, std::min(most, tiles - first));
  };
  const int groups = ceil_div(tiles, task_tiles);
  const int panels = conv.packed.panels;
  scratch_.reserve(run.pool, conv.scratch_floats());

  // With enough tiles, each thread multiplies those that it has encoded, while they are still in its cache.
  const bool fused = groups >= groups_per_thread * run.pool.threads();
  encoded_.reserve(round_up((fused ? task_tiles * run.pool.threads() : tiles) * conv.tile_bytes, std::size_t{4} << 20));
  const auto encoded = [&](int tile) { return encoded_.data() + tile * conv.tile_bytes; };
  if (fused) {
    run.pool.run(groups, [&](int group, int thread) {
      const std::span own = some(group * task_tiles, task_tiles);
      conv.encode(own, scratch_[thread], encoded(thread * task_tiles));
      for (int panel = 0; panel < panels; ++panel) {
        conv.multiply(own, encoded(thread * task_tiles), panel, scratch_[thread]);
      }
    });
    return;
  }
  run.pool.run(ceil_div(tiles, encode_task_tiles), [&](int task, int thread) {
    const int first = task * encode_task_tiles;
    conv.encode(some(first, encode_task_tiles), scratch_[thread], encoded(first));
  });
  const int group_tiles = ceil_div(tiles, groups);
  run.pool.run(ceil_div(tiles, group_tiles) * panels, [&](int task, int thread) {
    const int first = task / panels * group_tiles;
    conv.multiply(some(first, group_tiles), encoded(first), task % panels, scratch_[thread]);
  });
}

}  // namespace quaver::cpu
