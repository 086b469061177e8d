#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <system_error>
#include <unordered_set>
#include <vector>

namespace quaver::python {

// Collects the wake-ups of any number of streams, without the interpreter. A thread waits for it in take(), and an
// event loop on its descriptor.
class Bell {
 public:
  Bell() = default;
  Bell(const Bell&) = delete;
  Bell& operator=(const Bell&) = delete;
  ~Bell() {
    for (const int end : pipe_) {
      if (end >= 0) close(end);
    }
  }

  void ring(std::uint64_t key) {
    {
      const std::scoped_lock lock(mutex_);
      if (rung_.empty() && pipe_[1] >= 0 && write(pipe_[1], "", 1) == 1) readable_ = true;
      rung_.insert(key);
    }
    changed_.notify_one();
  }

  // The keys that have rung since the last call. It waits so long for the first.
  std::vector<std::uint64_t> take(double seconds) {
    std::unique_lock lock(mutex_);
    if (seconds > 0) changed_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !rung_.empty(); });
    char byte = 0;
    if (readable_ && read(pipe_[0], &byte, 1) == 1) readable_ = false;
    std::vector<std::uint64_t> keys(rung_.begin(), rung_.end());
    rung_.clear();
    return keys;
  }

  // Gives a descriptor that is readable whenever there are keys to take. Call it once, before any ring.
  int open_descriptor() {
    if (pipe(pipe_.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    for (const int end : pipe_) fcntl(end, F_SETFD, FD_CLOEXEC);
    return pipe_[0];
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_set<std::uint64_t> rung_;
  std::array<int, 2> pipe_{-1, -1};
  bool readable_ = false;
};

}  // namespace quaver::python
