// The small operations that take one row at a time.

#include "backend/cuda/kernels/common.h"

namespace quaver::cuda {
namespace {

constexpr int threads = 256;

QUAVER_DEVICE float term_value(const Embedding& embedding, const EmbeddingTerm& term, int row, int channel) {
  const Batch& batch = embedding.batch;
  const int span = batch.row_spans[row];
  if (term.table == nullptr) return states_of(batch, span)[term.state + channel];
  int id =
      term.index == EmbedSum::text ? batch.text_ids[row] : row_at(batch.codes, row, batch.codes_per_frame)[term.index];
  if (id == slot_code) id = row_at(batch.slot_codes, batch.spans[span].slot, batch.codes_per_frame)[term.index];
  if (id == no_code) return 0;
  if (id == given_code) return float_from_bits(batch.lists[batch.spans[span].given + channel]);
  const int width = embedding.output.width;
  if (!term.bfloat16) return row_at(static_cast<const float*>(term.table), id, width)[channel];
  return float_from_bits(std::uint32_t{row_at(static_cast<const std::uint16_t*>(term.table), id, width)[channel]}
                         << 16);
}

QUAVER_KERNEL(threads) embed_kernel(Embedding embedding) {
  const Steps& output = embedding.output;
  const int step = block_x();
  const int channel = block_y() * threads + thread_index();
  if (step >= step_count(embedding.batch, output) || channel >= output.width) return;
  float* target = row_at(output.data, step, output.width) + channel;
  float sum = embedding.accumulate ? *target : 0;
  for (int i = 0; i < embedding.term_count; ++i) {
    const EmbeddingTerm& term = embedding.terms[i];
    if (term.step == step % output.steps) sum += term_value(embedding, term, step / output.steps, channel);
  }
  *target = sum;
}

QUAVER_KERNEL(threads) last_norm_kernel(LastNorm norm) {
  const Batch& batch = norm.batch;
  if (block_x() >= batch.counts->spans) return;
  const SpanSteps span = steps_of_span(batch, norm.input, block_x());
  const int width = norm.input.width;
  const float* row = row_at(norm.input.data, span.first + span.count - 1, width);
  float squares = 0;
  for (int i = thread_index(); i < width; i += threads) squares += row[i] * row[i];
  const float factor = rms_factor(across_block<threads>(squares, shared_memory<float>()), width, norm.norm.epsilon);
  const bool copies = norm.copies && is_active(batch, span.span);
  for (int i = thread_index(); i < width; i += threads) {
    const float value = row[i] * factor * norm.norm.first[i];
    row_at(norm.output, span.span, width)[i] = value;
    if (copies) states_of(batch, span.span)[norm.state + i] = value;
  }
}

QUAVER_KERNEL(threads) depthwise_kernel(Depthwise conv) {
  const int step = block_x();
  const int width = conv.source.input.width;
  const int channel = block_y() * threads + thread_index();
  if (step >= step_count(conv.batch, conv.source.input) || channel >= width) return;
  float sum = conv.bias[channel];
  for (int tap = 0; tap < conv.source.taps; ++tap) {
    sum += row_at(conv.weight, tap, width)[channel] * tap_input(conv.batch, conv.source, step, tap)[channel];
  }
  row_at(conv.output, step, width)[channel] = sum;
}

Launch thread_per_value(const Batch& batch, const Steps& buffer) {
  return {batch.bucket * buffer.steps, ceil_div(buffer.width, threads), threads};
}

}  // namespace

void embed(const Queue& queue, const Embedding& embedding) {
  launch(queue, embed_kernel, thread_per_value(embedding.batch, embedding.output), embedding);
}

void norm_last_steps(const Queue& queue, const LastNorm& norm) {
  launch(queue, last_norm_kernel, {norm.batch.bucket, 1, threads, threads / warp_size * sizeof(float)}, norm);
}

void convolve_depthwise(const Queue& queue, const Depthwise& conv) {
  launch(queue, depthwise_kernel, thread_per_value(conv.batch, conv.source.input), conv);
}

}  // namespace quaver::cuda
