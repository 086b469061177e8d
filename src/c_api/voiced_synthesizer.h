#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "c_api/named_options.h"
#include "quaver/synthesizer.h"
#include "quaver/voice.h"

namespace quaver {

// A synthesizer together with its saved voices, as C and Python offer it. Any thread may call it.
class VoicedSynthesizer : public Synthesizer {
 public:
  explicit VoicedSynthesizer(const SynthesizerOptions& options);

  // The presets, then the saved ones.
  [[nodiscard]] std::vector<std::string> voice_names() const;
  [[nodiscard]] std::vector<std::string> language_names() const;
  [[nodiscard]] const VoiceStore& store() const { return store_; }

  // Does the slow part of adding a voice, and stores nothing.
  [[nodiscard]] SavedVoice make_voice(std::string_view name, VoiceOptions options) const;
  void save_voice(std::string_view name, const SavedVoice& voice, bool replace) { store_.save(name, voice, replace); }
  void remove_voice(std::string_view name);

 private:
  [[nodiscard]] Reference design(const VoiceOptions& options) const;

  VoiceStore store_;
  bool loads_on_demand_;
};

}  // namespace quaver
