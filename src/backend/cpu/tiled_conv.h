#pragma once

#include <span>
#include <vector>

#include "backend/cpu/run.h"

namespace quaver::cpu {

// Outputs that lie a dilation apart, within one row. As tiles never span rows, a result does not depend on how rows are
// grouped into steps.
struct Tile {
  int first = 0;
  int count = 0;
};

// Runs a convolution as kernels/winograd.h describes. Its members are working memory.
class TiledConvRunner {
 public:
  // `first_taps` has, for each output step, the oldest of `steps` that it reads.
  void run(const Run& run, const Linear& linear, std::span<const float* const> steps, std::span<const int> first_taps);

 private:
  std::vector<Tile> tiles_;
  Pages encoded_;
  ThreadScratch scratch_;
};

}  // namespace quaver::cpu
