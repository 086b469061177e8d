#pragma once

//   quaver::Synthesizer synthesizer({.model = {.name = "0.6b"}});
//   quaver::Stream stream = synthesizer.speak("Hello.", {.voice = "ryan"});
//   while (const auto audio = stream.read()) play(audio->samples);
//   const bool complete = stream.stop_reason() == quaver::StopReason::Finished;
//
// A Synthesizer may be called from any number of threads, and its streams are generated together in batches.
// Destroying it cancels them. Every failure is a quaver::Error.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/error.h"
#include "quaver/model.h"
#include "quaver/options.h"
#include "quaver/profile.h"
#include "quaver/stream.h"

namespace quaver {

// Throws what Synthesizer::speak would throw for this request, without loading or downloading any weights.
void check_request(const ModelSource& source, const Request& request, const std::filesystem::path& voices_dir = {});

// The kind of checkpoint that a request's voice picks, for ModelSource::kind.
ModelKind model_kind_for(const Request& request, const std::filesystem::path& voices_dir = {});

class Backend;

class Synthesizer {
 public:
  // Loads the model, after downloading it if need be.
  explicit Synthesizer(const SynthesizerOptions& options);
  // The same on a back end of the caller's, for tests and simulations. Auto is taken for the CPU.
  Synthesizer(const SynthesizerOptions& options, std::unique_ptr<Backend> backend);
  Synthesizer(Synthesizer&& other) noexcept;
  Synthesizer& operator=(Synthesizer&& other) noexcept;
  Synthesizer(const Synthesizer&) = delete;
  Synthesizer& operator=(const Synthesizer&) = delete;
  ~Synthesizer();

  // A stream that waits for live text.
  [[nodiscard]] Stream open(const Request& request) const;
  // A stream of one complete text.
  [[nodiscard]] Stream speak(std::string_view text, const Request& request = {}) const;
  // A stream of the audio for these codes (frames x codes_per_frame).
  [[nodiscard]] Stream decode(std::span<const std::int32_t> codes, const std::vector<std::string>& dump = {}) const;

  // Does now what a request's first stream would do for its voice: loads the checkpoint, encodes the recording, and
  // caches the prompt header and the codec's state. It blocks, and leaves live streams the time they need. Returns the
  // recording with its encoding added, fit to be saved, or null if the voice has no recording.
  std::shared_ptr<const Reference> prepare(const Request& request) const;  // NOLINT(modernize-use-nodiscard)

  // SynthesizerOptions::model, then more_models.
  [[nodiscard]] const std::vector<ModelInfo>& models() const;
  [[nodiscard]] const ModelInfo& info() const { return models().front(); }
  [[nodiscard]] Load load() const;
  [[nodiscard]] DeviceInfo device() const;
  // The names that Request::dump takes.
  [[nodiscard]] std::vector<std::string> buffer_names() const;
  // The work done since the last call.
  [[nodiscard]] Profile take_profile() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace quaver
