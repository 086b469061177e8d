#include "server/wyoming/voices.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.h"

namespace quaver::server {
namespace {

Json artifact(const std::string& name, const std::string& description) {
  return {{"name", name},
          {"description", description},
          {"installed", true},
          {"attribution", {{"name", "Qwen3-TTS"}, {"url", "https://github.com/QwenLM/Qwen3-TTS"}}}};
}

std::vector<std::string> offered_voices(const Service& service) {
  std::vector<std::string> names = service.catalog.presets();
  if (service.catalog.clones()) {
    for (const std::string& name : service.voices.names()) {
      if (!service.catalog.is_built_in(name)) names.push_back(name);
    }
  }
  // Home Assistant learns the languages from the voices.
  if (names.empty()) names.emplace_back("default");
  return names;
}

void split_language(const Service& service, const std::string& name, Json& fields) {
  const std::size_t dash = name.rfind('-');
  if (dash == name.npos || std::ranges::count(service.catalog.language_codes(), name.substr(dash + 1)) == 0) return;
  if (service.catalog.is_built_in(name) || service.voices.contains(name)) return;
  fields["voice"] = name.substr(0, dash);
  fields["language"] = name.substr(dash + 1);
}

}  // namespace

Json wyoming_info(const Service& service) {
  const std::vector<std::string> codes = service.catalog.language_codes();
  Json program = artifact("Quaver", "Qwen3-TTS speech");
  program["version"] = QUAVER_VERSION;
  program["supports_synthesize_streaming"] = true;
  const auto offer = [&voices = program["voices"]](Json voice, const std::vector<std::string>& languages) {
    voice["languages"] = languages;
    voices.push_back(std::move(voice));
  };
  for (const std::string& name : offered_voices(service)) {
    offer(artifact(name, name), codes);
    for (const std::string& code : codes)
      offer(artifact(concat(name, '-', code), concat(name, " (", code, ')')), {code});
  }
  return {{"tts", Json::array({std::move(program)})}};
}

Json wyoming_fields(const Service& service, const Json& data) {
  const Field voice(data, "voice");
  if (voice.given() && !voice.json().is_object()) voice.expected("an object");
  const Field name(voice.json(), "name");
  Json fields{{"text", Field(data, "text").json()},
              {"voice", name.json()},
              {"language", Field(voice.json(), "language").json()}};
  if (name.given()) split_language(service, name.text(), fields);
  if (Field(data, "text_format").json() == "ssml") fields["markup"] = "ssml";
  return fields;
}

}  // namespace quaver::server
