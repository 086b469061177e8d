#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <string>

#include "quaver/synthesizer.h"

namespace quaver {

// Keeps the engine's batch full of complete texts, which end in any order.
class StreamPool {
 public:
  struct Outcome {
    StopReason reason = StopReason::Failed;
    std::string problem;  // empty if it finished
    std::uint64_t seed = 0;
  };

  // An Error from `open` or `take` fails that task alone, unless it is the device's. One from `end` leaves run().
  struct Task {
    std::function<Stream()> open;
    std::function<void(const Audio&)> take;
    std::function<void(const Outcome&)> end;  // may add tasks
  };

  explicit StreamPool(const Synthesizer& synthesizer) : width_(synthesizer.device().max_streams) {}

  // Runs every task that `next` adds. It is called whenever there is room, until it returns false.
  void run(const std::function<bool()>& next);
  void add(Task task) { waiting_.push_back(std::move(task)); }

 private:
  struct Running {
    Task task;
    std::optional<Stream> stream;
  };

  // Returns whether it has ended.
  bool advance(Running& running);

  std::size_t width_;
  std::atomic<int> wakes_ = 0;
  std::deque<Task> waiting_;
  std::list<Running> running_;
};

}  // namespace quaver
