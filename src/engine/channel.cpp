#include "engine/channel.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"

namespace quaver {

Utterance* Channel::next_to_start() {
  const auto next = std::ranges::find(utterances, Utterance::Waiting, &Utterance::state);
  return next != utterances.end() ? &*next : nullptr;
}

bool Channel::runs_as_batch() const {
  // A limit on all frames together makes each utterance's limit depend on those before it.
  const bool ordered = options.max_frames != ChannelOptions().max_frames || !options.dump.empty();
  return !options.live && !ordered && (options.buffered || has_sent);
}

void Channel::release() {
  while (!utterances.empty() && !stopped()) {
    Utterance& first = utterances.front();
    const bool over = first.state == Utterance::Over;
    if (!over && (options.buffered || !first.sounded)) return;
    for (Chunk& chunk : std::exchange(first.held, {})) {
      first.sent = has_sent = true;
      unread_frames += chunk.frames;
      unread.chunks.push_back(std::move(chunk));
    }
    if (over) end_first();
    notify();
    if (!over) return;
  }
}

void Channel::end_first() {
  const Utterance& first = utterances.front();
  unread.chunks.push_back({.segment = first.number, .ends_segment = true, .faulty = first.fault != Fault::None});
  frames += first.frames;
  cut_short |= first.cut_short;
  if (first.fault != Fault::None && !first.cut_short && !failure) {
    const std::string tries = first.attempt > 0 ? concat(" on try ", first.attempt + 1) : "";
    failure = std::make_exception_ptr(
        Error(ErrorCode::BadSpeech, concat("utterance ", first.number + 1, " ", describe(first.fault), tries)));
  }
  const bool used_up = first.cut_short && frames == options.max_frames;
  utterances.pop_front();
  if (used_up) conclude();
}

void Channel::conclude() {
  stop(failure ? StopReason::Failed : cut_short ? StopReason::FrameLimit : StopReason::Finished, failure);
}

void Channel::stop(StopReason reason, std::exception_ptr cause) {
  if (stopped()) return;
  unread.stop_reason = reason;
  unread.failure = std::move(cause);
  notify();
}

}  // namespace quaver
