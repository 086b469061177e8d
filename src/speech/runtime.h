#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "speech/loader.h"
#include "speech/preparer.h"
#include "speech/request.h"

namespace quaver {

// The models and their engine. Streams share it with their Synthesizer, which they may outlive.
class Runtime {
 public:
  // The options must be settled.
  Runtime(const SynthesizerOptions& options, std::unique_ptr<Backend> backend, LoadedParts parts);

  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] Roster& roster() { return roster_; }
  [[nodiscard]] Preparer& preparer() const { return *preparer_; }
  [[nodiscard]] ResolvedRequest resolve(const Request& request);

  [[nodiscard]] const std::vector<ModelInfo>& infos() const { return infos_; }
  [[nodiscard]] const std::vector<std::string>& buffer_names() const { return loader_.buffer_names(); }
  [[nodiscard]] const DeviceInfo& device() const { return device_; }

  // Only the first call is passed on.
  void warn_of_slowness(double real_time_factor);

 private:
  DeviceInfo device_;
  Roster roster_;
  Loader loader_;
  std::vector<ModelInfo> infos_;
  std::string default_language_;
  std::function<void(const std::string&)> on_warning_;
  std::atomic<bool> warned_ = false;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Preparer> preparer_;
};

}  // namespace quaver
