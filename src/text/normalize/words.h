#pragma once

// What the languages share in making words.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

// Appends `more`, after a space unless either is empty.
void add_words(std::string& words, std::string_view more);

template <class... Parts>
std::string join_words(const Parts&... parts) {
  std::string words;
  (add_words(words, parts), ...);
  return words;
}

// Each digit by its name.
std::string say_digits(std::string_view digits, std::span<const std::string_view, 10> names,
                       std::string_view separator = " ");

struct SymbolName {
  char32_t symbol;
  std::string_view name;
};

// An Address: its words as they are, its digits one by one and its symbols by name. Nothing if a symbol has no name.
Spoken say_address(const Context& context, std::span<const SymbolName> symbols,
                   std::span<const std::string_view, 10> digits);

// One of ICU's spell-out rule sets. Loading it takes milliseconds, so keep it in a function's static variable, where
// it waits for the first number. Thread-safe.
class NumberWords {
 public:
  // For example "de" and "%spellout-ordinal".
  NumberWords(const char* locale, const char* rule_set);
  ~NumberWords();

  // Without soft hyphens. `value` has at most 18 digits.
  std::string operator()(std::int64_t value) const;

 private:
  struct Rules;
  std::unique_ptr<Rules> rules_;
};

}  // namespace quaver::normalize
