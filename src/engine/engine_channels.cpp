// The part of the engine that streams call.

#include <utility>

#include "engine/engine.h"

namespace quaver {

template <class Change>
void Engine::update(const Change& change) {
  {
    const std::scoped_lock lock(mutex_);
    change();
    has_news_ = true;
  }
  changed_.notify_one();
}

void Engine::shut_down() {
  update([&] {
    shut_down_ = true;
    for (const auto& channel : channels_) channel->stop(StopReason::Cancelled);
  });
  loan_changed_.notify_all();
}

std::shared_ptr<Channel> Engine::open(ChannelOptions options) {
  auto channel = std::make_shared<Channel>();
  channel->options = std::move(options);
  const std::scoped_lock lock(mutex_);
  if (shut_down_) channel->stop(StopReason::Cancelled);
  channels_.insert(channel);
  return channel;
}

// Queues or stops a channel that is neither running nor waiting, if it is time to.
void Engine::settle(Channel& channel) {
  if (channel.queued || channel.running > 0 || channel.stopped()) return;
  if (!channel.utterances.empty()) {
    channel.queued = true;
    channel.waiting_since = now();
    // One that has already spoken goes before newcomers.
    waiting_.insert(channel.has_run ? waiting_.begin() : waiting_.end(), channel.shared_from_this());
  } else if (channel.closed) {
    channel.conclude();
  }
}

void Engine::add_segment(Channel& channel, Segment segment) {
  update([&] {
    if (channel.stopped()) return;
    const bool empty = segment.prompt.rows.empty() && segment.codes.empty();
    channel.utterances.push_back(
        {std::move(segment), channel.segments++, empty ? Utterance::Over : Utterance::Waiting});
    if (empty) channel.release();
    settle(channel);
  });
}

void Engine::add_text(Channel& channel, std::span<const std::int32_t> ids, std::optional<int> max_frames) {
  update([&] {
    if (channel.utterances.empty() || channel.stopped()) return;
    Segment& segment = channel.utterances.back().segment;
    segment.prompt.queue.insert(segment.prompt.queue.end(), ids.begin(), ids.end());
    segment.tokens += static_cast<int>(ids.size());
    segment.text_complete = max_frames.has_value();
    segment.max_frames = std::min(segment.max_frames, max_frames.value_or(segment.max_frames));
  });
}

void Engine::close(Channel& channel, std::exception_ptr failure) {
  update([&] {
    channel.closed = true;
    if (!channel.failure) channel.failure = std::move(failure);
    settle(channel);
  });
}

void Engine::cancel(Channel& channel) {
  update([&] {
    // Audio that is thrown away makes a cancellation even of a stream that had finished.
    if (!channel.unread.chunks.empty()) channel.unread = {};
    channel.stop(StopReason::Cancelled);
    channels_.erase(channel.shared_from_this());
  });
}

void Engine::take(Channel& channel, const std::function<std::optional<double>(Output&)>& read) {
  std::unique_lock lock(mutex_);
  Output output{std::exchange(channel.unread.chunks, {}), channel.unread.stop_reason, channel.unread.failure, pace_};
  const int frames = channel.unread_frames;
  lock.unlock();
  const std::optional<double> dry_time = read(output);
  if (output.chunks.empty()) return;
  // Together, so that the scheduler never sees the frames gone and the deadline not yet moved.
  update([&] {
    channel.unread_frames -= frames;
    channel.dry_time = dry_time;
  });
}

void Engine::set_wake(Channel& channel, std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  std::swap(channel.wake, wake);
  channel.notify();  // audio, a stop or an alarm may have come before it
}

void Engine::wake_at(Channel& channel, double time) {
  update([&] {
    // The driving thread may be in a long step, or gone.
    if (time <= now()) {
      channel.notify();
    } else if (!channel.stopped()) {
      alarms_.emplace(time, channel.weak_from_this());
    }
  });
}

Dumps Engine::dumps(const Channel& channel) {
  const std::scoped_lock lock(mutex_);
  return channel.dumps;
}

int Engine::max_positions(int model) {
  const std::scoped_lock lock(mutex_);
  return models_[model].max_positions;
}

Load Engine::load() {
  const std::scoped_lock lock(mutex_);
  return {static_cast<int>(jobs_.size()), static_cast<int>(waiting_.size()), pace_.share};
}

Profile Engine::take_profile() {
  const std::scoped_lock lock(mutex_);
  const Profile taken = profile_;
  for (StageProfile* stage : {&profile_.prefill, &profile_.talker, &profile_.predictor, &profile_.codec}) {
    stage->seconds = stage->steps = stage->rows = 0;
  }
  return taken;
}

}  // namespace quaver
