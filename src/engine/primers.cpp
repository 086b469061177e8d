#include "engine/primers.h"

#include <algorithm>

namespace quaver {

PrimerCache::PrimerCache(int first_slot) {
  for (int i = 0; i < slots; ++i) entries_.push_front(std::make_shared<Entry>(Entry{.slot = first_slot + i}));
}

std::shared_ptr<PrimerCache::Entry> PrimerCache::find(const std::shared_ptr<const Cloning>& cloning) {
  const auto found =
      std::ranges::find_if(entries_, [&](const auto& entry) { return entry->ready && entry->cloning == cloning; });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return *found;
}

std::shared_ptr<PrimerCache::Entry> PrimerCache::claim(const std::shared_ptr<const Cloning>& cloning) {
  auto oldest = entries_.end();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    const bool held = entry->use_count() > 1;
    if ((*entry)->cloning == cloning && (held || (*entry)->ready)) return nullptr;
    if (!held) oldest = entry;
  }
  if (oldest == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, oldest);
  **oldest = {.slot = (*oldest)->slot, .cloning = cloning};
  return *oldest;
}

}  // namespace quaver
