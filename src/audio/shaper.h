#pragma once

#include <memory>
#include <span>
#include <vector>

namespace quaver {

struct ShaperOptions {
  int input_rate = 0;
  int output_rate = 0;
  float speed = 1;
  bool trim_silence = false;  // and level the utterances, and part them by their pauses
  // So much of any silence passes at once, and the rest is held in case it ends the utterance. No pause can be shorter
  // than what has passed, so 0 is best where nobody listens as the audio is made.
  double passing_silence_seconds = 0.3;
};

// What parts an utterance from the one before it.
struct Join {
  double pause_seconds = 0;  // between their sounds
  bool exact = false;        // whatever the speed, and even if silence is not trimmed; such pauses add up
  int voice = 0;             // utterances are levelled with those of the same voice
};

// Trims the silence around each utterance, evens out their loudness, changes their speed and then their rate, and puts
// pauses between them. The result does not depend on how the input is cut, and with nothing to do it is the input.
class Shaper {
 public:
  explicit Shaper(const ShaperOptions& options);
  Shaper(const Shaper&) = delete;
  Shaper& operator=(const Shaper&) = delete;
  ~Shaper();

  // All three append to `out`. The first gives the pause, and may be left out before the first utterance.
  void begin(const Join& join, std::vector<float>& out);
  void write(std::span<const float> samples, std::vector<float>& out);
  // Ends the utterance.
  void flush(std::vector<float>& out);

  // Seconds of input that have been dropped before this utterance's first sound.
  [[nodiscard]] double trimmed_seconds() const;
  // Seconds of output that are held as silence, and will be given if sound resumes.
  [[nodiscard]] double held_seconds() const;

 private:
  class Stages;
  std::unique_ptr<Stages> stages_;
};

}  // namespace quaver
