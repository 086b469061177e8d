#pragma once

#include <deque>
#include <optional>

#include "audio/shaper.h"
#include "engine/channel.h"
#include "quaver/stream.h"

namespace quaver {

struct PlayoutOptions {
  ShaperOptions shaper;
  double seconds_per_frame = 0;  // of the model's own audio
  bool live = false;
  double encoder_delay_seconds = 0;
};

// What comes before an utterance.
struct Lead {
  Join join;
  bool may_have_passed = false;  // the time that a listener has waited for it counts toward its pause
};

// Turns the engine's chunks into a reader's audio. For a live stream it follows the listener's playback, and holds the
// start of each utterance until the rest can follow without a gap.
class Playout {
 public:
  explicit Playout(const PlayoutOptions& options) : options_(options), shaper_(options.shaper) {}

  // For each segment in turn, before its first chunk is passed.
  void expect(const Lead& lead) { leads_.push_back(lead); }
  // What may be given to the reader now.
  std::optional<Audio> pass(const Output& output, double now);
  // A text may ask for an hour of silence, which is given in pieces. Until that is over, call resume() and not pass().
  [[nodiscard]] bool is_in_pause() const { return paused_output_.has_value(); }
  std::optional<Audio> resume(double now);

  // When the listener will have played all that was passed and all that is held; nothing if it hears nothing now.
  [[nodiscard]] std::optional<double> dry_time(double now) const;
  [[nodiscard]] int frames() const { return frames_; }
  [[nodiscard]] int underruns() const { return underruns_; }
  // The real-time factor that last made it hold back a large part of an utterance, or 0.
  [[nodiscard]] double slow_factor() const { return slow_factor_; }

 private:
  std::optional<Audio> play(const Output& output, double now);
  // Takes the chunk's exact pause out of `seconds_left`. If that is too little, it gives so much and returns false.
  bool fits_pause(const Chunk& chunk, double& seconds_left);
  void begin(int utterance, double now);
  void add(const Chunk& chunk, double now);
  [[nodiscard]] double held_seconds() const;
  [[nodiscard]] bool outlasts_the_wait(const Pace& pace, double now) const;
  void release(Audio& audio, double now);

  PlayoutOptions options_;
  Shaper shaper_;
  std::deque<Lead> leads_;
  std::optional<Output> paused_output_;
  std::optional<std::size_t> paused_chunk_;  // in it
  Audio held_;
  bool holding_ = true;
  int utterance_ = -1;
  std::optional<int> frames_left_;
  std::size_t released_samples_ = 0;
  int frames_ = 0;
  double dry_time_ = 0;
  int underruns_ = 0;
  double share_ = 0;  // of real time, when the engine last had a listener
  double slow_factor_ = 0;
};

}  // namespace quaver
