#include "engine/capacity.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/codec.h"

namespace quaver {

BatchLimits::BatchLimits(int max_streams, int max_rows)
    : talker(std::min(max_streams + prompt_rows, max_rows)),
      predictor(std::min(max_streams, max_rows)),
      codec(std::min(std::max(max_chunk_frames, 2 * max_streams), max_rows)) {}

void Capacity::add_model(int codec) {
  codecs_.push_back(codec);
  costs_.push_back(costs_.empty() ? std::array<StepCosts, 3>() : costs_.front());
}

void Capacity::record(int model, Stage stage, int rows, double seconds) {
  costs_[owner(model, stage)][static_cast<int>(stage)].record(rows, seconds);
}

double Capacity::seconds(int model, Stage stage, int rows) const {
  return costs_[owner(model, stage)][static_cast<int>(stage)].seconds(rows);
}

double Capacity::code_seconds(int model, int rows) const {
  return seconds(model, Stage::Talker, rows) + seconds(model, Stage::Predictor, rows);
}

double Capacity::frame_seconds(int model, int rows) const {
  return code_seconds(model, rows) + seconds(model, Stage::Codec, rows);
}

// A lone frame's time is nearly all fixed cost, so a step this long spends most of its time on its rows.
// With one slot, no new request can be waiting behind it.
double Capacity::step_limit_seconds(int model) const {
  return limits_.predictor == 1 ? INFINITY : 1.5 * frame_seconds(model, 1);
}

int Capacity::largest_batch(int model) const {
  const double limit = 2 * step_limit_seconds(model);
  return largest_that(limits_.predictor, [&](int rows) { return code_seconds(model, rows) <= limit; });
}

double Capacity::share(int model, const Listeners& listeners, int batch) const {
  if (listeners.count == 0) return 0;
  batch = std::min(batch, listeners.count);
  return listeners.frames_per_second / batch * frame_seconds(model, batch);
}

double Capacity::share(std::span<const Listeners> listeners) const {
  double total = 0;
  for (int model = 0; std::cmp_less(model, listeners.size()); ++model) {
    total += share(model, listeners[model], largest_batch(model));
  }
  return total;
}

int Capacity::sustaining_batch(int model, std::span<const Listeners> listeners) const {
  const Listeners& own = listeners[model];
  const int most = std::min(own.count, largest_batch(model));
  if (most <= 1) return 1;
  // The time to spare is divided among the models in proportion to what they need.
  const double allowed = max_live_share * share(model, own, most) / std::max(share(listeners), 1e-9);
  return largest_that(most, [&](int rows) { return share(model, own, rows - 1) > allowed; });
}

Pace Capacity::pace(std::span<const Listeners> listeners) const {
  Pace pace{.share = share(listeners)};
  for (int model = 0; std::cmp_less(model, listeners.size()); ++model) {
    if (listeners[model].count == 0) continue;
    pace.wait_seconds += (1 + foreign_step_share) * frame_seconds(model, sustaining_batch(model, listeners));
  }
  return pace;
}

}  // namespace quaver
