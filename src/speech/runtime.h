#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/self_check.h"
#include "speech/checkpoint.h"
#include "text/tokenizer.h"

namespace quaver {

// The loaded models and their engine. Streams share it with their Synthesizer, which they may outlive.
class Runtime {
 public:
  // The options must be settled.
  Runtime(const SynthesizerOptions& options, std::unique_ptr<Backend> backend);

  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] const Checkpoint& checkpoint(int model) const { return checkpoints_[model]; }
  [[nodiscard]] const Tokenizer& tokenizer(int model) const { return *tokenizers_[model]; }
  [[nodiscard]] const std::vector<ModelInfo>& infos() const { return infos_; }
  // Of the first model and its codec.
  [[nodiscard]] const std::vector<std::string>& buffer_names() const { return buffer_names_; }
  [[nodiscard]] const DeviceInfo& device() const { return device_; }

  // Only the first call is passed on.
  void warn_of_slowness(double real_time_factor);

 private:
  ModuleId load(Backend& backend, Module module);
  void check_against_cpu(const SynthesizerOptions& options, const Checkpoint& checkpoint, const CheckedModel& loaded);

  DeviceInfo device_;
  std::vector<Checkpoint> checkpoints_;
  std::vector<std::unique_ptr<const Tokenizer>> tokenizers_;
  std::vector<ModelInfo> infos_;
  std::vector<std::string> buffer_names_;
  std::function<void(const std::string&)> on_warning_;
  std::atomic<bool> warned_ = false;
  std::unique_ptr<Engine> engine_;
};

}  // namespace quaver
