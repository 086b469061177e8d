#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "quaver/stream.h"
#include "speech/playout.h"
#include "speech/runtime.h"
#include "speech/script.h"

namespace quaver {

// Locks are taken in the order: reading, writing, the engine's.
class Stream::Impl {
 public:
  Impl(std::shared_ptr<Runtime> runtime, const Request& request, const ResolvedRequest& resolved);

  // Before the stream is handed out, each gives it all that it will have.
  void speak(std::string_view text) { script_.speak(text); }
  void run(Segment segment);

 private:
  friend class Stream;

  // Cancels the channel even if the rest of the constructor throws.
  struct OpenChannel {
    Engine& engine;
    std::shared_ptr<Channel> channel;
    ~OpenChannel();
  };

  std::optional<Audio> take_audio();
  std::optional<Audio> try_read();
  // Needs the reading lock.
  [[nodiscard]] std::optional<StopReason> stop_reason() const;
  void set_wake(std::function<void()> wake);

  std::shared_ptr<Runtime> runtime_;
  Preparer::Use use_{runtime_->preparer()};
  std::atomic<int> wakes_ = 0;
  std::atomic<bool> cancelled_ = false;
  OpenChannel open_;
  std::uint64_t seed_;
  int sample_rate_;

  mutable std::mutex writing_;
  Script script_;

  mutable std::mutex reading_;
  Playout playout_;
  std::optional<StopReason> stop_reason_;
};

}  // namespace quaver
