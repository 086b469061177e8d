#pragma once

#include <vector>

#include "backend/cpu/run.h"
#include "backend/cpu/tiled_conv.h"

namespace quaver::cpu {

// Runs matrix products and convolutions. Its members are working memory, which stops growing after the largest step.
class LinearRunner {
 public:
  void run(const Run& run, const Linear& linear);
  void run(const Run& run, const DepthwiseConv& conv);

 private:
  void list_steps(const Run& run, BufferId input, StateId history, int stride = 1);
  void encode(const Run& run, const Linear& linear, int first, int most, int thread, std::byte* out) const;
  // Each thread encodes a few rows, and multiplies them while they are still in its cache. For many rows and one tap.
  void multiply_in_turns(const Run& run, const Linear& linear);
  // All rows are encoded, and then the threads share out the panels.
  void multiply_at_once(const Run& run, const Linear& linear);

  std::vector<const float*> steps_;  // each span's history, then its input
  std::vector<int> first_taps_;      // for each output row, the oldest of steps_ that it reads
  Pages encoded_;                    // steps_ in the matrix's format
  ThreadScratch scratch_;
  TiledConvRunner tiled_;
};

}  // namespace quaver::cpu
