#pragma once

#include <string>

#include "program/program.h"

namespace quaver {

MatrixId add_matrix(Module& module, Matrix matrix);
TableId add_table(Module& module, Table table);
StateId add_state(Module& module, int size);
CacheId add_cache(Module& module, const Cache& cache);

// Records one program of a module. Each call declares the operation's output, unless it accumulates into one, and any
// history that it needs, and returns the output.
class ProgramBuilder {
 public:
  ProgramBuilder(Module& module, int max_rows) : module_(module) { program_.max_rows = max_rows; }

  [[nodiscard]] Module& module() const { return module_; }

  BufferId input(int steps, int width);
  // `stride` is the number of output steps for each input step.
  BufferId linear(const std::string& name, Linear operation, int stride = 1);
  // `stride` is the number of input steps for each output step, and less than the number of taps.
  BufferId strided_conv(const std::string& name, Linear operation, int stride);
  BufferId depthwise_conv(const std::string& name, DepthwiseConv operation);
  BufferId attention(const std::string& name, Attention operation);
  BufferId embed_sum(const std::string& name, EmbedSum operation);
  BufferId final_norm(const std::string& name, FinalNorm operation);
  void sample(const Sample& operation);

  ProgramId finish(BufferId result = {});

 private:
  template <class Kind>
  BufferId record(const std::string& name, Kind operation, const Buffer& output);

  Module& module_;
  Program program_;
};

}  // namespace quaver
