#include "backend/cpu/attention.h"

#include <algorithm>
#include <cmath>

namespace quaver::cpu {

const float* AttentionRunner::rotations(float base, int head_size, int positions) {
  std::vector<float>& table = rotations_[{base, head_size}];
  const int half = head_size / 2;
  if (std::ssize(table) / 2 / head_size >= positions) return table.data();
  const std::vector<float> frequencies = rope_frequencies(base, head_size);
  for (auto position = std::ssize(table) / 2 / head_size; position < positions; ++position) {
    table.resize(table.size() + std::size_t{2} * head_size);
    float* row = &table[position * 2 * head_size];
    for (int i = 0; i < half; ++i) {
      const float angle = frequencies[i] * static_cast<float>(position);  // in float32, as the official code has it
      row[i] = row[half + i] = std::cos(angle);
      row[head_size + half + i] = std::sin(angle);
      row[head_size + i] = -row[head_size + half + i];
    }
  }
  return table.data();
}

void AttentionRunner::run(const Run& run, const Attention& attention) {
  const Cache& cache = run.module().caches[attention.cache.index];
  const int steps_per_row = run.program.buffer(attention.input).steps;
  const auto start_of = [&](const Span& span) { return span.position * steps_per_row + attention.position_offset; };
  const auto oldest_for = [&](int position) {
    return attention.window > 0 ? std::max(0, position + 1 - attention.window) : 0;
  };

  pages_.clear();
  span_pages_.clear();
  int positions = 0;
  int longest = 0;
  for (const ActiveSpan& active : run.spans) {
    const int start = start_of(*active.span);
    const int end = start + active.span->rows * steps_per_row;
    positions = std::max(positions, end);
    longest = std::max(longest, end - start);
    span_pages_.push_back(pages_.size());
    for (int page = oldest_for(start) / page_positions; page * page_positions < end; ++page) {
      pages_.push_back(run.loaded.page(attention.cache, *active.span, page));
    }
  }
  const int size = cache.head_size;
  const int queries = attention.heads / cache.heads;
  const float* rotation = rotations(attention.rope_base, size, positions);
  scratch_.reserve(run.pool, 4 * size + 2 * round_up(positions - oldest_for(positions - 1), 16));

  // Heads are the outer loop, so that every thread has its part of a long span.
  const int spans = static_cast<int>(run.spans.size());
  const auto attend = [&](int task, int thread, int first_step, int stride, bool stores, bool reads) {
    const int head = task / spans;
    const ActiveSpan& active = run.spans[task % spans];
    const SpanView input = run.view(attention.input, active);
    const SpanView output = run.view(attention.output, active);
    const int start = start_of(*active.span);
    const HeadCache head_cache{.pages = &pages_[span_pages_[task % spans]],
                               .first_page = oldest_for(start) / page_positions,
                               .offset = (attention.layer * cache.heads + head) * cache.head_page_bytes(),
                               .bfloat16 = cache.bfloat16};
    for (int step = first_step; step < input.steps; step += stride) {
      const float* key = input.step(step) + (attention.heads + head) * size;
      run.set.vector.attend({.attention = &attention,
                             .head_size = size,
                             .queries = reads ? queries : 0,
                             .query = input.step(step) + head * queries * size,
                             .key = stores ? key : nullptr,
                             .value = key + cache.heads * size,
                             .rotation = rotation + std::ptrdiff_t{start + step} * 2 * size,
                             .cache = head_cache,
                             .first_position = oldest_for(start + step),
                             .position = start + step,
                             .scratch = scratch_[thread],
                             .output = output.step(step) + head * queries * size});
    }
  };
  const int tasks = cache.heads * spans;
  if (run.pool.threads() <= cache.heads || longest == 1 || cache.ring_pages > 0) {
    run.pool.run(tasks, [&](int task, int thread) { attend(task, thread, 0, 1, true, true); });
    return;
  }
  // With more threads than heads, a prompt's positions are dealt out too, once all of its keys are in the cache.
  const int hands = std::min(longest, ceil_div(2 * run.pool.threads(), cache.heads));
  for (const bool reads : {false, true}) {
    run.pool.run(tasks * hands,
                 [&](int task, int thread) { attend(task / hands, thread, task % hands, hands, !reads, reads); });
  }
}

}  // namespace quaver::cpu
