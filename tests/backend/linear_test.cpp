#include <algorithm>
#include <cmath>
#include <tuple>

#include "backend/suite.h"
#include "core/fail.h"

namespace quaver {
namespace {

class Products : public DeviceTest {
 protected:
  // `describe` records a Linear and returns its output.
  void expect_as_defined(const Plan& plan, const std::function<BufferId(Sketch&, Arithmetic)>& describe) {
    for (const Arithmetic arithmetic : arithmetics) {
      Sketch sketch(++seed_);
      sketch.program.finish(describe(sketch, arithmetic));
      EXPECT_LE(error(sketch, plan), tolerance(arithmetic)) << "arithmetic " << static_cast<int>(arithmetic);
    }
  }

 private:
  std::uint64_t seed_ = 0;
};
INSTANTIATE_TEST_SUITE_P(On, Products, testing::ValuesIn(test_devices()), testing::PrintToStringParamName());

const Plan uneven{{{0, 5}, {1, 1}}, {{1, 7}}, {{2, 2}, {0, 1}, {1, 3}}, {{0, 30}}, {{0, 1}}};

// A program of one product and nothing else.
void multiply(Sketch& sketch, const Row& inputs, const Row& weights, int width, Arithmetic arithmetic,
              Linear linear = {}) {
  linear.input = sketch.input(inputs, width);
  linear.matrix =
      sketch.matrix({.inputs = width, .arithmetic = arithmetic}, static_cast<int>(weights.size()) / width, weights);
  sketch.program.finish(sketch.program.linear("product", linear));
}

Row identity(int width) {
  Row weights(std::size_t{1} * width * width);
  for (int i = 0; i < width; ++i) weights[i * width + i] = 1;
  return weights;
}

// The root of the mean, over rows, of each row's squared error as a share of its power.
double relative_noise(const Row& actual, const Row& expected, std::size_t width) {
  double sum = 0;
  for (std::size_t first = 0; first < expected.size(); first += width) {
    double noise = 0;
    double power = 0;
    for (std::size_t i = first; i < first + width; ++i) {
      noise += std::pow(double{actual[i]} - expected[i], 2);
      power += std::pow(double{expected[i]}, 2);
    }
    sum += noise / power;
  }
  return std::sqrt(sum * static_cast<double>(width) / static_cast<double>(expected.size()));
}

TEST_P(Products, TakeAnyNumberOfOutputsAndRows) {
  Plan plan;
  for (int rows = 1; rows <= 19; ++rows) plan.push_back({{0, rows}});
  for (const int outputs : {1, 3, 15, 16, 17, 31, 32, 33, 70}) {
    SCOPED_TRACE(outputs);
    expect_as_defined(plan, [&](Sketch& sketch, Arithmetic arithmetic) {
      const int inputs = 32 * (1 + outputs % 3);
      return sketch.program.linear("y", {.input = sketch.input(inputs),
                                         .matrix = sketch.matrix({.inputs = inputs, .arithmetic = arithmetic}, outputs),
                                         .bias = sketch.values(outputs)});
    });
  }
}

TEST_P(Products, TakeMoreRowsThanFitACache) {
  for (const auto& [taps, inputs, outputs] : {std::tuple(1, 32, 40), std::tuple(2, 32, 100), std::tuple(2, 1056, 5)}) {
    expect_as_defined({{{0, 256}, {2, 101}, {1, 230}}}, [&](Sketch& sketch, Arithmetic arithmetic) {
      const MatrixId matrix = sketch.matrix({.taps = taps, .inputs = inputs, .arithmetic = arithmetic}, outputs);
      return sketch.program.linear("y", {.input = sketch.input(inputs), .matrix = matrix});
    });
  }
}

TEST_P(Products, FuseEveryTransformWithEveryEnding) {
  constexpr int inputs = 96;
  for (int transform = 0; transform < 4; ++transform) {
    for (int ending = 0; ending < 32; ++ending) {
      SCOPED_TRACE(concat("transform ", transform, ", ending ", ending));
      expect_as_defined({{{0, 2}, {1, 3}}}, [&](Sketch& sketch, Arithmetic arithmetic) {
        const int results = 20 + sketch.below(30);
        const bool gated = (ending & 4) != 0;
        const InputTransform transforms[] = {
            {},
            sketch.rms_norm(inputs),
            LayerNorm{sketch.values(inputs, 0.2F, 1), sketch.values(inputs, 0.3F), 1e-2F},
            sketch.snake(inputs)};
        // A clamp hides the peak that errors are measured against, so what it is given is kept small.
        const float deviation = ending % 4 == 3 ? 0.04F : 0.1F;
        const int outputs = gated ? 2 * results : results;
        Linear linear{.input = sketch.input(sketch.values((stream_rows + 3) * inputs, 1, 0.3F), inputs),
                      .transform = transforms[transform],
                      .matrix = sketch.matrix({.inputs = inputs, .arithmetic = arithmetic, .gated = gated}, outputs,
                                              sketch.values(outputs * inputs, deviation)),
                      .activation = static_cast<Activation>(ending % 4)};
        if ((ending & 8) != 0) linear.bias = sketch.values(results);
        if ((ending & 16) != 0) linear.scale = sketch.values(results, 0.3F, 1);
        linear.accumulate = sketch.below(2) == 0;
        if (linear.accumulate) linear.output = sketch.input(sketch.values((stream_rows + 3) * results), results);
        return sketch.program.linear("y", linear);
      });
    }
  }
}

TEST_P(Products, ConvolveWithTheirHistory) {
  struct Shape {
    int taps, dilation, stride, width;
  };
  for (const Shape shape : {Shape{3, 1, 1, 40}, {7, 1, 1, 1}, {7, 9, 1, 32}, {2, 1, 5, 13}, {1, 1, 2, 32}}) {
    SCOPED_TRACE(concat(shape.taps, " taps, dilation ", shape.dilation, ", stride ", shape.stride));
    expect_as_defined(uneven, [&](Sketch& sketch, Arithmetic arithmetic) {
      // Several steps to a row, as in all of the codec but its start.
      const BufferId x =
          sketch.program.linear("x", {.input = sketch.input(32), .matrix = sketch.matrix({.inputs = 32}, 3 * 64)}, 3);
      const int outputs = shape.width * shape.stride;
      const MatrixId matrix = sketch.matrix({.taps = shape.taps, .inputs = 64, .arithmetic = arithmetic}, outputs);
      return sketch.program.linear("y",
                                   {.input = x,
                                    .transform = sketch.snake(64),
                                    .matrix = matrix,
                                    .dilation = shape.dilation,
                                    .bias = sketch.values(outputs)},
                                   shape.stride);
    });
  }
}

// Rows this long are convolved in tiles on the CPU. Their length leaves tiles of every size.
TEST_P(Products, ConvolveLongRowsAlikeInAnyPieces) {
  constexpr int steps = 29;
  struct Shape {
    int dilation, inputs, outputs;
  };
  for (const Shape shape : {Shape{1, 96, 40}, {2, 32, 1}, {9, 32, 32}}) {
    SCOPED_TRACE(concat("dilation ", shape.dilation));
    Sketch sketch;
    const MatrixId widen = sketch.matrix({.inputs = 32}, steps * shape.inputs);
    Linear conv{
        .input = sketch.program.linear("x", {.input = sketch.input(32), .matrix = widen}, steps),
        .matrix = sketch.matrix({.taps = 7, .inputs = shape.inputs, .arithmetic = Arithmetic::Bits16}, shape.outputs),
        .dilation = shape.dilation,
        .bias = sketch.values(shape.outputs)};
    if (shape.dilation > 1) conv.transform = sketch.snake(shape.inputs);
    sketch.program.finish(sketch.program.linear("y", conv));
    const int rows = shape.dilation == 9 ? 40 : 4;  // enough, once, for each thread to have whole groups of tiles
    const Plan whole{{{0, rows}, {1, 2}}};
    const Rows results = run(sketch, whole);
    EXPECT_LE(worst_error(results, defined(sketch, whole)), tolerance(Arithmetic::Bits16));
    const Plan pieces{{{0, 1}}, {{1, 2}, {0, 2}}, {{0, rows - 3}}};
    EXPECT_TRUE(agree(results, run(sketch, pieces), tolerance(Arithmetic::Bits16)));
  }
}

TEST_P(Products, StrideOverAnInputOnTheCpuAlone) {
  Sketch sketch;
  const Linear conv{.input = sketch.program.input(2 * 3, 32),
                    .transform = Elu(),
                    .matrix = sketch.matrix({.taps = 5, .inputs = 32}, 40)};
  sketch.program.finish(sketch.program.strided_conv("y", conv, 3));
  const Row input = sketch.values(5 * 2 * 3 * 32, 3);
  const auto two_steps = [&](Backend& device) {
    Step step{.module = device.load(sketch.module),
              .program = {0},
              .spans = {{.slot = 0, .starts = true, .rows = 2}, {.slot = 1, .starts = true, .rows = 3}},
              .input = input};
    const Row first = complete(device, step).values;
    for (Span& span : step.spans) span.starts = false;
    return Rows{first, complete(device, step).values};
  };
  reference::ReferenceBackend definition(reference::Rounding::None);
  if (GetParam().batch_invariant) {
    EXPECT_LE(worst_error(two_steps(*backend), two_steps(definition)), tolerance(Arithmetic::Float32));
  } else {
    EXPECT_THROW(two_steps(*backend), Error);
  }
}

TEST_P(Products, ReadWeightsOfAnyTypeAndOrder) {
  using enum NumberType;
  for (const auto& types :
       {std::pair(Bf16, Bf16), std::pair(F16, F16), std::pair(Bf16, F32), std::pair(Q4, Q8), std::pair(Q8, Q4)}) {
    expect_as_defined(uneven, [&](Sketch& sketch, Arithmetic arithmetic) {
      const Matrix shape{.taps = 2, .inputs = 64, .arithmetic = arithmetic, .gated = true};
      const MatrixId stacked = sketch.matrix(shape, 24, {}, types.first);
      Matrix::Part transposed = sketch.module.matrices[sketch.matrix(shape, 24, {}, types.second).index].parts[0];
      transposed = {transposed.tensor, 24, /*first=*/1, /*output_stride=*/2, /*tap_stride=*/-1, /*input_stride=*/48};
      sketch.module.matrices[stacked.index].parts.push_back(transposed);
      return sketch.program.linear("y", {.input = sketch.input(64), .matrix = stacked});
    });
  }
}

// Each input row picks out one column of the weights. Its 127 is exact in 8 bits, with a scale of 1.
TEST_P(Products, LoseNothingOfWeightsThatComeInBlocks) {
  Row picks = identity(32);
  for (float& pick : picks) pick *= 127;
  for (const Arithmetic arithmetic : arithmetics) {
    for (const NumberType type : {NumberType::Q8, NumberType::Q4}) {
      if (arithmetic != Arithmetic::Int8 && (arithmetic != Arithmetic::Int4 || type != NumberType::Q4)) continue;
      Sketch sketch;
      const MatrixId matrix = sketch.matrix({.inputs = 32, .arithmetic = arithmetic}, 64, {}, type);
      sketch.program.finish(sketch.program.linear("y", {.input = sketch.input(picks, 32), .matrix = matrix}));
      EXPECT_LE(error(sketch, {{{0, 32}}}), GetParam().widens_int8 ? 0x1p-8 : 1e-6)
          << format_of(type).name << " as " << static_cast<int>(arithmetic);
    }
  }
}

TEST_P(Products, DepthwiseConvolveWithTheirHistory) {
  for (const int taps : {1, 2, 7}) {
    Sketch sketch;
    const BufferId x =
        sketch.program.linear("x", {.input = sketch.input(32), .matrix = sketch.matrix({.inputs = 32}, 2 * 48)}, 2);
    sketch.program.finish(sketch.program.depthwise_conv(
        "y", {.input = x, .taps = taps, .weight = sketch.values(taps * 48), .bias = sketch.values(48)}));
    EXPECT_LE(error(sketch, uneven), tolerance(Arithmetic::Float32)) << taps;
  }
}

TEST_P(Products, ActivateValuesOfEverySize) {
  Row inputs;
  for (float size = 1e-6F; inputs.size() < 128 * 32; size *= 1.0127F) inputs.insert(inputs.end(), {size, -size});
  for (int function = 1; function < 5; ++function) {
    Sketch sketch;
    Linear linear{.activation = static_cast<Activation>(function % 4)};
    if (function == 4) linear.transform = sketch.snake(32);
    multiply(sketch, inputs, identity(32), 32, Arithmetic::Float32, linear);
    const Row actual = run(sketch, {{{0, 128}}})[0];
    const Row expected = defined(sketch, {{{0, 128}}})[0];
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      ASSERT_NEAR(actual[i], expected[i], 2e-6 * std::abs(inputs[i])) << "function " << function << " of " << inputs[i];
    }
  }
}

TEST_P(Products, PassOnWhatIsNotFiniteInItsOwnRow) {
  for (const Arithmetic arithmetic : arithmetics) {
    for (int activation = 0; activation < 4; ++activation) {
      for (const float bad : {NAN, INFINITY, -INFINITY}) {
        Sketch sketch;
        Row inputs = sketch.values(3 * 64);
        inputs[64 + 41] = bad;
        multiply(sketch, inputs, sketch.values(20 * 64), 64, arithmetic,
                 {.activation = static_cast<Activation>(activation)});
        const Row actual = run(sketch, {{{0, 3}}})[0];
        for (int i = 0; i < 3 * 20; ++i) {
          ASSERT_EQ(std::isfinite(actual[i]), i / 20 != 1)
              << bad << ", arithmetic " << static_cast<int>(arithmetic) << ", activation " << activation;
        }
      }
    }
  }
}

TEST_P(Products, DoNotSaturateOnTheLargestOperands) {
  constexpr int width = 2048;
  // Row k changes sign every 2^k values; the last rows are all of one sign, all of the other, and zero.
  const auto extremes = [](float size) {
    Row values;
    for (int period = 1; period <= width; period *= 2) {
      for (int i = 0; i < width; ++i) values.push_back((i & period) != 0 ? -size : size);
    }
    values.resize(values.size() + width, -size);
    values.resize(values.size() + width, 0);
    return values;
  };
  for (const Arithmetic arithmetic : arithmetics) {
    for (const float size : {1.0F, 140000.0F, 1e30F}) {
      Sketch sketch;
      multiply(sketch, extremes(size), extremes(0.5F), width, arithmetic);
      EXPECT_LE(error(sketch, {{{0, 14}}}), 4e-3) << size << ", arithmetic " << static_cast<int>(arithmetic);
    }
  }
}

TEST_P(Products, In8BitsAreNoWorseThanQ8OnBothOperands) {
  constexpr int width = 512;
  constexpr int rows = 48;
  constexpr int outputs = 96;
  for (const float spike : {0.0F, 140000.0F}) {
    Sketch sketch;
    Row inputs = sketch.values(rows * width);
    Row weights = sketch.values(outputs * width, 0.02F);
    for (int row = 0; row < rows; ++row) {
      for (const int channel : {7, 200, 333}) inputs[row * width + channel] *= 60;
      if (row % 2 == 0) inputs[row * width + 100] += spike;
    }
    for (int output = 0; output < outputs; ++output) {
      weights[output * width + sketch.below(width)] *= 20;
      // Half of the outputs ignore the spike, and so show what it does to the values beside it.
      if (output >= outputs / 2) weights[output * width + 100] = 0;
    }
    multiply(sketch, inputs, weights, width, Arithmetic::Int8);
    const Plan plan{{{0, rows}}};
    const Row exact = defined(sketch, plan)[0];
    EXPECT_LE(relative_noise(run(sketch, plan)[0], exact, outputs / 2),
              1.02 * relative_noise(defined(sketch, plan, reference::Rounding::Q8)[0], exact, outputs / 2))
        << spike;
  }
}

TEST_P(Products, In16BitsKeepQuietRowsAndChannelsAbove45Decibels) {
  constexpr int width = 128;
  Sketch sketch;
  Row inputs;
  Row weights;
  for (int i = 0; i < 32; ++i) {
    std::ranges::copy(sketch.values(width, std::pow(2.0F, static_cast<float>(i - 20))), std::back_inserter(inputs));
    std::ranges::copy(sketch.values(width, std::pow(2.0F, static_cast<float>(-i) / 2)), std::back_inserter(weights));
  }
  Linear levelled;
  for (int i = 0; i < 32; ++i) levelled.scale.push_back(std::pow(2.0F, static_cast<float>(i) / 2));
  multiply(sketch, inputs, weights, width, Arithmetic::Bits16, levelled);
  EXPECT_LE(20 * std::log10(relative_noise(run(sketch, {{{0, 32}}})[0], defined(sketch, {{{0, 32}}})[0], 32)), -45);
}

}  // namespace
}  // namespace quaver
