#pragma once

#include <deque>

#include "backend/cpu/executor.h"
#include "program/backend.h"

namespace quaver::cpu {

// The thread that waits for a step is the one that runs it, as the pool's first worker.
class CpuBackend : public Backend {
 public:
  CpuBackend(InstructionSet set, int threads, DiskCache cache = DiskCache())
      : set_(std::move(set)), cache_(std::move(cache)), pool_(threads), executor_(set_, pool_) {}

  ModuleId load(Module module) override;
  void unload() override;
  [[nodiscard]] ProgramCost cost(ModuleId module, ProgramId program) const override;
  void submit(Step& step) override { queue_.push_back(&step); }
  Step& wait() override;
  [[nodiscard]] int queue_depth() const override { return 1; }

 private:
  InstructionSet set_;
  DiskCache cache_;
  ThreadPool pool_;
  Executor executor_;
  std::deque<LoadedModule> modules_;
  std::deque<Step*> queue_;
};

}  // namespace quaver::cpu
