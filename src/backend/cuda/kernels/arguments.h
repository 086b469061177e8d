#pragma once

// What the host hands to kernels. Every pointer is to the GPU's memory.

#include <cstddef>
#include <cstdint>

#include "program/program.h"
#include "program/step.h"

namespace quaver::cuda {

struct BatchCounts {
  int rows = 0;
  int spans = 0;
  int page_copies = 0;  // pairs of numbers, at the start of Batch::lists
};

struct SpanEntry {
  Sampling sampling;
  int slot = 0;
  int position = 0;
  int first_row = 0;
  int rows = 0;
  int frame = 0;
  int pages = 0;    // an index into Batch::lists
  int forced = -1;  // the same, or -1
  bool starts = false;
  bool draws = false;
  int given = 0;  // where the bits of Span::given lie in Batch::lists
};

// What a step reports of each span: these two, then the slot's codes.
constexpr int report_status = 0;
constexpr int report_active = 1;  // its slot was running as the step began
constexpr int report_codes = 2;

// A step's table, and its module's slots. Launches are sized for `bucket` rows and as many spans, so that one graph
// serves every step that fits; what lies beyond the counts is left alone, or holds rubbish that nothing reads.
struct Batch {
  int bucket = 0;
  int codes_per_frame = 0;
  const BatchCounts* counts = nullptr;
  const SpanEntry* spans = nullptr;
  const int* row_spans = nullptr;
  const std::int32_t* text_ids = nullptr;
  const std::int32_t* codes = nullptr;
  const int* lists = nullptr;
  int* reports = nullptr;  // by span

  // By slot.
  SlotStatus* statuses = nullptr;
  std::int32_t* slot_codes = nullptr;
  std::uint8_t* penalised = nullptr;  // a flag for each id
  int penalised_size = 0;
  float* states = nullptr;
  std::size_t states_size = 0;
};

// One of a program's buffers.
struct Steps {
  float* data = nullptr;
  int steps = 1;  // in a row
  int width = 0;
  bool per_span = false;
};

// The input of a product or a convolution, with what came before it.
struct Source {
  Steps input;
  int taps = 1;
  int dilation = 1;
  std::size_t history = 0;  // in a slot's states

  [[nodiscard]] constexpr int kept_steps() const { return (taps - 1) * dilation; }
};

struct Transform {
  enum Kind { None, RmsNorm, LayerNorm, Snake } kind = None;
  const float* first = nullptr;   // weights or frequencies
  const float* second = nullptr;  // biases or gains
  float epsilon = 0;
};

enum class WeightType { F32, Tf32, Bf16, Int8 };

// Rows of taps x inputs. Rows of zeros make the results up to a multiple of 16; a gated matrix has that many gates, and
// then that many values.
struct Weights {
  WeightType type = WeightType::F32;
  const void* values = nullptr;
  const std::uint16_t* scales = nullptr;  // float16, one per block of Int8 values
  int depth = 0;
  int results = 0;
  int padded_results = 0;
  bool gated = false;

  // Its inputs are rounded to bfloat16.
  [[nodiscard]] constexpr bool is_narrow() const { return type == WeightType::Bf16 || type == WeightType::Int8; }
  [[nodiscard]] constexpr int rows() const { return gated ? 2 * padded_results : padded_results; }
  [[nodiscard]] constexpr std::size_t bytes() const {
    return std::size_t{1} * rows() * depth * (type == WeightType::Int8 ? 1 : type == WeightType::Bf16 ? 2 : 4);
  }
};

struct Product {
  Batch batch;
  Source source;
  Transform transform;
  Weights weights;
  const float* bias = nullptr;
  const float* scale = nullptr;
  Activation activation = Activation::None;
  bool accumulate = false;
  float* output = nullptr;  // `results` for each input step

  const void* next_weights = nullptr;  // of the product that follows
  std::size_t next_bytes = 0;

  [[nodiscard]] constexpr int most_steps() const { return batch.bucket * source.input.steps; }
};

struct Depthwise {
  Batch batch;
  Source source;
  const float* weight = nullptr;
  const float* bias = nullptr;
  float* output = nullptr;
};

// A page holds, for each layer and head, its keys and then its values.
struct CachePages {
  std::byte* data = nullptr;
  std::size_t page_bytes = 0;
  int ring_pages = 0;
  bool bfloat16 = false;
};

constexpr int max_head_size = 128;

struct Heads {
  Batch batch;
  Steps input;
  float* output = nullptr;
  int heads = 0;
  int kv_heads = 0;
  int size = 0;
  Transform query_norm;
  Transform key_norm;
  const float* frequencies = nullptr;  // size / 2
  int window = 0;
  int position_offset = 0;
  int layer = 0;
  CachePages pages;
};

struct EmbeddingTerm {
  const void* table = nullptr;  // none for a state
  bool bfloat16 = false;
  int index = 0;
  int step = 0;
  std::size_t state = 0;
};

struct Embedding {
  Batch batch;
  const EmbeddingTerm* terms = nullptr;
  int term_count = 0;
  bool accumulate = false;
  Steps output;
};

struct LastNorm {
  Batch batch;
  Steps input;
  Transform norm;
  float* output = nullptr;
  bool copies = false;
  std::size_t state = 0;
};

struct Draw {
  Batch batch;
  Steps logits;
  Sample sample;
};

}  // namespace quaver::cuda
