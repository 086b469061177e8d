#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/self_check.h"
#include "speech/roster.h"

namespace quaver {

// A codec alone can only decode.
enum class LoadedParts { All, Codec };

// Brings checkpoints onto a back end, each codec once. One thread at a time may call it.
class Loader {
 public:
  // The options must be settled.
  explicit Loader(SynthesizerOptions options, LoadedParts parts = LoadedParts::All)
      : options_(std::move(options)), parts_(parts) {}

  // The weights must be on disk. `pause` is as in Module.
  EngineModel load(Model& model, Backend& backend, const std::function<void()>& pause = nullptr);
  // Downloads the weights if need be, and adds the model to a running engine.
  void load_beside_streams(Model& model, Engine& engine);
  // Nothing may be using the models. From now on they count as not loaded.
  void forget_models();
  [[nodiscard]] bool has_models() const { return !models_.empty(); }

  // These are of the first model and its codec.
  [[nodiscard]] const std::vector<std::string>& buffer_names() const { return buffer_names_; }
  [[nodiscard]] const std::string& self_check_result() const { return self_check_result_; }

 private:
  void check_against_cpu(const Checkpoint& checkpoint, const CheckedModel& loaded);

  SynthesizerOptions options_;
  LoadedParts parts_;
  std::vector<Model*> models_;
  std::vector<std::pair<const Checkpoint*, ModuleId>> codecs_;
  std::vector<std::string> buffer_names_;
  std::string self_check_result_;
};

}  // namespace quaver
