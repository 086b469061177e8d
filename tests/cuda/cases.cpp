#include "cuda/cases.h"

#include <gtest/gtest.h>

#include "backend/devices.h"
#include "core/fail.h"

namespace quaver {

std::vector<TestDevice> test_devices() {
  using enum cuda::Kernels;
  std::vector<TestDevice> devices;
  for (const auto& [name, kernels] :
       {std::pair("plain", Plain), {"thin", Thin}, {"small_tiles", SmallTiles}, {"large_tiles", LargeTiles}}) {
    const cuda::CudaOptions options = cuda::suite_options(kernels);
    devices.push_back({.name = name,
                       .open = [options](int /*threads*/) { return std::make_unique<cuda::CudaBackend>(options); },
                       .batch_invariant = false,
                       .widens_int8 = true});
    if (kernels != Plain) devices.back().arithmetics = {Arithmetic::Bits16, Arithmetic::Int8};
  }
  return devices;
}

namespace cuda {
namespace {

struct Shape {
  int steps = 1;
  int inputs = 64;
  int results = 0;
  int taps = 1;
  int dilation = 1;
  int stride = 1;
  bool transforms = false;  // by an RMS norm for the thin kernel, and by a Snake for the tiles
  bool gated = false;
  bool residual = false;  // with a bias
  bool scales = false;    // after a GELU
};

void describe(Sketch& sketch, Kernels kernels, Arithmetic arithmetic, const Shape& shape) {
  const MatrixId steps = sketch.matrix({.inputs = 32}, shape.steps * shape.inputs);
  Linear linear{.input = sketch.program.linear("x", {.input = sketch.input(32), .matrix = steps}, shape.steps),
                .matrix = sketch.matrix(
                    {.taps = shape.taps, .inputs = shape.inputs, .arithmetic = arithmetic, .gated = shape.gated},
                    shape.gated ? 2 * shape.results : shape.results),
                .dilation = shape.dilation};
  if (shape.transforms && kernels == Kernels::Thin) linear.transform = sketch.rms_norm(shape.inputs);
  if (shape.transforms && kernels != Kernels::Thin) linear.transform = sketch.snake(shape.inputs);
  if (shape.scales) {
    linear.activation = Activation::Gelu;
    linear.scale = sketch.values(shape.results, 0.3F, 1);
  }
  if (shape.residual) {
    const TableId table = sketch.table(sketch.values(3 * stream_rows * shape.results), shape.results);
    linear.output = sketch.program.embed_sum("residual", {.terms = {{.table = table, .step = shape.steps - 1}}});
    linear.accumulate = true;
    linear.bias = sketch.values(shape.results);
  }
  sketch.program.finish(sketch.program.linear("y", linear, shape.stride));
}

}  // namespace

void for_each_tuned_case(const std::function<void(Kernels, Arithmetic, const Sketch&, const Plan&)>& visit) {
  const auto try_shapes = [&](Kernels kernels, const Plan& plan, const std::vector<Shape>& shapes) {
    for (std::size_t index = 0; index < shapes.size(); ++index) {
      for (const Arithmetic arithmetic : {Arithmetic::Bits16, Arithmetic::Int8}) {
        SCOPED_TRACE(concat("kernels ", static_cast<int>(kernels), ", shape ", index, " of ", shapes.size(),
                            ", arithmetic ", static_cast<int>(arithmetic)));
        Sketch sketch(index);
        describe(sketch, kernels, arithmetic, shapes[index]);
        visit(kernels, arithmetic, sketch, plan);
      }
    }
  };
  // One and two tiles of steps; depths that leave warps idle, and that give them a second, partial turn.
  try_shapes(Kernels::Thin, {{{0, 1}}, {{1, 3}, {0, 5}}, {{2, 7}, {1, 2}}, {{0, 16}}},
             {{.inputs = 32, .results = 16},
              {.inputs = 1184, .results = 21, .transforms = true, .gated = true},
              {.inputs = 1056, .results = 33, .residual = true, .scales = true}});
  try_shapes(Kernels::Thin, {{{0, 1}}, {{1, 3}, {0, 2}}}, {{.steps = 2, .results = 32, .transforms = true}});

  // Tiles that cross spans and end early, histories longer than a span, and more results than a tile has.
  for (const Kernels kernels : {Kernels::SmallTiles, Kernels::LargeTiles}) {
    try_shapes(kernels, {{{0, 1}}, {{1, 3}, {2, 1}, {0, 2}}, {{2, 1}, {0, 1}}},
               {{.steps = 25, .inputs = 32, .results = 1, .taps = 7, .dilation = 9, .transforms = true},
                {.steps = 30, .results = 100, .taps = 2, .stride = 5, .transforms = true},
                {.steps = 24, .results = 34, .residual = true},
                {.steps = 5, .inputs = 32, .results = 7, .taps = 3, .residual = true, .scales = true}});
  }
}

}  // namespace cuda
}  // namespace quaver
