#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "console.h"
#include "quaver/synthesizer.h"

namespace quaver::cli {

// What a command measures, from the moment that its model is loaded.
class SpeechReport {
 public:
  Synthesizer load(SynthesizerOptions options);
  // Some audio has been made.
  void mark_audio();
  [[nodiscard]] std::string time_left(double fraction_done) const;

  // A line for a terminal.
  void note_summary() const;
  [[nodiscard]] Json json(const char* stop_reason) const;

  double audio_seconds = 0;
  std::size_t frames = 0;
  std::uint64_t seed = 0;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double elapsed_seconds() const;
  [[nodiscard]] double rtf() const { return audio_seconds > 0 ? compute_ms_ / 1000 / audio_seconds : 0; }

  Clock::time_point start_ = Clock::now();
  double load_ms_ = 0;
  double first_audio_ms_ = 0;
  double compute_ms_ = 0;
};

}  // namespace quaver::cli
