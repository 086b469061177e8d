#include "command.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "console.h"
#include "outline.h"

namespace quaver::cli {
namespace {

Outline outline_of(const CLI::App& app) {
  Outline outline{.names = {app.get_name()}, .help = app.get_description()};
  std::ranges::copy(app.get_aliases(), std::back_inserter(outline.names));
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    OptionOutline& entry = outline.options.emplace_back();
    for (const std::string& name : option->get_snames()) entry.spellings.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.spellings.push_back("--" + name);
    if (option->get_expected_min() > 0)
      entry.value = option->nonpositional() ? option->get_type_name() : option->get_name();
    entry.help = option->get_description();
    if (option->get_group() != app.get_help_ptr()->get_group()) entry.section = option->get_group();
    entry.required = option->get_required();
  }
  for (const CLI::App* command : app.get_subcommands({})) outline.commands.push_back(outline_of(*command));
  return outline;
}

}  // namespace

Option Option::required() { return Option(option_->required()); }

Option Option::repeatable() { return Option(option_->take_all()); }

Option Option::excludes(Option other) { return Option(option_->excludes(other.option_)); }

std::string Option::long_name() const { return option_->get_lnames().front(); }

bool Option::given() const { return option_->count() > 0; }

bool Option::is_flag() const { return option_->get_expected_min() == 0; }

bool Option::is_repeatable() const { return option_->get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll; }

void Option::give(const std::vector<std::string>& values) {
  for (const std::string& value : values) option_->add_result(value);
  option_->run_callback();
}

ExitStatus Command::run(int argc, const char* const* argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Quaver turns text into speech with the Qwen3-TTS models.", "quaver");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(36);
  app.set_version_flag("--version", "quaver " QUAVER_VERSION);
  ExitStatus status = ExitStatus::Success;
  Command root(&app, &status);
  declare(root);
  app.add_flag("--man")->description("Print the manual page, in roff");
  // The scripts in deploy/completion pass a line that is half typed, which would not parse.
  const std::span arguments(argv, argc);
  if (argc > 1 && arguments[1] == std::string_view("--complete")) {
    print(completions(outline_of(app), arguments.subspan(2)));
    return status;
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    print(concat(version.what(), '\n'));
    return status;
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return status;
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    fail(ErrorCode::InvalidArgument, error.what(), "; see quaver ", named.empty() ? "" : named[0]->get_name() + " ",
         "--help");
  }
  if (app.count("--man") > 0) {
    print(manual_page(outline_of(app)));
  } else if (app.get_subcommands().empty()) {
    fail(ErrorCode::InvalidArgument, "expected a command, as in: quaver say \"Hello.\"; see quaver --help");
  }
  return status;
}

Command Command::subcommand(const std::string& name, const std::string& help) {
  return {app_->add_subcommand(name, help), status_};
}

void Command::alias(const std::string& name) { app_->alias(name); }

void Command::section(const std::string& title) { app_->option_defaults()->group(title); }

void Command::action(std::function<ExitStatus()> body) {
  app_->callback([app = app_, status = status_, body = std::move(body)] {
    const CLI::App* parent = app->get_parent();
    for (const CLI::Option* option : parent->get_options()) {
      if (option->count() > 0) fail(ErrorCode::InvalidArgument, option->get_name(), " belongs after ", app->get_name());
    }
    if (app->get_subcommands().empty()) *status = body();
  });
}

std::vector<Option> Command::options() const {
  std::vector<Option> options;
  for (CLI::Option* option : app_->get_options()) {
    if (option != app_->get_help_ptr()) options.emplace_back(option);
  }
  return options;
}

Option Command::option(const std::string& names, const std::string& value_name, const std::string& help,
                       std::function<void(const std::string&)> take) {
  const std::string name = names.substr(0, names.find(','));
  const auto take_each = [name, take = std::move(take)](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) take(value);
    } catch (const Error& error) {
      fail(error.code(), name, ": ", error.what());
    }
    return true;
  };
  return Option(app_->add_option(names, take_each, help)->type_name(value_name));
}

Option Command::flag(const std::string& names, bool& target, const std::string& help) {
  return flag(names, [&target](bool value) { target = value; }, help);
}

Option Command::flag(const std::string& names, std::function<void(bool)> take, const std::string& help) {
  const auto take_count = [take = std::move(take)](std::int64_t count) { take(count > 0); };
  return Option(app_->add_flag_function(names, take_count, help));
}

Option Command::one_of(const std::string& names, const std::vector<std::string>& words, const std::string& help,
                       std::function<void(std::size_t)> take) {
  return option(names, join(words, "|"), help, [words, take = std::move(take)](const std::string& word) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end()) fail(ErrorCode::InvalidArgument, "expected one of ", join(words), ", got \"", word, "\"");
    take(found - words.begin());
  });
}

}  // namespace quaver::cli
