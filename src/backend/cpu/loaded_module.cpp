#include "backend/cpu/loaded_module.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace quaver::cpu {
namespace {

// Pages are allocated several at a time, as one alone would be too small for a huge page.
constexpr int slab_pages = 16;

// Every frame reads a random row of each table of codes, and a page fault costs more than all else that is done with
// it. The text table is too large, and mostly unused.
void make_resident(const Tensor& table) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  constexpr std::size_t system_page = 4096;
  const std::size_t bytes = table.bytes().size();
  for (std::size_t i = 0; bytes <= most_bytes && i < bytes; i += system_page) {
    [[maybe_unused]] const std::byte seen = *static_cast<const volatile std::byte*>(table.data + i);
  }
}

}  // namespace

LoadedModule::LoadedModule(Module module, const InstructionSet& set, ThreadPool& pool, const DiskCache& cache)
    : module_(std::move(module)), weights_(pack(module_, set, pool, cache)), shared_pages_(module_.caches.size()) {
  for (const Table& table : module_.tables) make_resident(table.tensor);
}

void LoadedModule::start_slot(int index) {
  if (std::cmp_greater_equal(index, slots_.size())) slots_.resize(index + 1);
  Slot& slot = slots_[index];
  slot.status = SlotStatus::Running;
  slot.codes.assign(module_.codes_per_frame, no_code);
  slot.penalised.clear();
  slot.states.resize(module_.states.size());
  for (std::size_t i = 0; i < slot.states.size(); ++i) slot.states[i].assign(module_.states[i].size, 0);
  // A ring needs no clearing: attention reads only positions that were written.
  slot.rings.resize(module_.caches.size());
  for (std::size_t i = 0; i < slot.rings.size(); ++i) {
    slot.rings[i].reserve(module_.caches[i].ring_pages * module_.caches[i].page_bytes());
  }
}

void LoadedModule::copy_slot(int from, int to) {
  start_slot(to);
  slots_[to].states = slots_[from].states;
  for (std::size_t i = 0; i < module_.caches.size(); ++i) {
    std::copy_n(slots_[from].rings[i].data(), module_.caches[i].ring_pages * module_.caches[i].page_bytes(),
                slots_[to].rings[i].data());
  }
}

std::byte* LoadedModule::shared_page(int cache, int index) {
  std::vector<Pages>& slabs = shared_pages_[cache];
  const std::size_t bytes = module_.caches[cache].page_bytes();
  if (std::cmp_greater_equal(index / slab_pages, slabs.size())) slabs.resize(index / slab_pages + 1);
  Pages& slab = slabs[index / slab_pages];
  slab.reserve(slab_pages * bytes);
  return slab.data() + index % slab_pages * bytes;
}

std::byte* LoadedModule::page(CacheId cache, const Span& span, int number) {
  const Cache& shape = module_.caches[cache.index];
  if (shape.ring_pages == 0) return shared_page(cache.index, span.pages[number]);
  return slots_[span.slot].rings[cache.index].data() + number % shape.ring_pages * shape.page_bytes();
}

void LoadedModule::copy_page(const PageCopy& copy) {
  for (int cache = 0; std::cmp_less(cache, module_.caches.size()); ++cache) {
    const Cache& shape = module_.caches[cache];
    if (shape.ring_pages == 0)
      std::memcpy(shared_page(cache, copy.to), shared_page(cache, copy.from), shape.page_bytes());
  }
}

}  // namespace quaver::cpu
