#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "core/numbers.h"
#include "program/operations.h"
#include "program/weights.h"

namespace quaver {

constexpr int page_positions = 16;

// Each row of a step has `steps` x `width` values.
struct Buffer {
  int steps = 1;
  int width = 0;
  bool per_span = false;   // one row for each span, however many rows the span has
  std::size_t offset = 0;  // in the program's scratch, in floats
};

// Floats that a slot keeps between steps. They are zero when it starts.
struct State {
  int size = 0;
};

// Keys and values, in pages.
struct Cache {
  int layers = 0;
  int heads = 0;
  int head_size = 0;
  bool bfloat16 = false;
  int ring_pages = 0;  // each slot has this many and reuses them in turn; 0 if spans bring their own page lists

  // The keys and values of one head of one layer in one page.
  [[nodiscard]] std::size_t head_page_bytes() const {
    return std::size_t{2} * page_positions * head_size * (bfloat16 ? 2 : 4);
  }
  [[nodiscard]] std::size_t page_bytes() const { return head_page_bytes() * heads * layers; }
};

struct Program {
  int max_rows = 0;
  std::vector<Buffer> buffers;
  std::vector<Operation> operations;
  BufferId input;   // copied from Step::input, if there is one
  BufferId result;  // copied to Step::values, if there is one
  std::size_t scratch_size = 0;

  [[nodiscard]] const Buffer& buffer(BufferId id) const { return buffers[id.index]; }
  // Input steps for each product.
  [[nodiscard]] int stride(const Linear& linear) const {
    return ceil_div(buffer(linear.input).steps, buffer(linear.output).steps);
  }
};

// Programs that share weights and slots.
struct Module {
  int codes_per_frame = 0;
  std::vector<Matrix> matrices;
  std::vector<Table> tables;
  std::vector<State> states;
  std::vector<Cache> caches;
  std::vector<Program> programs;
  // A back end may call it between pieces of loading, and must then bear being used for steps until it returns.
  std::function<void()> pause;

  [[nodiscard]] std::vector<std::string> buffer_names() const;
};

// Sets the buffers' offsets and the scratch size, so that buffers which are never live together share memory.
void plan_buffers(Program& program);

}  // namespace quaver
