#include "server/wyoming/voices.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace quaver::server {
namespace {

constexpr std::string_view artifact_members =
    R"("installed":true,"attribution":{"name":"Qwen3-TTS","url":"https://github.com/QwenLM/Qwen3-TTS"})";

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

// A thousand voices are 11,000 entries. A tree of them would take long enough to hold up this thread's other speech.
std::string wyoming_info(const Service& service) {
  const std::vector<std::string> codes = service.catalog.language_codes();
  const std::string all_codes = to_text(codes);
  std::string voices;
  for (const std::string& name : offered_voices(service)) {
    std::string unclosed = to_text(name);
    unclosed.pop_back();
    voices += fmt::format(R"({{"name":{0}","description":{0}","languages":{1},{2}}},)", unclosed, all_codes,
                          artifact_members);
    for (const std::string& code : codes) {
      voices += fmt::format(R"json({{"name":{0}-{1}","description":{0} ({1})","languages":["{1}"],{2}}},)json",
                            unclosed, code, artifact_members);
    }
  }
  voices.pop_back();
  return fmt::format(R"({{"tts":[{{"name":"Quaver","description":"Qwen3-TTS speech","version":"{}",{},)"
                     R"("supports_synthesize_streaming":true,"voices":[{}]}}]}})",
                     QUAVER_VERSION, artifact_members, voices);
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
