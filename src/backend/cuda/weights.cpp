#include "backend/cuda/weights.h"

#include <algorithm>
#include <cmath>
#include <future>

#include "core/numbers.h"
#include "core/system.h"

namespace quaver::cuda {
namespace {

WeightType type_for(Arithmetic arithmetic) {
  constexpr WeightType types[] = {WeightType::F32, WeightType::Tf32, WeightType::Bf16, WeightType::Int8};
  return types[static_cast<int>(arithmetic)];
}

// Calls convert(index of the row's first weight, its weights, its output) for each row but the padding, on several
// threads.
template <class Convert>
void convert_rows(const Matrix& matrix, const Weights& weights, const Convert& convert) {
  static const int cores = usable_cores();
  const int threads = std::clamp(static_cast<int>(weights.bytes() >> 18), 1, cores);
  const int outputs = matrix.outputs();
  const auto work = [&](int thread) {
    std::vector<float> row(weights.depth);
    for (int output = outputs * thread / threads; output < outputs * (thread + 1) / threads; ++output) {
      for (int tap = 0; tap < matrix.taps; ++tap) {
        matrix.read(output, tap, std::span(row).subspan(std::size_t{1} * tap * matrix.inputs, matrix.inputs));
      }
      const std::size_t place = output / weights.results * weights.padded_results + output % weights.results;
      convert(place * weights.depth, std::span<const float>(row), output);
    }
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread) others.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& other : others) other.get();
}

// Q8_0. A weight that is not finite spoils the scale.
std::uint16_t quantise_block(std::span<const float> block, std::int8_t* out) {
  float peak = 0;
  float spoilt = 0;
  for (const float weight : block) {
    peak = std::max(peak, std::abs(weight));
    spoilt += weight * 0;
  }
  const float factor = peak > 1e-30F && spoilt == 0 ? 127 / peak : 0;
  for (const float weight : block) {
    *out++ = factor > 0 ? static_cast<std::int8_t>(weight * factor + std::copysign(0.5F, weight)) : std::int8_t{0};
  }
  return to_float16(peak / 127 + spoilt);
}

void release(const Tensor& tensor) {
  if (tensor.file) tensor.file->release();
}

}  // namespace

Weights upload_matrix(const Matrix& matrix, Arena& arena) {
  Weights weights{.type = type_for(matrix.arithmetic),
                  .depth = matrix.taps * matrix.inputs,
                  .results = matrix.results(),
                  .padded_results = round_up(matrix.results(), 16),
                  .gated = matrix.gated};
  const std::size_t count = std::size_t{1} * weights.rows() * weights.depth;
  if (weights.type == WeightType::Int8) {
    std::vector<std::int8_t> values(count);
    std::vector<std::uint16_t> scales(count / block_size);
    convert_rows(matrix, weights, [&](std::size_t first, std::span<const float> row, int output) {
      const auto blocks = matrix.taps == 1 ? matrix.q4_blocks(output, 0) : std::span<const Q4Block>();
      for (std::size_t i = 0; i < row.size(); i += block_size) {
        std::uint16_t& scale = scales[(first + i) / block_size];
        if (blocks.empty()) {
          scale = quantise_block(row.subspan(i, block_size), &values[first + i]);
        } else {
          scale = blocks[i / block_size].scale;
          blocks[i / block_size].widen(&values[first + i]);
        }
      }
    });
    weights.values = arena.upload(values);
    weights.scales = arena.upload(scales);
  } else if (weights.type == WeightType::Bf16) {
    std::vector<std::uint16_t> values(count);
    convert_rows(matrix, weights, [&](std::size_t first, std::span<const float> row, int /*output*/) {
      std::ranges::transform(row, &values[first], [](float weight) { return to_bfloat16(weight); });
    });
    weights.values = arena.upload(values);
  } else {
    std::vector<float> values(count);
    convert_rows(matrix, weights, [&](std::size_t first, std::span<const float> row, int /*output*/) {
      std::ranges::copy(row, &values[first]);
    });
    weights.values = arena.upload(values);
  }
  release(matrix.parts.front().tensor);
  return weights;
}

EmbeddingTerm upload_table(const Table& table, Arena& arena) {
  const Tensor& tensor = table.tensor;
  EmbeddingTerm term{.bfloat16 = tensor.type == NumberType::Bf16 && table.divisors.empty()};
  if (term.bfloat16) {
    const std::span bytes = tensor.bytes();
    auto* uploaded = arena.reserve<std::byte>(bytes.size());
    arena.fill(uploaded, bytes);
    term.table = uploaded;
  } else {
    std::vector<float> values = tensor.values();
    for (std::size_t i = 0; !table.divisors.empty() && i < values.size(); ++i)
      values[i] /= table.divisors[i / tensor.shape[1]];
    term.table = arena.upload(values);
  }
  release(tensor);
  return term;
}

}  // namespace quaver::cuda
