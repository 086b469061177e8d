#include "speech_report.h"

#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "model_options.h"

namespace quaver::cli {

Synthesizer SpeechReport::load(SynthesizerOptions options) {
  show_progress("Loading the model");
  // A download is no part of the loading time, so each of its reports restarts the clock.
  const auto start = std::make_shared<Clock::time_point>(Clock::now());
  options.model.on_download = [start, report = options.model.on_download](const DownloadProgress& progress) {
    report(progress);
    *start = Clock::now();
  };
  Synthesizer synthesizer(options);
  start_ = Clock::now();
  load_ms_ = std::chrono::duration<double, std::milli>(start_ - *start).count();
  note_reservation(synthesizer.device());
  return synthesizer;
}

double SpeechReport::elapsed_seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

std::string SpeechReport::time_left(double fraction_done) const {
  const auto seconds = std::lround(elapsed_seconds() * (1 / fraction_done - 1));
  const auto minutes = (seconds + 30) / 60;
  if (seconds < 90) return fmt::format("about {} s left", seconds);
  return minutes < 60 ? fmt::format("about {} min left", minutes)
                      : fmt::format("about {} h {} min left", minutes / 60, minutes % 60);
}

void SpeechReport::mark_audio() {
  compute_ms_ = 1000 * elapsed_seconds();
  if (first_audio_ms_ == 0) first_audio_ms_ = compute_ms_;
}

void SpeechReport::note_summary() const {
  if (!stderr_is_terminal()) return;
  note(fmt::format("{:.2f} s of audio, first audio after {:.0f} ms, real-time factor {:.2f}, seed {}", audio_seconds,
                   first_audio_ms_, rtf(), seed));
}

Json SpeechReport::json(const char* stop_reason) const {
  const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
  return {{"audio_seconds", audio_seconds},
          {"frames", frames},
          {"first_audio_ms", rounded(first_audio_ms_)},
          {"rtf", rounded(rtf())},
          {"load_ms", rounded(load_ms_)},
          {"seed", seed},
          {"stop_reason", stop_reason}};
}

}  // namespace quaver::cli
