// The CPU back end, as check_quantisation.py calls it. Each function returns an error message, or null.

#include <algorithm>

#include "backend/cpu/cpu_backend.h"
#include "formats/safetensors.h"
#include "model/transformer.h"

namespace quaver {
namespace {

// Runs the program that `describe` records over one span of `ids`, or else one row of `input`, and copies out its
// result.
template <class Describe>
const char* run(const char* checkpoint, Arithmetic arithmetic, std::span<const std::int32_t> ids,
                std::span<const float> input, float* out, const Describe& describe) try {
  const SafetensorsFile file(checkpoint);
  const int rows = std::max(1, static_cast<int>(ids.size()));
  Module module;
  ProgramBuilder program(module, rows);
  const ProgramId id = program.finish(describe(WeightReader(file, module, arithmetic), program));

  cpu::CpuBackend backend(cpu::chosen_instruction_set(), usable_cores());
  Step step{.module = backend.load(std::move(module)),
            .program = id,
            .spans = {{.starts = true, .rows = rows}},
            .text_ids = {ids.begin(), ids.end()},
            .input = input};
  backend.submit(step);
  std::ranges::copy(backend.wait().values, out);
  return nullptr;
} catch (const Error& error) {
  static std::string message;
  return (message = error.what()).c_str();
}

}  // namespace

extern "C" {

const char* instruction_set() {
  static const std::string name = cpu::chosen_instruction_set().name;
  return name.c_str();
}

// A Llama whose head is its embedding table. `logits` is tokens x vocabulary.
const char* predict(const char* checkpoint, bool int8, bool bfloat16_cache, int layers, int width, int mlp_width,
                    int heads, int kv_heads, int vocabulary, float epsilon, float rope_base, int tokens,
                    const std::int32_t* ids, float* logits) {
  const auto describe = [&](const WeightReader& weights, ProgramBuilder& program) {
    const std::string table = "model.embed_tokens";
    const Transformer model(weights, "model",
                            {layers, width, mlp_width, heads, kv_heads, width / heads, epsilon, rope_base},
                            {.bfloat16_cache = bfloat16_cache, .kept_positions = tokens});
    const BufferId x = program.embed_sum(table, {.terms = {{weights.table(table, vocabulary, width)}}});
    model.apply(program, x);
    return program.linear("head", from(x, {.matrix = weights.stack({{table, vocabulary}}, width)}, model.final_norm()));
  };
  return run(checkpoint, int8 ? Arithmetic::Int8 : Arithmetic::Float32, std::span(ids, tokens), {}, logits, describe);
}

// A causal convolution, transposed if it has a stride. `input` is steps x inputs, and `output` has channels innermost.
const char* convolve(const char* checkpoint, bool bits16, const char* name, int outputs, int inputs, int length,
                     int stride, int steps, const float* input, float* output) {
  const auto describe = [&](const WeightReader& weights, ProgramBuilder& program) {
    const BufferId x = program.input(steps, inputs);
    const Linear conv = stride > 1 ? weights.transposed_conv(name, outputs, inputs, stride, length / stride)
                                   : weights.conv(name, outputs, inputs, length);
    return program.linear(name, from(x, conv), stride);
  };
  return run(checkpoint, bits16 ? Arithmetic::Bits16 : Arithmetic::Float32, {},
             std::span(input, std::size_t{1} * steps * inputs), output, describe);
}
}

}  // namespace quaver
