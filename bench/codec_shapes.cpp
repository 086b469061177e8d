// codec_shapes MODEL FRAMES
//
// Each of the codec's convolutions beside oneDNN's, on all cores. Quaver's time includes Snake or a norm, the rounding
// of its input and the residual. oneDNN has only the convolution to do, in the layouts that it prefers, and in the
// faster of float32 and, where it has it, bfloat16.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <oneapi/dnnl/dnnl.hpp>
#include <string>
#include <vector>

#include "backend/cpu/cpu_backend.h"
#include "model/codec.h"
#include "program/builder.h"
#include "speech/checkpoint.h"

namespace quaver {
namespace {

constexpr int repeats = 4;  // in one step, so that copying its input counts for little

template <class Work>
double least_milliseconds(const Work& work) {
  double least = INFINITY;
  for (int trial = 0; trial < 3; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least =
        std::min(least, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return least / repeats;
}

double time_quaver(Linear linear, const Matrix& matrix, int steps, int frames) {
  Module module;
  ProgramBuilder program(module, frames);
  linear.input = program.input(steps, matrix.inputs);
  linear.matrix = add_matrix(module, matrix);
  linear.output = {};
  for (int i = 0; i < repeats; ++i) linear.output = program.linear("product", linear);
  program.finish();

  cpu::CpuBackend backend(cpu::chosen_instruction_set(), usable_cores());
  const std::vector<float> input(std::size_t{1} * frames * steps * matrix.inputs, 0.3F);
  Step step{
      .module = backend.load(module), .program = {0}, .spans = {{.starts = true, .rows = frames}}, .input = input};
  return least_milliseconds([&] {
    backend.submit(step);
    backend.wait();
  });
}

double time_onednn(const Matrix& matrix, int dilation, int steps, dnnl::memory::data_type type) try {
  using Convolution = dnnl::convolution_forward;
  const auto any = [&](const dnnl::memory::dims& shape) {
    return dnnl::memory::desc(shape, type, dnnl::memory::format_tag::any);
  };
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto plan_with = [&](const auto&... arguments) {
#if DNNL_VERSION_MAJOR < 3
    return Convolution::primitive_desc(Convolution::desc(arguments...), engine);
#else
    return Convolution::primitive_desc(engine, arguments...);
#endif
  };
  using Dims = dnnl::memory::dims;
  const auto plan = plan_with(dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto,
                              any({1, matrix.inputs, steps + (matrix.taps - 1) * dilation}),
                              any({matrix.outputs(), matrix.inputs, matrix.taps}), any({1, matrix.outputs(), steps}),
                              /*strides=*/Dims{1}, /*gaps=*/Dims{dilation - 1}, /*padding=*/Dims{0}, Dims{0});
  std::unordered_map<int, dnnl::memory> operands{{DNNL_ARG_SRC, {plan.src_desc(), engine}},
                                                 {DNNL_ARG_WEIGHTS, {plan.weights_desc(), engine}},
                                                 {DNNL_ARG_DST, {plan.dst_desc(), engine}}};
  for (const auto& [role, memory] : operands) std::memset(memory.get_data_handle(), 0x3C, memory.get_desc().get_size());
  const Convolution convolution(plan);
  dnnl::stream stream(engine);
  return least_milliseconds([&] {
    for (int i = 0; i < repeats; ++i) convolution.execute(stream, operands);
    stream.wait();
  });
} catch (const dnnl::error& error) {
  if (error.status != dnnl_unimplemented) throw;
  return INFINITY;
}

void report(const std::string& model, int frames) {
  const Checkpoint checkpoint({.name = model}, ModelFiles::All);
  const Module codec = describe_codec(checkpoint.codec, checkpoint.codec_weights(), Precision::Q8, frames);
  const Program& program = codec.programs[codec_program.index];
  double totals[2] = {};
  fmt::print("{:34} inputs outputs taps steps  Quaver ms  oneDNN ms\n", "");
  for (const Operation& operation : program.operations) {
    const auto* linear = std::get_if<Linear>(&operation.kind);
    if (linear == nullptr) continue;
    const Matrix& matrix = codec.matrices[linear->matrix.index];
    if (matrix.arithmetic != Arithmetic::Bits16) continue;
    const int steps = program.buffer(linear->input).steps;
    const double ours = time_quaver(*linear, matrix, steps, frames);
    using enum dnnl::memory::data_type;
    const double theirs = std::min(time_onednn(matrix, linear->dilation, frames * steps, f32),
                                   time_onednn(matrix, linear->dilation, frames * steps, bf16));
    fmt::print("{:34}{:7}{:8}{:5}{:6}{:11.3f}{:11.3f}{:6.2f}x\n", operation.name, matrix.inputs, matrix.outputs(),
               matrix.taps, frames * steps, ours, theirs, theirs / ours);
    totals[0] += ours;
    totals[1] += theirs;
  }
  fmt::print("{:60}{:11.3f}{:11.3f}{:6.2f}x\n", "all", totals[0], totals[1], totals[1] / totals[0]);
}

}  // namespace
}  // namespace quaver

int main(int argc, char** argv) try {
  using namespace quaver;
  if (argc != 3 || std::stoi(argv[2]) < 1) throw Error(ErrorCode::InvalidArgument, "usage: codec_shapes MODEL FRAMES");
  report(argv[1], std::stoi(argv[2]));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
