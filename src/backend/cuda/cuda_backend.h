#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "backend/cuda/runtime.h"
#include "program/backend.h"

namespace quaver::cuda {

// How products are multiplied. Any choice but Measured is for tests and diagnosis, and falls back to Plain where its
// kernel does not apply.
enum class Kernels {
  Measured,  // for each shape and batch size, the fastest of those that match the plain path on this GPU
  Plain,
  Thin,
  SmallTiles,
  LargeTiles,
};

struct CudaOptions {
  int slots = 1;
  // For each module with a paged cache: `pages`, or as many as fit in four fifths of the free memory, but no fewer than
  // `least_pages`.
  int pages = 1;
  int least_pages = 1;
  Kernels kernels = Kernels::Measured;
  std::filesystem::path tuning_file;  // remembers which kernels were fastest; none if it is empty
};

// Takes all of its memory, and captures all of its graphs, in load(). A step with dumps runs without a graph, and
// blocks. Only programs with a result have a background lane.
class CudaBackend : public Backend {
 public:
  explicit CudaBackend(CudaOptions options);
  ~CudaBackend() override;

  ModuleId load(Module module) override;
  void unload() override;
  [[nodiscard]] ProgramCost cost(ModuleId module, ProgramId program) const override;
  [[nodiscard]] int max_rows() const override { return 512; }
  [[nodiscard]] int pages(ModuleId module) const override;

  void submit(Step& step) override;
  [[nodiscard]] bool ready() override;
  Step& wait() override;
  [[nodiscard]] int queue_depth() const override { return 2; }

  // Of the GPU's memory, not counting the driver's own.
  [[nodiscard]] std::size_t reserved_bytes() const;
  // A line for each tuned kernel that did not match the plain path, and so is not used.
  [[nodiscard]] const std::vector<std::string>& rejected_kernels() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quaver::cuda
