#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "backend/cpu/packing.h"
#include "core/system.h"
#include "program/program.h"
#include "program/step.h"

namespace quaver::cpu {

// What one utterance keeps between steps.
struct Slot {
  SlotStatus status = SlotStatus::Running;
  std::vector<std::int32_t> codes;
  std::vector<std::int32_t> penalised;  // without repeats
  std::vector<std::vector<float>> states;
  std::vector<Pages> rings;  // by cache
};

// A module with its weights packed, and the memory of its slots and pages.
class LoadedModule {
 public:
  LoadedModule(Module module, const InstructionSet& set, ThreadPool& pool, const DiskCache& cache);

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] const PackedMatrix& packed(MatrixId id) const { return weights_.matrices[id.index]; }
  [[nodiscard]] const std::byte* weights(MatrixId id) const { return weights_.bytes + packed(id).offset; }

  void start_slot(int index);
  void copy_slot(int from, int to);
  Slot& slot(int index) { return slots_[index]; }

  // The page that holds a span's positions from number * page_positions on.
  std::byte* page(CacheId cache, const Span& span, int number);
  void copy_page(const PageCopy& copy);

 private:
  std::byte* shared_page(int cache, int index);

  Module module_;
  PackedWeights weights_;
  std::deque<Slot> slots_;
  std::vector<std::vector<Pages>> shared_pages_;  // by cache, in slabs
};

}  // namespace quaver::cpu
