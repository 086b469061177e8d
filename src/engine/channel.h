#pragma once

// What passes between a stream and the engine.

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/capacity.h"
#include "engine/guard.h"
#include "model/prompt.h"
#include "program/step.h"

namespace quaver {

// One utterance: a prompt to speak, or else codes to decode, or else nothing but its place in the order.
struct Segment {
  int model = 0;
  int tokens = 0;  // of its own text
  Prompt prompt;
  bool text_complete = true;  // if not, its queue may grow, and it waits when that runs out
  int max_frames = 0;         // may be lowered as its text completes
  std::uint64_t seed = 0;
  std::vector<std::int32_t> codes;
};

struct ChannelOptions {
  Sampling talker;  // each segment brings its own seed
  Sampling predictor;
  bool reads_all_text = false;  // the end token is masked until the model has been given the end of the text
  int max_frames = std::numeric_limits<int>::max();  // of all segments together
  bool guarded = false;   // faults are looked for, and an utterance that has one is made again unless it has been sent
  bool buffered = false;  // an utterance is sent only once it is over
  bool live = false;
  float speed = 1;
  std::optional<double> max_wait_seconds;
  std::vector<std::string> dump;
};

struct Chunk {
  int segment = 0;
  bool ends_segment = false;   // such a chunk is empty
  bool faulty = false;         // with ends_segment
  bool follows_stall = false;  // the segment has waited for its text since the last chunk
  // The most that the segment is likely to have after this chunk; unknown while its text is incomplete.
  std::optional<int> frames_left;
  int frames = 0;
  std::vector<std::int32_t> codes;
  std::vector<float> samples;
};

struct Output {
  std::vector<Chunk> chunks;
  std::optional<StopReason> stop_reason;  // no chunk will follow these
  std::exception_ptr failure;
  Pace pace;
};

// A segment, and how far it has got.
struct Utterance {
  enum State { Waiting, Running, Over };

  Segment segment;
  int number = 0;  // in its channel
  State state = Waiting;
  int attempt = 0;
  std::vector<Chunk> held;  // until it is the first, and they may be sent
  bool sounded = false;     // before that, it has only the silence that speech opens with
  bool sent = false;

  // Once it is over:
  int frames = 0;
  bool cut_short = false;
  Fault fault = Fault::None;
};

// The engine's side of a stream. Only the engine touches it, under its lock.
struct Channel : std::enable_shared_from_this<Channel> {
  ChannelOptions options;
  std::function<void()> wake;

  std::deque<Utterance> utterances;  // until each is over and sent
  int segments = 0;                  // ever added
  bool closed = false;
  bool queued = false;  // none of its utterances is running, and one waits to
  int running = 0;      // utterances
  bool has_run = false;
  bool has_sent = false;
  double waiting_since = 0;  // for the first utterance's audio

  // Of the utterances that are gone:
  int frames = 0;
  bool cut_short = false;
  std::exception_ptr failure;  // to be reported at the end

  Output unread;
  int unread_frames = 0;
  std::optional<double> dry_time;  // when the listener will have played all that was read; none if it hears nothing
  Dumps dumps;

  [[nodiscard]] bool stopped() const { return unread.stop_reason.has_value(); }
  void notify() const {
    if (wake) wake();
  }
  Utterance* next_to_start();
  // Whether several of its utterances may run at once. A reader's first audio does not wait for the others' prompts.
  [[nodiscard]] bool runs_as_batch() const;
  // Passes on, in order, what the utterances hold and may send.
  void release();
  // Stops with the outcome of its utterances.
  void conclude();
  void stop(StopReason reason, std::exception_ptr cause = nullptr);

 private:
  void end_first();
};

}  // namespace quaver
