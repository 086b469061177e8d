#include "book/stream_pool.h"

#include <utility>

namespace quaver {

bool StreamPool::advance(Running& running) {
  Outcome outcome;
  try {
    if (!running.stream) {
      running.stream = running.task.open();
      running.stream->on_ready([this] {
        ++wakes_;
        wakes_.notify_one();
      });
    }
    outcome.seed = running.stream->seed();
    while (const std::optional<Audio> audio = running.stream->try_read()) running.task.take(*audio);
    const std::optional<StopReason> reason = running.stream->stop_reason();
    if (!reason) return false;
    outcome.reason = *reason;
    if (reason != StopReason::Finished) outcome.problem = "the speech had not ended at the frame limit";
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Device) throw;
    outcome.problem = error.what();
  }
  running.task.end(outcome);
  return true;
}

void StreamPool::run(const std::function<bool()>& next) {
  for (bool more = true; more || !waiting_.empty() || !running_.empty();) {
    while (running_.size() < width_ && (more || !waiting_.empty())) {
      if (waiting_.empty()) {
        more = next();
      } else {
        running_.push_back({std::move(waiting_.front())});
        waiting_.pop_front();
      }
    }
    const int wakes = wakes_;
    const std::size_t ended = running_.remove_if([this](Running& running) { return advance(running); });
    if (ended == 0 && !running_.empty()) wakes_.wait(wakes);
  }
}

}  // namespace quaver
