#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "backend/reference.h"
#include "program/builder.h"

namespace quaver {

using reference::Row;
using reference::Rows;

constexpr int stream_rows = 256;  // the most that play() can give one slot

// A module under construction, and the seeded numbers that its tensors point to.
class Sketch {
 public:
  explicit Sketch(std::uint64_t seed = 1, int max_rows = 3 * stream_rows) : program(module, max_rows), seed_(seed) {}

  Module module;
  ProgramBuilder program;

  int below(int limit);
  // Normally distributed.
  Row values(int count, float deviation = 1, float mean = 0);
  RmsNorm rms_norm(int width) { return {values(width, 0.2F, 1), 1e-2F}; }
  Snake snake(int width) { return {values(width, 1, 3), values(width, 0.2F, 0.7F)}; }

  TableId table(const Row& values, int width, NumberType type = NumberType::F32);
  // `weights` is outputs x taps x inputs. If it is empty they are random, and keep the size of what they multiply.
  MatrixId matrix(Matrix shape, int outputs, Row weights = {}, NumberType type = NumberType::F32);
  // A buffer that holds the row of `values` which the text id names.
  BufferId input(const Row& values, int width);
  // The same, with random rows for three slots.
  BufferId input(int width) { return input(values(3 * stream_rows * width), width); }

 private:
  Tensor tensor(const Row& values, int width, NumberType type);

  std::uint64_t seed_;
  std::uint64_t counter_ = 0;
  std::deque<std::vector<std::byte>> stored_;
};

// A transformer layer and then a stage of a vocoder: every operation that keeps something between steps.
// A span may have up to 45 rows.
void describe_network(Sketch& sketch, Arithmetic arithmetic, bool ring);

// The next rows of one slot.
struct Piece {
  int slot = 0;
  int rows = 1;
};
using Plan = std::vector<std::vector<Piece>>;  // by step

// Loads a module and runs its first program, with scattered pages. A row's text id is its slot times stream_rows, plus
// its position. Returns each slot's results, end to end.
Rows play(Backend& backend, const Module& module, const Plan& plan);

// Slots 0, 1 and 2, in pieces of random length, company and order.
Plan random_plan(Sketch& sketch, int rows, int longest_piece);

Step complete(Backend& backend, Step step);

// The largest difference, as a share of the largest expected value or of 1. Infinite if sizes differ or one is NaN.
double worst_error(const Rows& actual, const Rows& expected);
bool same_bytes(const Row& a, const Row& b);

}  // namespace quaver
