#include <algorithm>
#include <sstream>
#include <string_view>

#include "core/fail.h"
#include "outline.h"

namespace quaver::cli {
namespace {

template <class Item>
const Item* spelled(std::string_view word, const std::vector<Item>& items, std::vector<std::string> Item::* names) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return std::ranges::count(item.*names, word); });
  return found == items.end() ? nullptr : &*found;
}

class Candidates {
 public:
  explicit Candidates(std::string_view typed) : typed_(typed) {}

  void add(const std::string& word, const std::string& help) {
    if (word.starts_with(typed_)) lines_ += concat(word, '\t', help, '\n');
  }

  void add_choices(const OptionOutline* option, std::string_view prefix) {
    // Capitals name a value, as in TEXT|@FILE.
    if (option == nullptr || std::ranges::any_of(option->value, [](char c) { return c >= 'A' && c <= 'Z'; })) return;
    std::istringstream choices(option->value);
    for (std::string choice; std::getline(choices, choice, '|');) add(concat(prefix, choice), "");
  }

  [[nodiscard]] const std::string& lines() const { return lines_; }

 private:
  std::string_view typed_;
  std::string lines_;
};

}  // namespace

std::string completions(const Outline& root, std::span<const char* const> words) {
  if (words.empty()) return "";
  const Outline* command = &root;
  const auto option_of = [&](std::string_view word) {
    return spelled(word, command->options, &OptionOutline::spellings);
  };
  const OptionOutline* awaiting_value = nullptr;
  for (const std::string_view word : words.first(words.size() - 1)) {
    if (word == "--") return "";
    if (awaiting_value != nullptr) {
      awaiting_value = nullptr;
    } else if (const OptionOutline* option = option_of(word); option != nullptr && !option->value.empty()) {
      awaiting_value = option;
    } else if (const Outline* named = spelled(word, command->commands, &Outline::names)) {
      command = named;
    }
  }

  const std::string_view typed = words.back();
  Candidates candidates(typed);
  if (awaiting_value != nullptr) {
    candidates.add_choices(awaiting_value, "");
  } else if (!typed.starts_with('-')) {
    for (const Outline& next : command->commands) candidates.add(next.names.front(), next.help);
  } else if (const std::size_t equals = typed.find('='); equals != std::string_view::npos) {
    candidates.add_choices(option_of(typed.substr(0, equals)), typed.substr(0, equals + 1));
  } else {
    candidates.add("--help", "Print the help");
    for (const OptionOutline& option : command->options) {
      for (const std::string& spelling : option.spellings) candidates.add(spelling, option.help);
    }
  }
  return candidates.lines();
}

}  // namespace quaver::cli
