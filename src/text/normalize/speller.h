#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "text/normalize/words.h"

namespace quaver::normalize {

// NumberWords as a member: it is loaded by the first number, and keeps the small ones. Thread-safe.
class Speller {
 public:
  Speller(const char* locale, const char* rule_set) : locale_(locale), rule_set_(rule_set) {}

  std::string operator()(std::int64_t value) const {
    std::call_once(loaded_, [&] {
      words_.emplace(locale_, rule_set_);
      for (std::int64_t small = 0; small < std::ssize(small_); ++small) small_[small] = (*words_)(small);
    });
    return value < std::ssize(small_) ? small_[value] : (*words_)(value);
  }

 private:
  const char* locale_;
  const char* rule_set_;
  mutable std::once_flag loaded_;
  mutable std::optional<NumberWords> words_;
  mutable std::array<std::string, 100> small_;
};

}  // namespace quaver::normalize
