#pragma once

// The part of CLI11 that the commands use. Only command.cpp includes the library, which is slow to compile.

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/fail.h"
#include "speech/option_values.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace quaver::cli {

enum class ExitStatus { Success = 0, Failure = 1, BadInput = 2, Incomplete = 3 };

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option required();
  Option repeatable();
  Option excludes(Option other);

  // For options that also come from elsewhere than the command line, once that has been parsed.
  [[nodiscard]] std::string long_name() const;  // without its dashes
  [[nodiscard]] bool given() const;
  [[nodiscard]] bool is_flag() const;
  [[nodiscard]] bool is_repeatable() const;
  void give(const std::vector<std::string>& values);

 private:
  CLI::Option* option_;
};

// `names` is a comma-separated list of spellings; a name without dashes is positional. Targets are written during
// parsing, so they belong to the object that the command's action keeps.
class Command {
 public:
  // Parses the arguments with the subcommands that `declare` adds, and runs the one named. Misuse is InvalidArgument.
  static ExitStatus run(int argc, const char* const* argv, const std::function<void(Command&)>& declare);

  Command subcommand(const std::string& name, const std::string& help);
  void alias(const std::string& name);
  // Heads the options that follow, in the help.
  void section(const std::string& title);
  // It does not run if one of the command's own subcommands was named.
  void action(std::function<ExitStatus()> body);
  // All but --help.
  [[nodiscard]] std::vector<Option> options() const;

  // An Error that `take` throws is reported under the option's name.
  Option option(const std::string& names, const std::string& value_name, const std::string& help,
                std::function<void(const std::string&)> take);
  Option flag(const std::string& names, bool& target, const std::string& help);
  // A spelling that starts with "!" gives false.
  Option flag(const std::string& names, std::function<void(bool)> take, const std::string& help);

  template <class Target>
  Option text(const std::string& names, const std::string& value_name, Target& target, const std::string& help) {
    return option(names, value_name, help, [&target](const std::string& value) { target = value; });
  }

  template <class Target, class Number>
  Option number(const std::string& names, Target& target, Number least, const std::string& help) {
    return option(names, std::is_integral_v<Number> ? "N" : "X", help,
                  [&target, least](const std::string& value) { target = parse_number(value, least); });
  }

  template <class Target, class Value = Target>
  Option choice(const std::string& names, Target& target, const Choices<Value>& choices, const std::string& help) {
    std::vector<std::string> words;
    for (const auto& [word, value] : choices) words.push_back(word);
    return one_of(names, words, help, [&target, choices](std::size_t index) { target = choices[index].second; });
  }

 private:
  Command(CLI::App* app, ExitStatus* status) : app_(app), status_(status) {}
  Option one_of(const std::string& names, const std::vector<std::string>& words, const std::string& help,
                std::function<void(std::size_t)> take);

  CLI::App* app_;
  ExitStatus* status_;
};

}  // namespace quaver::cli
