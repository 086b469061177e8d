#include "c_api/voiced_synthesizer.h"

#include <algorithm>
#include <ctime>

#include "speech/require.h"
#include "speech/voices/making.h"
#include "text/language.h"
#include "text/unicode.h"

namespace quaver {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

}  // namespace

VoicedSynthesizer::VoicedSynthesizer(const SynthesizerOptions& options)
    : Synthesizer(options), store_(options.voices_dir), loads_on_demand_(options.model.name.empty()) {}

std::vector<std::string> VoicedSynthesizer::voice_names() const {
  std::vector<std::string> names;
  for (const ModelInfo& model : models()) {
    for (const VoiceInfo& voice : model.voices) add_once(names, voice.name);
  }
  std::ranges::move(store_.names(), std::back_inserter(names));
  return names;
}

std::vector<std::string> VoicedSynthesizer::language_names() const {
  std::vector<std::string> names;
  for (const ModelInfo& model : models()) {
    for (const LanguageInfo& language : model.languages) add_once(names, language.name);
  }
  return names;
}

Reference VoicedSynthesizer::design(const VoiceOptions& options) const {
  // Another model might follow the instruction, but in a preset's voice.
  require(loads_on_demand_ || std::ranges::count(models(), "voice_design", &ModelInfo::type) > 0,
          "designing a voice needs a VoiceDesign model, and a model that was named is never swapped");
  return design_reference(*this, options.request, options.text);
}

SavedVoice VoicedSynthesizer::make_voice(std::string_view name, VoiceOptions options) const {
  const std::string saved_name = checked_voice_name(name);
  require(std::ranges::count(voice_names(), saved_name) == 0 || (options.replace && store_.contains(saved_name)),
          "there is already a voice named ", shown(saved_name), "; the option replace replaces a saved one");
  Request& request = options.request;
  request.instruct = trim_white_space(request.instruct);
  require(request.voice.empty() && request.instruct.empty() == (request.reference != nullptr),
          "a new voice needs either a recording or a description");
  request.language = spoken_language(request.language);

  SavedVoice voice{.notes = options.notes};
  voice.notes.created_at = std::time(nullptr);
  if (request.reference) {
    voice.reference = *prepare({.model = request.model, .reference = request.reference});
    voice.reference.language = request.language;
  } else {
    voice.reference = design(options);
    if (voice.notes.description.empty()) voice.notes.description = request.instruct;
  }
  return voice;
}

void VoicedSynthesizer::remove_voice(std::string_view name) {
  require(store_.remove(name), "there is no saved voice ", shown(name));
}

}  // namespace quaver
