#include <fmt/chrono.h>

#include <ctime>
#include <memory>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "console.h"
#include "model_options.h"
#include "new_voice.h"
#include "quaver/voice.h"

namespace quaver::cli {
namespace {

struct VoicesOptions {
  ModelSource model;
  std::string name;
  std::string file;
  bool json = false;
  bool force = false;
};

// One damaged file does not hide the others.
std::vector<VoiceSummary> saved_voices() {
  const VoiceStore store;
  std::vector<VoiceSummary> voices;
  for (const std::string& name : store.names()) {
    try {
      if (auto voice = store.describe(name)) voices.push_back(std::move(*voice));
    } catch (const Error& error) {
      note(concat("quaver: ", error.what()));
    }
  }
  return voices;
}

[[noreturn]] void fail_unknown(const std::string& name) {
  fail(ErrorCode::InvalidArgument, "there is no saved voice \"", name, "\"; see quaver voices list");
}

Json as_json(const VoiceSummary& voice) {
  return {{"name", voice.name},
          {"seconds", voice.seconds},
          {"language", voice.language},
          {"text", voice.text},
          {"description", voice.notes.description},
          {"consent", voice.notes.consent},
          {"created_at", voice.notes.created_at}};
}

Json as_json(const std::vector<VoiceSummary>& voices) {
  Json list = Json::array();
  for (const VoiceSummary& voice : voices) list.push_back(as_json(voice));
  return list;
}

Json as_json(const ModelInfo& info) {
  Json listing{{"voices", Json::array()}, {"languages", Json::array()}};
  for (const auto& [name, dialect] : info.voices) {
    listing["voices"].push_back({{"name", name}, {"dialect", dialect}, {"default", name == info.default_voice}});
  }
  for (const auto& [name, code] : info.languages) listing["languages"].push_back({{"name", name}, {"code", code}});
  listing["saved"] = as_json(saved_voices());
  return listing;
}

std::string row(const std::string& name, const std::string& remark) {
  return printable(remark.empty() ? "  " + name : fmt::format("  {:13} {}", name, remark)) + '\n';
}

std::string as_text(const std::vector<VoiceSummary>& voices) {
  std::string text;
  for (const VoiceSummary& voice : voices) {
    std::vector<std::string> remarks;
    if (voice.seconds > 0) remarks.push_back(fmt::format("{:.1f} s", voice.seconds));
    if (!voice.language.empty()) remarks.push_back(voice.language);
    if (voice.text.empty()) remarks.emplace_back("speaker vector only");
    text += row(voice.name, join(remarks));
  }
  return text;
}

std::string as_text(const ModelInfo& info) {
  std::string text = "Voices:\n";
  for (const auto& [name, dialect] : info.voices) {
    std::vector<std::string> remarks;
    if (name == info.default_voice) remarks.emplace_back("default");
    if (!dialect.empty()) remarks.push_back(dialect + " when the language is chinese or auto");
    text += row(name, join(remarks));
  }
  if (info.voices.empty()) text += row("none", info.takes_instruct ? "describe one with --instruct" : "");
  if (const std::string saved = as_text(saved_voices()); !saved.empty()) text += "Saved voices:\n" + saved;
  text += "Languages:\n" + row("auto", "default");
  for (const auto& [name, code] : info.languages) text += row(name, code);
  return text;
}

void list_all(const VoicesOptions& options) {
  const ModelInfo info = describe_model(options.model);
  print(options.json ? json_line(as_json(info)) : as_text(info));
}

void list_saved(const VoicesOptions& options) {
  const std::vector<VoiceSummary> voices = saved_voices();
  if (voices.empty() && !options.json) note("There are no saved voices; see quaver voices add --help");
  print(options.json ? json_line(as_json(voices)) : as_text(voices));
}

void show(const VoicesOptions& options) {
  const VoiceStore store;
  const std::optional<VoiceSummary> voice = store.describe(options.name);
  if (!voice) fail_unknown(options.name);
  Json facts = as_json(*voice);
  facts["file"] = store.file_of(options.name).value_or("").string();
  if (options.json) return print(json_line(facts));
  facts["seconds"] = fmt::format("{:.2f}", voice->seconds);
  facts["created_at"] = fmt::format("{:%F %T} UTC", fmt::gmtime(static_cast<std::time_t>(voice->notes.created_at)));
  for (const auto& [name, value] : facts.items()) {
    if (value != "") print(printable(fmt::format("{:12} {}", name, value.get<std::string>())) + '\n');
  }
}

void remove_voice(const VoicesOptions& options) {
  if (!VoiceStore().remove(options.name)) fail_unknown(options.name);
}

void export_voice(const VoicesOptions& options) {
  const std::optional<std::filesystem::path> source = VoiceStore().file_of(options.name);
  if (!source) fail_unknown(options.name);
  const std::filesystem::path target = options.file.empty() ? source->filename().string() : options.file;
  if (!options.force && is_regular_file(target)) {
    fail(ErrorCode::InvalidArgument, target, " exists; --force replaces it");
  }
  write_voice_file(target, read_voice_file(*source));
  if (options.file.empty()) note(concat("Wrote ", target.string()));
}

void import_voice(const VoicesOptions& options) {
  const SavedVoice voice = read_voice_file(options.file);
  NewVoice(options.name.empty() ? std::filesystem::path(options.file).stem().string() : options.name, options.force)
      .save(voice);
}

}  // namespace

void add_voices(Command& root) {
  const auto options = std::make_shared<VoicesOptions>();
  const auto run = [&options](Command& command, void (*work)(const VoicesOptions&)) {
    command.action([options, work] {
      work(*options);
      return ExitStatus::Success;
    });
  };
  Command voices = root.subcommand("voices", "List voices and languages, or add, design and manage saved voices");
  add_voice_makers(voices);

  Command command = voices.subcommand("list", "List the saved voices");
  command.flag("--json", options->json, "Print JSON");
  run(command, list_saved);

  command = voices.subcommand("show", "Describe a saved voice");
  command.text("NAME", "", options->name, "The voice").required();
  command.flag("--json", options->json, "Print JSON");
  run(command, show);

  command = voices.subcommand("remove", "Delete a saved voice");
  command.text("NAME", "", options->name, "The voice").required();
  run(command, remove_voice);

  command = voices.subcommand("export", "Write a saved voice to a file");
  command.text("NAME", "", options->name, "The voice").required();
  command.text("FILE,--output,-o", "", options->file, "Or - for standard output (default: NAME.qvoice)");
  command.flag("--force", options->force, "Replace the file if it exists");
  run(command, export_voice);

  command = voices.subcommand("import", "Save a voice from a file that export wrote");
  command.text("FILE", "", options->file, "The voice file").required();
  command.text("NAME,--name", "", options->name, "Default: the file's name without its extension");
  command.flag("--force", options->force, "Replace a saved voice of that name");
  run(command, import_voice);

  voices.flag("--json", options->json, "Print JSON");
  add_model_options(voices, options->model);
  run(voices, list_all);
}

}  // namespace quaver::cli
