#pragma once

#include <cstddef>
#include <vector>

#include "backend/cpu/instruction_set.h"
#include "backend/cpu/thread_pool.h"
#include "core/disk_cache.h"
#include "core/system.h"
#include "program/program.h"

namespace quaver::cpu {

struct PackedMatrix {
  Format format = Format::F32;
  bool tiled = false;  // in place of taps, each panel is followed by one for each further product of kernels/winograd.h
  int panels = 0;
  std::size_t plane_bytes = 0;
  std::size_t offset = 0;
};

// Matrices in the form of kernels/formats.h, end to end.
struct PackedWeights {
  std::vector<PackedMatrix> matrices;
  const std::byte* bytes = nullptr;  // in one of these two
  Pages memory;
  std::shared_ptr<const MappedFile> cached;
};

// Maps them from the cache, or else packs them, and releases the checkpoint's pages as it goes.
PackedWeights pack(const Module& module, const InstructionSet& set, ThreadPool& pool, const DiskCache& cache);

}  // namespace quaver::cpu
