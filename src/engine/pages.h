#pragma once

#include <functional>
#include <list>
#include <queue>
#include <span>
#include <vector>

#include "model/prompt.h"

namespace quaver {

// Hands out slots or pages, the lowest free number first, so that memory is touched only as far as it was ever needed.
class NumberPool {
 public:
  int take();
  void give_back(std::span<const int> numbers);

 private:
  std::priority_queue<int, std::vector<int>, std::greater<>> free_;
  int next_ = 0;
};

// The pages that hold the keys and values of recent prompt headers, for one model.
class PrefixCache {
 public:
  static constexpr int max_pages = 64;

  // None if the header is not here. They stay the cache's, to be copied.
  std::span<const int> find(const Prompt& prompt);
  // Takes the pages of an utterance that is over, and gives all but those that it keeps back to the pool.
  void keep(const Prompt& prompt, std::span<const int> pages, NumberPool& pool);

 private:
  struct Entry {
    std::vector<PromptRow> header;
    std::shared_ptr<const Cloning> cloning;
    std::vector<int> pages;
  };

  std::list<Entry> entries_;  // the last used first
  int pages_ = 0;
};

}  // namespace quaver
