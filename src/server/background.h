#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <utility>

namespace quaver::server {

// Asks, from any thread, that a connection look for more to send.
using Wake = std::function<void()>;

// Adds one to a count for as long as it lives.
class Counted {
 public:
  explicit Counted(std::atomic<int>& count) : count_(count) { ++count_; }
  // Throws a 429 in place of passing `most` uploads.
  Counted(std::atomic<int>& count, int most);
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::atomic<int>& count_;
};

// Runs work that blocks, each piece on a thread of its own. Destroying it waits for them.
class Background {
 public:
  explicit Background(int most_at_once) : most_at_once_(most_at_once) {}

  // `wake` is called once the result is ready. Dropping the future does not wait, and does not stop the work.
  template <class Work>
  auto start(Work work, Wake wake) {
    auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
    auto result = task->get_future();
    launch([task] { (*task)(); }, std::move(wake));
    return result;
  }

 private:
  void launch(std::function<void()> work, Wake wake);

  int most_at_once_;
  std::atomic<int> running_ = 0;
  std::mutex mutex_;
  std::list<std::future<void>> threads_;
};

template <class Result>
bool is_ready(const std::future<Result>& result) {
  return result.valid() && result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace quaver::server
