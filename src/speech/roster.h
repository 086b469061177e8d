#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "quaver/voice.h"
#include "speech/checkpoint.h"

namespace quaver {

// A checkpoint that may speak.
struct Model {
  Model(ModelSource from, ModelFiles files);

  const ModelSource source;
  const Checkpoint checkpoint;  // its weights may still have to be downloaded
  const ModelKind kind;

  // These two are set before `loaded`.
  std::unique_ptr<const Tokenizer> tokenizer;
  int index = -1;  // in the engine
  std::atomic<bool> loaded = false;
};

// Who speaks, and through which checkpoint.
struct Role {
  Model* model = nullptr;
  const Speaker* speaker = nullptr;  // a preset
  bool by_default = false;           // nobody named the preset, so the language may choose another
  std::shared_ptr<const Reference> reference;
  bool in_context = false;  // the speech goes on from the reference's text and codes
};

// The checkpoints and the saved voices. Any thread may call it.
class Roster {
 public:
  // An unnamed model is the default for the options' device.
  Roster(const SynthesizerOptions& options, ModelFiles files);

  // Those that the options list.
  [[nodiscard]] std::deque<Model>& listed() { return listed_; }

  // Throws InvalidArgument for a voice that no checkpoint here can speak with.
  Role cast(const Request& request);

 private:
  Model& choose(const Request& request, ModelKind kind);
  Model& on_demand(ModelKind kind);
  void cast_preset(const Request& request, Role& role) const;

  SynthesizerOptions options_;
  VoiceStore voices_;
  std::deque<Model> listed_;
  std::mutex mutex_;
  std::map<ModelKind, Model> others_;
};

// The role's preset, or if nobody named one, a native speaker of this language.
const Speaker* speaker_for(const Role& role, std::string_view language);

}  // namespace quaver
