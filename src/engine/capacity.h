#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "engine/step_costs.h"

namespace quaver {

enum class Stage { Talker, Predictor, Codec };

// The most rows that a step of each stage may have.
struct BatchLimits {
  // That a talker step may have for prompts, beyond one for each of its streams.
  static constexpr int prompt_rows = 128;

  explicit BatchLimits(int max_streams, int max_rows = std::numeric_limits<int>::max());
  int talker;
  int predictor;
  int codec;
};

// The live streams of one model.
struct Listeners {
  int count = 0;
  double frames_per_second = 0;  // that they play, together
};

// What a live stream can expect.
struct Pace {
  double wait_seconds = 0;  // for its next frame, at the worst, if it is about to run dry
  double share = 0;         // of real time that all the live streams need; above 1 they fall behind
};

// The largest number from 1 to `most` that `fits`, which must hold for every smaller one too. It is at least 1.
template <class Predicate>
int largest_that(int most, const Predicate& fits) {
  int least = 1;
  while (least < most) {
    const int middle = (least + most + 1) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

// What the device can do in real time, worked out from its step costs. Lists of listeners are by model.
class Capacity {
 public:
  explicit Capacity(const BatchLimits& limits) : limits_(limits) {}
  // `codec` is the first model that has its codec, which may be itself. Until its own steps have been timed, they are
  // taken to cost what the first model's do.
  void add_model(int codec);

  [[nodiscard]] const BatchLimits& limits() const { return limits_; }
  [[nodiscard]] int codec_of(int model) const { return codecs_[model]; }

  void record(int model, Stage stage, int rows, double seconds);
  [[nodiscard]] double seconds(int model, Stage stage, int rows) const;
  // The talker and the predictor, which take turns on the same batch.
  [[nodiscard]] double code_seconds(int model, int rows) const;
  [[nodiscard]] double frame_seconds(int model, int rows) const;

  // What a new request may have to wait behind.
  [[nodiscard]] double step_limit_seconds(int model) const;
  [[nodiscard]] int largest_batch(int model) const;
  // The smallest that keeps the model's listeners supplied.
  [[nodiscard]] int sustaining_batch(int model, std::span<const Listeners> listeners) const;
  [[nodiscard]] Pace pace(std::span<const Listeners> listeners) const;
  [[nodiscard]] double share(std::span<const Listeners> listeners) const;

 private:
  [[nodiscard]] int owner(int model, Stage stage) const { return stage == Stage::Codec ? codecs_[model] : model; }
  [[nodiscard]] double share(int model, const Listeners& listeners, int batch) const;

  BatchLimits limits_;
  std::vector<int> codecs_;
  std::vector<std::array<StepCosts, 3>> costs_;  // by model and stage
};

// Live streams are admitted up to this share of real time, and batches are sized to keep within it.
constexpr double max_live_share = 0.9;
// A stream that is about to run dry may find a step of another's under way, which takes up to this part of a frame's.
constexpr double foreign_step_share = 0.5;

}  // namespace quaver
