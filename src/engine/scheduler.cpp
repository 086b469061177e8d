#include "engine/scheduler.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "model/codec.h"

namespace quaver {
namespace {

// Work with no listener ranks as a stream whose buffer held two seconds when its last frame was made, but never less
// than listeners need for safety and for long, efficient steps. Once it has starved, it gives way only to those
// with less than two frames' work in hand.
constexpr double unheard_buffer_seconds = 2;
constexpr double safe_buffer_seconds = 0.6;
constexpr double starved_seconds = 5;
// A missed deadline restarts this much later, and then never counts as about to run dry.
constexpr double late_restart_seconds = 0.3;
// Rows that lengthen a step by no more than this ride along, even when it is urgent.
constexpr double free_share = 0.1;
constexpr double unheard_share = 0.15;

// Chunks start at one frame and grow with what the reader already has.
bool chunk_is_due(const Demand& demand, double now) {
  if (demand.priming) return true;
  if (!demand.next || demand.undecoded >= max_chunk_frames || demand.audience == Audience::Waiting) return true;
  if (demand.audience == Audience::None) return demand.undecoded >= demand.decoded;
  return 2 * demand.undecoded * demand.seconds_per_frame >= demand.time - now;
}

}  // namespace

bool Scheduler::Need::operator<(const Need& other) const {
  // On a tie the later stage wins, as it is nearer to its audio.
  return std::tie(urgency, order, other.stage, demand) < std::tie(other.urgency, other.order, stage, other.demand);
}

void Scheduler::add_need(const Demand& demand, int index, Stage stage, double now) {
  Need need{.order = demand.time, .demand = index, .stage = stage, .heard = demand.audience != Audience::None};
  if (stage == Stage::Talker) need.rows = demand.talker_rows;
  need.priming = stage == Stage::Codec && demand.priming;
  if (stage == Stage::Codec) need.rows = std::min(demand.undecoded, max_chunk_frames);

  const auto& seconds_to_audio = baselines_[demand.model].seconds_to_audio;
  if (demand.audience == Audience::None) {
    const double age = now - demand.time;
    const double least = age < starved_seconds ? safe_buffer_seconds : 2 * seconds_to_audio.front();
    need.order = now + std::max(unheard_buffer_seconds - age, least + 1e-3 / (1 + age));  // the oldest first
  } else if (demand.audience == Audience::Waiting) {
    need.urgency = Urgency::FirstAudio;
    somebody_waits_ = true;
  } else {
    const int frames_ahead =
        stage == Stage::Codec || demand.priming ? 0 : demand.undecoded + static_cast<int>(demand.predictor_busy);
    const double deadline = demand.time + frames_ahead * demand.seconds_per_frame;
    need.order = deadline - seconds_to_audio[static_cast<int>(stage)];  // the latest start
    const double spare = need.order - now - foreign_step_share * seconds_to_audio.front();
    if (demand.time < now) {
      need.order += late_restart_seconds;
    } else {
      need.spare_seconds = std::max(spare, 0.0);
      spare_seconds_ = std::min(spare_seconds_, need.spare_seconds);
      if (spare < 0) need.urgency = Urgency::RunningDry;
    }
  }
  if (stage == Stage::Codec && need.urgency == Urgency::Due && !chunk_is_due(demand, now)) {
    need.urgency = Urgency::Optional;
  }
  needs_.push_back(need);
}

// The lanes share one device, so a step that starts beside or behind another delays whatever comes next. It may do that
// only to work that has time to spare.
std::optional<Scheduler::Need> Scheduler::find_anchor(FreeLanes lanes, double now) const {
  std::optional<Need> anchor;
  std::optional<Need> blocked;
  const auto consider = [](std::optional<Need>& best, const Need& need) {
    if (!best || need < *best) best = need;
  };
  for (const Need& need : needs_) {
    const bool background = need.stage == Stage::Codec && need.urgency >= Urgency::Due && !need.priming;
    consider(need.rows > 0 && (background ? lanes.background : lanes.urgent) ? anchor : blocked, need);
  }
  if (!anchor || !blocked || *anchor < *blocked) return anchor;
  const bool can_wait = blocked->urgency == Urgency::Due && blocked->order > now + safe_buffer_seconds;
  return can_wait && anchor->urgency == Urgency::Due ? anchor : std::nullopt;
}

// The sustaining batch is right on average, but deadlines come in clusters, and first audio takes rows in every round.
int Scheduler::rows_to_keep_up(int model) const {
  const double round_seconds = std::max(baselines_[model].seconds_to_audio.front(), 1e-9);
  int first_audio = 0;
  int queued = 0;
  double rows = 0;
  for (const Need& need : needs_) {
    const int size = batch_.stage == Stage::Codec ? need.rows : 1;
    if (need.urgency == Urgency::FirstAudio) {
      first_audio += size;
    } else if (need.urgency != Urgency::Optional && std::isfinite(need.spare_seconds)) {
      queued += size;
      rows = std::max(rows, queued / (1 + std::floor(need.spare_seconds / round_seconds)));
    }
  }
  return first_audio + static_cast<int>(std::ceil(rows));
}

Scheduler::Sizes Scheduler::sizes_for(int model, const Capacity& capacity) const {
  const Stage stage = batch_.stage;
  const bool codec = stage == Stage::Codec;
  const BatchLimits& limits = capacity.limits();
  const double limit = capacity.step_limit_seconds(model);
  const double spare = spare_seconds_ / 3;  // it has to last for a step of each stage

  // The talker's batch is sized for the predictor too, which will get the same rows.
  const int steps = codec ? 1 : 2;
  const auto cost = [&](int rows) {
    return codec ? capacity.seconds(model, stage, rows) : capacity.code_seconds(model, rows);
  };
  const auto rows_within = [&](double seconds) {
    return largest_that(codec ? limits.codec : limits.predictor, [&](int rows) { return cost(rows) <= seconds; });
  };
  const double baseline = cost(baselines_[model].rows);
  // On a busy server somebody always waits, and steps of the least size would leave nothing for files.
  const double extra = std::min(steps * spare, !somebody_waits_ ? INFINITY
                                               : files_wait_    ? unheard_share * baseline
                                                                : 0);
  const int most = rows_within(std::max(baseline, steps * limit));
  const int free = rows_within((1 + free_share) * cost(1));
  const int usual = std::min(most, std::max({free, rows_within(baseline + extra), rows_to_keep_up(model)}));

  // The rest of a prompt needs no predictor, and comes on top.
  const double talker_seconds = std::min(limit, capacity.seconds(model, Stage::Talker, usual) + spare);
  const int prompt_room = largest_that(
      limits.talker, [&](int rows) { return capacity.seconds(model, Stage::Talker, rows) <= talker_seconds; });
  return {.free = free, .usual = usual, .most = most, .prompt_room = prompt_room};
}

void Scheduler::fill(int model, const Capacity& capacity) {
  const Stage stage = batch_.stage;
  const bool codec = stage == Stage::Codec;
  const BatchLimits& limits = capacity.limits();
  const auto [free, usual, most, prompt_room] = sizes_for(model, capacity);
  int taken = 0;
  int prompt_rows = 0;
  for (const Need& need : needs_) {
    // A listener's frame that the talker has begun is finished at once.
    const bool pressing = need.urgency < Urgency::Due || (stage == Stage::Predictor && need.heard);
    const int wanted = pressing ? most : need.urgency == Urgency::Due ? usual : free;
    const int room = (codec ? wanted : std::min(wanted, limits.talker - prompt_rows)) - taken;
    if (room <= 0) continue;
    int rows = std::min(need.rows, room);
    // A listener who is about to run dry cannot wait for a long chunk.
    if (codec && need.urgency == Urgency::RunningDry)
      rows = std::clamp(std::max(free, baselines_[model].rows) - taken, 1, rows);
    if (stage == Stage::Talker) {
      const bool hurried = somebody_waits_ && need.urgency != Urgency::FirstAudio;
      const int extra_rows = std::max(limits.talker - most, BatchLimits::prompt_rows);
      const int left = std::min((hurried ? usual : prompt_room) - taken - 1, extra_rows) - prompt_rows;
      rows = 1 + std::clamp(left, 0, need.rows - 1);
      prompt_rows += rows - 1;
    }
    taken += codec ? rows : 1;
    batch_.entries.push_back({need.demand, rows});
  }
}

const Batch& Scheduler::choose(std::span<const Demand> demands, const Capacity& capacity,
                               std::span<const Listeners> listeners, double now, FreeLanes lanes) {
  baselines_.clear();
  for (int model = 0; std::cmp_less(model, listeners.size()); ++model) {
    const int rows = capacity.sustaining_batch(model, listeners);
    const double frame = capacity.frame_seconds(model, rows);
    baselines_.push_back(
        {rows,
         {frame, frame - capacity.seconds(model, Stage::Talker, rows), frame - capacity.code_seconds(model, rows)}});
  }

  needs_.clear();
  spare_seconds_ = INFINITY;
  somebody_waits_ = false;
  const auto add_needs = [&](bool heard) {
    const std::size_t before = needs_.size();
    for (int index = 0; std::cmp_less(index, demands.size()); ++index) {
      const Demand& demand = demands[index];
      if ((demand.audience != Audience::None) != heard) continue;
      if (demand.next) add_need(demand, index, *demand.next, now);
      const bool has_codes = demand.undecoded > 0 || (heard && demand.predictor_busy);
      if (has_codes && !demand.codec_busy) add_need(demand, index, Stage::Codec, now);
    }
    return needs_.size() > before;
  };
  // Listeners who are falling behind were promised the whole device.
  const bool full = add_needs(/*heard=*/true) && capacity.share(listeners) > max_live_share;
  files_wait_ = !full && add_needs(/*heard=*/false);
  batch_.entries.clear();
  const std::optional<Need> found = find_anchor(lanes, now);
  if (!found) return batch_;

  const Need anchor = *found;
  const int model = demands[anchor.demand].model;
  std::erase_if(needs_, [&](const Need& need) {
    const int other = demands[need.demand].model;
    const bool shared = anchor.stage == Stage::Codec && capacity.codec_of(other) == capacity.codec_of(model);
    if ((need.priming || anchor.priming) && need.demand != anchor.demand) return true;
    return need.stage != anchor.stage || need.rows == 0 || (other != model && !shared);
  });
  std::sort(needs_.begin(), needs_.end());
  batch_.stage = anchor.stage;
  batch_.urgent = anchor.urgency < Urgency::Due || anchor.priming;
  fill(model, capacity);
  return batch_;
}

}  // namespace quaver
