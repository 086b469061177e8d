#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "backend/cuda/arena.h"
#include "backend/cuda/cuda_backend.h"
#include "backend/cuda/kernels/kernels.h"
#include "backend/cuda/table.h"

namespace quaver::cuda {

// An operation as its kernels take it.
using Arguments = std::variant<Product, Depthwise, Heads, Embedding, LastNorm, Draw>;

// A module's weights, slots and pages on the GPU, and the working memory of each of its lanes.
class LoadedModule {
 public:
  struct LaneMemory {
    std::byte* table = nullptr;
    int* reports = nullptr;
    float* scratch = nullptr;
    ProductMemory product;
  };

  LoadedModule(Module module, const CudaOptions& options, const GpuInfo& gpu, const Queue& queue);

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] int slots() const { return slots_; }
  [[nodiscard]] int pages() const { return pages_; }  // 0 if it has no paged cache
  [[nodiscard]] std::size_t bytes() const { return arena_.bytes(); }
  [[nodiscard]] ProgramCost cost(ProgramId program) const;

  [[nodiscard]] const LaneMemory& memory(Lane lane) const { return lanes_[static_cast<int>(lane)]; }
  [[nodiscard]] const std::vector<CachePages>& caches() const { return caches_; }
  [[nodiscard]] TableLayout layout(int bucket) const { return {bucket, module_.codes_per_frame, pages_, given_width_}; }
  [[nodiscard]] Batch batch(Lane lane, int bucket) const;
  void copy_slot(const Queue& queue, int from, int to) const;
  // By operation.
  [[nodiscard]] std::vector<Arguments> arguments(ProgramId program, Lane lane, int bucket);

 private:
  class Binder;

  void reserve_slots(const GpuInfo& gpu);
  void reserve_lane(Lane lane);
  void reserve_pages(const CudaOptions& options);
  // Equal vectors are uploaded once, so every layer of the predictor is there once, not once for each code.
  const float* constant(const std::vector<float>& values);

  Module module_;
  Arena arena_;
  int slots_;
  int pages_ = 0;
  int given_width_ = 0;  // of the widest embedding
  std::vector<Weights> matrices_;
  std::vector<EmbeddingTerm> tables_;
  std::vector<std::size_t> state_offsets_;
  std::vector<CachePages> caches_;
  Batch slot_memory_;
  LaneMemory lanes_[2];
  std::map<std::string, const float*> constants_;
  std::map<const EmbedSum*, const EmbeddingTerm*> terms_;
};

}  // namespace quaver::cuda
