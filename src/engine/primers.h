#pragma once

#include <list>
#include <memory>

#include "model/prompt.h"

namespace quaver {

// The codec's state after recent references, kept in slots beyond those of the streams.
class PrimerCache {
 public:
  static constexpr int slots = 16;

  // It is not given to another reference while somebody holds it.
  struct Entry {
    int slot = 0;
    std::shared_ptr<const Cloning> cloning;
    bool ready = false;  // the step that fills it has completed
  };

  explicit PrimerCache(int first_slot);

  std::shared_ptr<Entry> find(const std::shared_ptr<const Cloning>& cloning);
  // An entry to fill. None if every one is in use, or somebody has one for this reference.
  std::shared_ptr<Entry> claim(const std::shared_ptr<const Cloning>& cloning);

 private:
  std::list<std::shared_ptr<Entry>> entries_;  // the last used first
};

// A slot that the engine never uses.
constexpr int spare_slot(int max_streams) { return max_streams + PrimerCache::slots; }

}  // namespace quaver
