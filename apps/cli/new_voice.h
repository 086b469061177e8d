#pragma once

#include <string>

#include "command.h"
#include "quaver/voice.h"

namespace quaver::cli {

// A name that a voice is about to be saved under. It is checked at once, before any slow work.
class NewVoice {
 public:
  NewVoice(const std::string& name, bool replace);
  void save(const SavedVoice& voice);

 private:
  VoiceStore store_;
  std::string name_;
  bool replace_;
};

// The subcommands add and design.
void add_voice_makers(Command& voices);

}  // namespace quaver::cli
