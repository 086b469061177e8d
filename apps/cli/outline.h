#pragma once

// The command line as it was declared. The manual page and the shells' completion are made from it.

#include <span>
#include <string>
#include <vector>

namespace quaver::cli {

struct OptionOutline {
  std::vector<std::string> spellings;  // with their dashes; none for a positional argument
  std::string value;                   // its name, or its choices joined by "|"; empty for a flag
  std::string help;
  std::string section;
  bool required = false;
};

struct Outline {
  std::vector<std::string> names;  // the first, then its aliases
  std::string help;
  std::vector<OptionOutline> options;
  std::vector<Outline> commands;
};

// quaver(1), in roff.
std::string manual_page(const Outline& root);

// What the last of `words` may become: on each line a word, a tab and its help. Empty where a file's name may follow.
std::string completions(const Outline& root, std::span<const char* const> words);

}  // namespace quaver::cli
