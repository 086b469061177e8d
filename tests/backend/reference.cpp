#include "backend/reference.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/numbers.h"
#include "core/random.h"

namespace quaver::reference {
namespace {

constexpr float masked = -std::numeric_limits<float>::infinity();

// In double, so that the order of a sum is no part of the definition.
double dot(const Row& a, const Row& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += double{a[i]} * b[i];
  return sum;
}

double sum_of(const Row& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

Row slice(const Row& row, std::ptrdiff_t index, std::ptrdiff_t size) {
  return {row.begin() + index * size, row.begin() + (index + 1) * size};
}

void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

Row transformed(Row x, std::monostate /*none*/) { return x; }

Row transformed(Row x, const RmsNorm& norm) {
  const auto root = static_cast<float>(std::sqrt(dot(x, x) / static_cast<double>(x.size()) + norm.epsilon));
  for (std::size_t i = 0; i < norm.weight.size(); ++i) x[i] = norm.weight[i] * (x[i] / root);
  return x;
}

Row transformed(Row x, const LayerNorm& norm) {
  const auto mean = static_cast<float>(sum_of(x) / static_cast<double>(x.size()));
  for (float& value : x) value -= mean;
  x = transformed(x, RmsNorm{norm.weight, norm.epsilon});
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += norm.bias[i];
  return x;
}

Row transformed(Row x, const Snake& snake) {
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] += snake.gain[i] * std::pow(std::sin(snake.frequency[i] * x[i]), 2.0F);
  return x;
}

Row transformed(Row x, Elu /*elu*/) {
  for (float& value : x) value = value < 0 ? std::expm1(value) : value;
  return x;
}

float activated(float x, Activation activation) {
  if (activation == Activation::Silu) return x / (1 + std::exp(-x));
  if (activation == Activation::Gelu) return x / 2 * (1 + std::erf(x / std::sqrt(2.0F)));
  if (activation == Activation::Clamp) return std::isfinite(x) ? std::clamp(x, -1.0F, 1.0F) : NAN;
  return x;
}

Row rounded(Row x, Rounding rounding) {
  for (std::size_t first = 0; rounding == Rounding::Q8 && first < x.size(); first += block_size) {
    const std::span block = std::span(x).subspan(first, block_size);
    float scale = 0;
    for (const float value : block) scale = std::max(scale, std::abs(value) / 127);
    for (float& value : block) value = scale > 0 ? std::round(value / scale) * from_float16(to_float16(scale)) : 0;
  }
  return x;
}

// Q4_0. So coarse a rounding is part of the definition, or a test would have to allow for almost any error.
Row in_four_bits(Row x) {
  for (std::size_t first = 0; first < x.size(); first += block_size) {
    const std::span block = std::span(x).subspan(first, block_size);
    const float scale = std::ranges::max(block, {}, [](float value) { return std::abs(value); }) / -8;
    const float inverse = scale == 0 ? 0 : 1 / scale;
    for (float& value : block) {
      value = (std::min(std::floor(value * inverse + 8.5F), 15.0F) - 8) * from_float16(to_float16(scale));
    }
  }
  return x;
}

Row rotated(Row head, float base, int position) {
  const std::size_t half = head.size() / 2;
  for (std::size_t i = 0; i < half; ++i) {
    const float frequency = 1 / std::pow(base, static_cast<float>(i) / static_cast<float>(half));
    const float angle = frequency * static_cast<float>(position);
    const float first = head[i];
    head[i] = first * std::cos(angle) - head[half + i] * std::sin(angle);
    head[half + i] = head[half + i] * std::cos(angle) + first * std::sin(angle);
  }
  return head;
}

Row softmax(Row scores) {
  const float peak = std::ranges::max(scores);
  for (float& score : scores) score = std::exp(score - peak);
  const auto total = static_cast<float>(sum_of(scores));
  for (float& score : scores) score /= total;
  return scores;
}

// `chance` is uniform in [0, 1).
std::int32_t draw(Row scores, const Sampling& sampling, double chance) {
  if (!sampling.sample) return static_cast<std::int32_t>(std::ranges::max_element(scores) - scores.begin());
  for (float& score : scores) score /= sampling.temperature;
  Row ranked = scores;
  std::ranges::sort(ranked, std::greater());
  std::size_t kept = sampling.top_k > 0 ? std::min<std::size_t>(sampling.top_k, ranked.size()) : ranked.size();
  if (sampling.top_p < 1) {
    const Row shares = softmax(slice(ranked, 0, static_cast<std::ptrdiff_t>(kept)));
    kept = 1;
    for (double sum = shares[0]; sum < sampling.top_p && kept < shares.size(); ++kept) sum += shares[kept];
  }
  std::ranges::replace_if(scores, [&](float score) { return score < ranked[kept - 1]; }, masked);

  const Row shares = softmax(scores);
  std::int32_t chosen = 0;
  for (std::int32_t id = 0; id < std::ssize(shares) && chance >= 0; chance -= shares[id++]) {
    if (shares[id] > 0) chosen = id;
  }
  return chosen;
}

}  // namespace

// One span's way through one program.
class ReferenceBackend::Pass {
 public:
  Pass(Loaded& loaded, Step& step, const Span& span, int first_row, Rounding rounding)
      : loaded_(loaded), step_(step), span_(span), first_row_(first_row), rounding_(rounding) {}

  void run() {
    if (program_.input) {
      const Buffer& shape = program_.buffer(program_.input);
      auto in = step_.input.begin() + std::ptrdiff_t{first_row_} * shape.steps * shape.width;
      for (Row& row : buffer(program_.input)) in = std::ranges::copy_n(in, shape.width, row.begin()).in;
    }
    for (const Operation& operation : program_.operations) {
      std::visit([&](const auto& kind) { apply(kind); }, operation.kind);
      if (span_.dumps == nullptr || !operation.output() || !span_.dumps->contains(operation.name)) continue;
      const Buffer& shape = program_.buffer(operation.output());
      if (shape.per_span && !span_.draws) continue;
      Dump& dump = span_.dumps->at(operation.name);
      dump.width = shape.width;
      for (const Row& row : buffer(operation.output())) append(dump.values, row);
    }
    if (!program_.result) return;
    const Buffer& shape = program_.buffer(program_.result);
    auto out = step_.values.begin() + std::ptrdiff_t{first_row_} * shape.steps * shape.width;
    for (const Row& row : buffer(program_.result)) out = std::ranges::copy(row, out).out;
  }

 private:
  // Zero at first.
  Rows& buffer(BufferId id) {
    const Buffer& shape = program_.buffer(id);
    const int steps = (shape.per_span ? 1 : span_.rows) * shape.steps;
    return buffers_.try_emplace(id.index, steps, Row(shape.width)).first->second;
  }

  // The history and then the input. Its end becomes the history.
  Rows with_history(BufferId input, StateId history) {
    Rows steps = buffer(input);
    if (!history) return steps;
    Row& state = slot_.states[history.index];
    const std::ptrdiff_t width = std::ssize(steps[0]);
    const std::ptrdiff_t kept = std::ssize(state) / width;
    for (std::ptrdiff_t i = 0; i < kept; ++i) steps.insert(steps.begin() + i, slice(state, i, width));
    state.clear();
    for (auto step = steps.end() - kept; step != steps.end(); ++step) append(state, *step);
    return steps;
  }

  void apply(const Linear& linear) {
    const Matrix& matrix = module_.matrices[linear.matrix.index];
    Rows steps = with_history(linear.input, linear.history);
    for (Row& step : steps) {
      step =
          rounded(std::visit([&](const auto& kind) { return transformed(step, kind); }, linear.transform), rounding_);
    }
    const std::size_t stride = program_.stride(linear);
    Rows sums(buffer(linear.input).size() / stride, Row(matrix.outputs()));
    Row weights(matrix.inputs);
    for (int output = 0; output < matrix.outputs(); ++output) {
      for (int tap = 0; tap < matrix.taps; ++tap) {
        matrix.read(output, tap, weights);
        weights = matrix.arithmetic == Arithmetic::Int4 ? in_four_bits(weights) : rounded(weights, rounding_);
        for (std::size_t t = 0; t < sums.size(); ++t) {
          sums[t][output] += static_cast<float>(dot(weights, steps[t * stride + tap * linear.dilation]));
        }
      }
    }

    Rows& out = buffer(linear.output);
    const std::size_t results = matrix.results();
    const std::size_t width = out[0].size();
    for (std::size_t t = 0; t < sums.size(); ++t) {
      for (std::size_t i = 0; i < results; ++i) {
        float value = matrix.gated ? activated(sums[t][i], Activation::Silu) * sums[t][results + i] : sums[t][i];
        value = activated(value + (linear.bias.empty() ? 0 : linear.bias[i]), linear.activation);
        float& target = out[(t * results + i) / width][i % width];
        target = (linear.accumulate ? target : 0) + value * (linear.scale.empty() ? 1 : linear.scale[i]);
      }
    }
  }

  void apply(const DepthwiseConv& conv) {
    const Rows steps = with_history(conv.input, conv.history);
    Rows& out = buffer(conv.output);
    const std::size_t width = conv.bias.size();
    for (std::size_t t = 0; t < out.size(); ++t) {
      out[t] = conv.bias;
      for (int tap = 0; tap < conv.taps; ++tap) {
        for (std::size_t i = 0; i < width; ++i) out[t][i] += conv.weight[tap * width + i] * steps[t + tap][i];
      }
    }
  }

  Entry& cached(const Attention& attention, int position) {
    const int cache = attention.cache.index;
    if (module_.caches[cache].ring_pages > 0) return slot_.rings[{cache, attention.layer, position}];
    return loaded_.pages[span_.pages[position / page_positions]][{cache, attention.layer, position % page_positions}];
  }

  void apply(const Attention& attention) {
    const Cache& cache = module_.caches[attention.cache.index];
    const int size = cache.head_size;
    int position = span_.position * program_.buffer(attention.input).steps + attention.position_offset;
    for (int t = 0; t < std::ssize(buffer(attention.input)); ++t, ++position) {
      const Row& input = buffer(attention.input)[t];
      const auto head_at = [&](int index, const RmsNorm& norm) {
        return rotated(transformed(slice(input, index, size), norm), attention.rope_base, position);
      };
      Entry& entry = cached(attention, position) = {};
      for (int head = 0; head < cache.heads; ++head) {
        append(entry.keys, head_at(attention.heads + head, attention.key_norm));
        append(entry.values, slice(input, attention.heads + cache.heads + head, size));
      }
      for (Row* stored : {&entry.keys, &entry.values}) {
        for (float& value : *stored) value = cache.bfloat16 ? from_bfloat16(to_bfloat16(value)) : value;
      }

      const int oldest = attention.window > 0 ? std::max(0, position - attention.window + 1) : 0;
      Row& out = buffer(attention.output)[t];
      for (int head = 0; head < attention.heads; ++head) {
        const int shared = head / (attention.heads / cache.heads);
        const Row query = head_at(head, attention.query_norm);
        Row scores;
        for (int seen = oldest; seen <= position; ++seen) {
          const Row key = slice(cached(attention, seen).keys, shared, size);
          scores.push_back(static_cast<float>(dot(query, key) / std::sqrt(size)));
        }
        const Row shares = softmax(scores);
        for (int seen = oldest; seen <= position; ++seen) {
          const Row& values = cached(attention, seen).values;
          for (int i = 0; i < size; ++i) out[head * size + i] += shares[seen - oldest] * values[shared * size + i];
        }
      }
    }
  }

  Row embedding(const EmbedSum::Term& term, int row) {
    if (term.state) return slot_.states[term.state.index];
    std::int32_t id =
        term.index == EmbedSum::text ? step_.text_ids[row] : step_.codes[row * module_.codes_per_frame + term.index];
    if (id == slot_code) id = slot_.codes[term.index];
    if (id == no_code) return {};
    if (id == given_code) return {span_.given.begin(), span_.given.end()};
    const Table& table = module_.tables[term.table.index];
    Row values(table.tensor.shape[1]);
    table.tensor.read(id * std::ssize(values), values);
    for (float& value : values) value /= table.divisors.empty() ? 1 : table.divisors[id];
    return values;
  }

  void apply(const EmbedSum& embed) {
    if (!embed.accumulate) buffers_.erase(embed.output.index);
    for (int row = 0; row < span_.rows; ++row) {
      for (const EmbedSum::Term& term : embed.terms) {
        const Row values = embedding(term, first_row_ + row);
        Row& out = buffer(embed.output)[row * program_.buffer(embed.output).steps + term.step];
        for (std::size_t i = 0; i < values.size(); ++i) out[i] += values[i];
      }
    }
  }

  void apply(const FinalNorm& norm) {
    buffer(norm.output) = {transformed(buffer(norm.input).back(), norm.norm)};
    if (norm.copy) slot_.states[norm.copy.index] = buffer(norm.output)[0];
  }

  void apply(const Sample& sample) {
    if (!span_.draws || slot_.status != SlotStatus::Running) return;
    Row scores = buffer(sample.input)[0];
    if (!std::isfinite(sum_of(scores))) {
      slot_.status = SlotStatus::Failed;
      return;
    }
    const Sampling& sampling = span_.sampling;
    const bool may_end = sampling.may_end && span_.frame >= sample.min_frames;
    for (int id = 0; id < std::ssize(scores); ++id) {
      if (sample.end_id >= 0 && slot_.penalised.contains(id)) {
        scores[id] *= scores[id] > 0 ? 1 / sampling.repetition_penalty : sampling.repetition_penalty;
      }
      if (id >= sample.audio_codes && (id != sample.end_id || !may_end)) scores[id] = masked;
    }
    const float chance = random_uniform(sampling.seed, span_.frame * module_.codes_per_frame + sample.code);
    const std::int32_t code = span_.forced.empty() ? draw(scores, sampling, chance) : span_.forced[sample.code];
    slot_.codes[sample.code] = code;
    if (code == sample.end_id) slot_.status = SlotStatus::Ended;
    if (sample.end_id >= 0) slot_.penalised.insert(code);
  }

  Loaded& loaded_;
  Step& step_;
  const Span& span_;
  int first_row_;
  Rounding rounding_;
  const Module& module_ = loaded_.module;
  const Program& program_ = module_.programs[step_.program.index];
  Slot& slot_ = loaded_.slots.at(span_.slot);
  std::map<int, Rows> buffers_;
};

ModuleId ReferenceBackend::load(Module module) {
  modules_.push_back({std::move(module)});
  return {static_cast<int>(modules_.size()) - 1};
}

ProgramCost ReferenceBackend::cost(ModuleId module, ProgramId program) const {
  const Module& described = modules_[module.index].module;
  const Program& steps = described.programs[program.index];
  ProgramCost cost;
  for (const Operation& operation : steps.operations) {
    if (const auto* linear = std::get_if<Linear>(&operation.kind)) {
      const Matrix& matrix = described.matrices[linear->matrix.index];
      const double weights = 1.0 * matrix.outputs() * matrix.taps * matrix.inputs;
      cost.weight_bytes += weights * sizeof(float);
      cost.multiply_adds_per_row += weights * steps.buffer(linear->input).steps;
    }
  }
  return cost;
}

Step& ReferenceBackend::wait() {
  Step& step = *queue_.front();
  queue_.pop_front();
  Loaded& loaded = modules_[step.module.index];
  const Program& program = loaded.module.programs[step.program.index];
  for (const PageCopy& copy : step.page_copies) loaded.pages[copy.to] = loaded.pages[copy.from];

  step.drawn.clear();
  int rows = 0;
  for (Span& span : step.spans) {
    Slot& slot = loaded.slots[span.slot];
    if (span.starts) {
      slot = {.codes = std::vector(loaded.module.codes_per_frame, no_code)};
      for (const State& state : loaded.module.states) slot.states.emplace_back(state.size);
    }
    if (span.restore_from >= 0) slot = loaded.slots[span.restore_from];
    if (program.result) {
      const Buffer& result = program.buffer(program.result);
      step.values.resize(std::size_t{1} * (rows + span.rows) * result.steps * result.width);
    }
    if (slot.status == SlotStatus::Running) Pass(loaded, step, span, rows, rounding_).run();
    if (span.save_to >= 0) loaded.slots[span.save_to] = slot;
    rows += span.rows;
    span.status = slot.status;
    step.drawn.insert(step.drawn.end(), slot.codes.begin(), slot.codes.end());
  }
  return step;
}

}  // namespace quaver::reference
