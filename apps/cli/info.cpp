#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "console.h"
#include "model_options.h"
#include "quaver/synthesizer.h"

namespace quaver::cli {
namespace {

struct InfoOptions {
  SynthesizerOptions synthesizer{.max_streams = 1};
  bool buffers = false;
  bool json = false;
};

Json describe(const SynthesizerOptions& options) {
  const DeviceInfo device = describe_device(options.device, options.threads);
  const ModelInfo model = describe_model(chosen_model(options));
  Json voices = Json::array();
  for (const VoiceInfo& voice : model.voices) voices.push_back(voice.name);
  Json languages = Json::array();
  for (const LanguageInfo& language : model.languages) languages.push_back(language.name);
  return {{"version", QUAVER_VERSION},
          {"device", device.device == Device::Cuda ? "cuda" : "cpu"},
          {"processor", device.processor},
          {"kernels", device.kernels},
          {"threads", device.threads},
          {"cuda", cuda_status()},
          {"folder", model.folder.string()},
          {"weights", model.weights.filename().string()},
          {"type", model.type},
          {"size", model.size},
          {"talker_layers", model.talker_layers},
          {"talker_width", model.talker_width},
          {"voices", voices},
          {"languages", languages},
          {"takes_instruct", model.takes_instruct},
          {"sample_rate", model.sample_rate},
          {"samples_per_frame", model.samples_per_frame},
          {"codes_per_frame", model.codes_per_frame},
          {"default_max_frames", model.default_max_frames}};
}

std::string plain_text(const Json& value) {
  if (value.is_array()) return value.empty() ? "none" : join(value.get<std::vector<std::string>>());
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

ExitStatus info(const InfoOptions& options) {
  if (options.buffers) {
    const std::vector<std::string> names = Synthesizer(options.synthesizer).buffer_names();
    print(options.json ? json_line({{"buffers", names}}) : join(names, "\n") + '\n');
    return ExitStatus::Success;
  }
  const Json facts = describe(options.synthesizer);
  std::string table;
  for (const auto& [name, value] : facts.items()) table += fmt::format("{:20}{}\n", name, printable(plain_text(value)));
  print(options.json ? json_line(facts) : table);
  return ExitStatus::Success;
}

}  // namespace

void add_info(Command& root) {
  const auto options = std::make_shared<InfoOptions>();
  Command command = root.subcommand("info", "Describe a model and this machine");
  command.flag("--buffers", options->buffers, "Load the model, and list the names that --dump takes");
  command.flag("--json", options->json, "Print JSON");
  add_synthesizer_options(command, options->synthesizer);
  command.action([options] { return info(*options); });
}

}  // namespace quaver::cli
