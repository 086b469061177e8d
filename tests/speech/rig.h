#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/capacity.h"
#include "program/step.h"
#include "quaver/synthesizer.h"

namespace quaver {

constexpr int codes_per_frame = 16;
constexpr int samples_per_frame = 1920;

// Tiny test models, written on first use. The wide one takes instructions, and has the same codec as the others.
ModelSource endless_model();
ModelSource wide_model();
ModelSource echo_model();
ModelSource base_model();
ModelSource design_model();  // it echoes too

struct Plant {
  int queue_depth = 1;
  double step_seconds = 1e-4;  // what every step reports, so that the machine's speed decides nothing
  std::function<void(Stage, Step&)> after_step;
};

// What the back end has been asked to do.
struct Work {
  int modules = 0;
  int largest_batch = 0;  // of the code predictor
  int deepest_queue = 0;
  int codec_rows = 0;
  std::map<std::uint64_t, int> frames;  // by seed
  std::vector<std::int32_t> text_ids;
};

// A Synthesizer on the CPU, whose steps can be watched, spoilt and held up.
class Rig {
 public:
  explicit Rig(SynthesizerOptions options, Plant plant = {});
  ~Rig() { resume(); }

  const Synthesizer* operator->() const { return &*synthesizer_; }
  void destroy_synthesizer() { synthesizer_.reset(); }
  [[nodiscard]] Work work();

  // Holds up the step that follows this many more of the code predictor's.
  void hold_after(int frames);
  void await_hold();
  void resume();

 private:
  class Probe;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<int> frames_before_hold_;
  bool held_ = false;
  Work work_;
  std::optional<Synthesizer> synthesizer_;
};

struct Speech : Audio {
  std::optional<StopReason> stop_reason;
  std::optional<Error> error;

  void add(const Audio& audio);
  [[nodiscard]] int frames() const { return static_cast<int>(codes.size()) / codes_per_frame; }
  // Each frame's code 0.
  [[nodiscard]] std::vector<std::int32_t> first_codes() const;
  // Never true of no audio.
  [[nodiscard]] bool is_same_as(const Speech& other) const;
};

// Adds the rest of a stream to `speech`.
Speech hear(Stream& stream, Speech speech = {});
inline Speech hear(Stream&& stream) { return hear(stream); }

// Exactly this many frames.
inline Request frames_of(int frames, std::uint64_t seed = 1) {
  return {.seed = seed, .max_frames = frames, .ignore_eos = true, .trim_silence = false};
}

// The first codes that the echo model makes of these utterances.
std::vector<std::int32_t> echo_of(const std::vector<std::string_view>& utterances);

}  // namespace quaver
