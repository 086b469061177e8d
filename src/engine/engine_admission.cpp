// The part of the engine that starts and ends jobs.

#include <algorithm>

#include "engine/engine.h"
#include "quaver/error.h"

namespace quaver {

void Engine::count_listener(const Channel& channel, int model, int change) {
  listeners_[model].count += change;
  listeners_[model].frames_per_second += change * (channel.options.speed / models_[model].seconds_per_frame);
}

bool Engine::has_room_for(const Channel& channel, const Segment& segment) {
  const int model = segment.model;
  const int most = options_.max_streams;
  const PageStore& store = stores_[model];
  const int pages = store.reserved + Job::pages_needed(channel, segment);
  if (std::ssize(jobs_) >= most || pages > store.budget) return false;
  // A text's further utterances leave half of everything to other texts.
  if (channel.running > 0) return 2 * unheard_jobs_ < most && 2 * pages <= store.budget;
  // Batches leave a quarter of the slots to listeners.
  if (!channel.options.live) return unheard_jobs_ < most - most / 4;
  // One whose listener is still playing its last segment had its share all along.
  if (channel.dry_time.value_or(0) > channel.waiting_since || channel.unread_frames > 0) return true;
  if (std::ranges::all_of(listeners_, [](const Listeners& listeners) { return listeners.count == 0; })) return true;

  const int body_rows = static_cast<int>(segment.prompt.rows.size()) - segment.prompt.header_rows;
  const double prefill =
      capacity_.seconds(model, Stage::Talker, body_rows) - capacity_.seconds(model, Stage::Talker, 1);
  const double duration =
      std::max(1.0, Job::likely_frames(channel, segment).value_or(0) * models_[model].seconds_per_frame);
  count_listener(channel, model, 1);
  const double share = capacity_.share(listeners_) + prefill / duration;
  count_listener(channel, model, -1);
  return share <= max_live_share;
}

void Engine::start(const std::shared_ptr<Channel>& channel, Utterance& utterance, double now) {
  const int model = utterance.segment.model;
  jobs_.push_back(std::make_unique<Job>(channel, utterance, models_[model], stores_[model],
                                        options_.prefix_cache ? &primers_ : nullptr, slots_.take(), now));
  if (channel->options.live) {
    count_listener(*channel, model, 1);
  } else {
    ++unheard_jobs_;
  }
}

void Engine::retire_jobs(double now) {
  for (std::size_t i = 0; i < jobs_.size();) {
    if (!jobs_[i]->is_over()) {
      ++i;
      continue;
    }
    const std::shared_ptr<Channel> channel = jobs_[i]->channel();
    const int slot = jobs_[i]->slot();
    jobs_[i]->finish();
    jobs_.erase(jobs_.begin() + static_cast<std::ptrdiff_t>(i));
    slots_.give_back({&slot, 1});
    settle(*channel);
  }

  std::ranges::fill(listeners_, Listeners{});
  unheard_jobs_ = 0;
  for (const auto& job : jobs_) {
    job->refresh();
    if (job->has_listener(now)) count_listener(*job->channel(), job->model(), 1);
    if (!job->channel()->options.live) ++unheard_jobs_;
  }
}

// Listeners and batches each go in turn, but neither waits behind the other.
void Engine::admit(double now) {
  bool blocked[2] = {};
  std::erase_if(waiting_, [&](const std::shared_ptr<Channel>& channel) {
    if (channel->stopped()) return true;
    bool& behind_another = blocked[channel->options.live ? 1 : 0];
    if (Utterance& next = *channel->next_to_start(); !behind_another && has_room_for(*channel, next.segment)) {
      channel->queued = false;
      start(channel, next, now);
      return true;
    }
    behind_another = true;
    const std::optional<double> patience = channel->options.max_wait_seconds;
    if (channel->has_run || !patience || now < channel->waiting_since + *patience) return false;
    channel->stop(StopReason::Failed,
                  std::make_exception_ptr(Error(ErrorCode::Overloaded, "the engine is at capacity")));
    return true;
  });
  if (!blocked[0]) widen_batches(now);
}

// Each job brings in one more of its text's utterances, and so does that one, so texts share the room in turn.
void Engine::widen_batches(double now) {
  for (std::size_t i = 0; i < jobs_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    const std::shared_ptr<Channel>& channel = jobs_[i]->channel();
    Utterance* next = channel->runs_as_batch() && !channel->stopped() ? channel->next_to_start() : nullptr;
    if (next != nullptr && has_room_for(*channel, next->segment)) start(channel, *next, now);
  }
}

}  // namespace quaver
