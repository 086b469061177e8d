// convert and inspect, which print a file's contents in the same way.

#include "formats/gguf.h"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "console.h"
#include "convert/convert.h"
#include "formats/safetensors.h"
#include "hub/hub.h"
#include "layout/stored.h"
#include "model_options.h"

namespace quaver::cli {
namespace {

namespace fs = std::filesystem;

// Longer lists, such as a vocabulary, are only counted in the plain listing.
constexpr std::size_t most_listed = 16;

Json describe_tensors(const TensorSet& set) {
  Json tensors = Json::array();
  for (const auto& [name, tensor] : set.tensors()) {
    tensors.push_back({{"name", name},
                       {"type", format_of(tensor.type).name},
                       {"shape", tensor.shape},
                       {"bytes", tensor.bytes().size()}});
  }
  for (const auto& [name, tensor] : set.unreadable()) {
    tensors.push_back({{"name", name}, {"type", tensor.type}, {"shape", tensor.shape}, {"bytes", nullptr}});
  }
  return tensors;
}

Json describe_file(const fs::path& path, bool whole_lists) {
  Json facts = {{"path", path.string()}};
  if (is_gguf(path)) {
    const GgufFile file(path);
    facts["format"] = concat("GGUF ", file.version());
    nlohmann::json metadata = nlohmann::json::object();
    for (const auto& [key, value] : file.metadata()) {
      const bool shown = whole_lists || value.count <= most_listed;
      metadata[std::string(key)] = shown ? value.json() : nlohmann::json(concat('(', value.count, " items)"));
    }
    facts["metadata"] = metadata;
    facts["tensors"] = describe_tensors(file);
  } else {
    const SafetensorsFile file(path);
    facts["format"] = "safetensors";
    facts["metadata"] = Json::parse(file.metadata());
    facts["tensors"] = describe_tensors(file);
  }
  facts["bytes"] = file_size(path);
  return facts;
}

std::string summary(const Json& facts) {
  std::map<std::string, int> counts;
  for (const Json& tensor : facts["tensors"]) ++counts[tensor["type"]];
  std::string types;
  for (const auto& [type, count] : counts) types += concat(types.empty() ? " (" : ", ", count, ' ', type);
  return printable(fmt::format("{}: {}, {} bytes, {} keys, {} tensors{}{}", facts["path"].get<std::string>(),
                               facts["format"].get<std::string>(), facts["bytes"].dump(), facts["metadata"].size(),
                               facts["tensors"].size(), types, types.empty() ? "" : ")")) +
         '\n';
}

std::string tensor_line(const std::string& name, const Json& tensor) {
  return fmt::format("  {:64} {:5} [{}]\n", printable(name), printable(tensor["type"].get<std::string>()),
                     join(tensor["shape"].get<Shape>()));
}

ExitStatus inspect(const fs::path& path, bool json) {
  const Json facts = describe_file(is_directory(path) ? StoredPart::model(path).path : path, json);
  if (json) {
    print(json_line(facts));
    return ExitStatus::Success;
  }
  std::string text = summary(facts) + "Metadata\n";
  for (const auto& [key, value] : facts["metadata"].items()) {
    std::string shown = value.is_string() ? value.get<std::string>() : json_line(value);
    if (!value.is_string()) shown.pop_back();
    text += fmt::format("  {:64} {}\n", printable(key), printable(shown));
  }
  text += "Tensors\n";
  for (const Json& tensor : facts["tensors"]) text += tensor_line(tensor["name"], tensor);
  print(text);
  return ExitStatus::Success;
}

// From the files themselves, as they were written.
std::string report(const Conversion& conversion) {
  std::string text;
  for (const auto& [path, was_there] : conversion.files) {
    const Json facts = describe_file(path, false);
    text += (was_there ? "Kept " : "Wrote ") + summary(facts);
    for (const Json& tensor : facts["tensors"]) {
      // The first layer and the first codebook stand for the rest.
      const std::string name = tensor["name"];
      const bool is_first = name.find_first_of("123456789") == name.npos || name.starts_with("talker.text_proj.");
      if (is_first && tensor["shape"].size() == 2) text += tensor_line(name, tensor);
    }
    for (const char* list : {"tokenizer.ggml.tokens", "tokenizer.ggml.merges"}) {
      if (facts["metadata"].contains(list)) text += fmt::format("  {:64} {}\n", list, GgufFile(path).find(list)->count);
    }
  }
  text += conversion.config.speakers.empty() ? "No preset voices\n" : "Voices\n";
  for (const auto& [name, speaker] : conversion.config.speakers) {
    text += fmt::format("  {:16} {}{}\n", printable(name), speaker.id,
                        speaker.dialect.empty() ? "" : "  " + printable(speaker.dialect));
  }
  return text;
}

struct ConvertArguments {
  ModelSource model;
  std::optional<GgufLayout> layout;
  ConvertOptions options;
};

ExitStatus convert(ConvertArguments arguments) {
  ConvertOptions& options = arguments.options;
  if (arguments.model.name.empty()) fail(ErrorCode::InvalidArgument, "give the checkpoint with --model-dir or --model");
  options.layout = arguments.layout.value_or(options.type.empty() ? GgufLayout::Qwentts : GgufLayout::Qts);
  options.model_dir = locate_model(arguments.model.name, ModelFiles::All, arguments.model.on_download);
  if (!is_directory(options.model_dir)) {
    fail(ErrorCode::InvalidArgument, options.model_dir, " is a file; expected an official checkpoint's folder");
  }
  options.on_progress = [](const std::string& file, double fraction) {
    show_progress(fmt::format("{:3.0f}%  {}", 100 * fraction, file));
  };
  const Conversion conversion = convert_model(options);
  clear_progress();
  print(report(conversion));
  return ExitStatus::Success;
}

}  // namespace

void add_convert(Command& root) {
  const auto arguments = std::make_shared<ConvertArguments>();
  ConvertOptions& options = arguments->options;
  Command command = root.subcommand("convert", "Write a checkpoint as GGUF files");
  command.text("--out,-o", "DIR", options.out, "The folder for the files; none in it is replaced").required();
  using enum Recipe;
  command.choice("--quant", options.recipe,
                 {{"q8_0", Q8}, {"f16", F16}, {"bf16", Bf16}, {"f32", F32}, {"q4_0", Q4}, {"mixed", Mixed}},
                 "mixed is q4_0 for the talker's layers and q8_0 for the rest (default: q8_0)");
  command.choice("--layout", arguments->layout,
                 Choices<GgufLayout>{{"qwentts", GgufLayout::Qwentts}, {"qts", GgufLayout::Qts}},
                 "qwentts.cpp's two files, or rightkit-qts's three (default: qwentts)");
  command.choice("--mode", options.type, {{"customvoice", "custom_voice"}, {"voicedesign", "voice_design"}},
                 "What the model must be; implies --layout qts");
  add_model_options(command, arguments->model);
  command.text("--weights", "FILE", options.weights, "Default: the checkpoint's model.safetensors");
  command.text("--codec-dir", "DIR", options.codec_dir, "Default: the checkpoint's speech_tokenizer");
  command.action([arguments] { return convert(*arguments); });
}

void add_inspect(Command& root) {
  const auto path = std::make_shared<fs::path>();
  const auto json = std::make_shared<bool>();
  Command command = root.subcommand("inspect", "List the header of a safetensors or GGUF file");
  command.text("FILE", "", *path, "A file, or a model's folder for its talker's file").required();
  command.flag("--json", *json, "Print JSON, with every list in full");
  command.action([path, json] { return inspect(*path, *json); });
}

}  // namespace quaver::cli
