#include "engine/pages.h"

#include <algorithm>

#include "core/numbers.h"
#include "program/program.h"

namespace quaver {
namespace {

std::span<const PromptRow> header_of(const Prompt& prompt) { return std::span(prompt.rows).first(prompt.header_rows); }

}  // namespace

int NumberPool::take() {
  if (free_.empty()) return next_++;
  const int number = free_.top();
  free_.pop();
  return number;
}

void NumberPool::give_back(std::span<const int> numbers) {
  for (const int number : numbers) free_.push(number);
}

std::span<const int> PrefixCache::find(const Prompt& prompt) {
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& each) {
    return each.cloning == prompt.cloning && std::ranges::equal(each.header, header_of(prompt));
  });
  if (entry == entries_.end()) return {};
  entries_.splice(entries_.begin(), entries_, entry);
  return entry->pages;
}

void PrefixCache::keep(const Prompt& prompt, std::span<const int> pages, NumberPool& pool) {
  const std::span<const PromptRow> header = header_of(prompt);
  const int count = ceil_div(static_cast<int>(header.size()), page_positions);
  if (count > max_pages / 2 || !find(prompt).empty()) {
    pool.give_back(pages);
    return;
  }
  entries_.push_front({{header.begin(), header.end()}, prompt.cloning, {pages.begin(), pages.begin() + count}});
  pool.give_back(pages.subspan(count));
  for (pages_ += count; pages_ > max_pages; entries_.pop_back()) {
    pages_ -= static_cast<int>(entries_.back().pages.size());
    pool.give_back(entries_.back().pages);
  }
}

}  // namespace quaver
