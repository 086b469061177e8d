#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace quaver::server {

// Fetches models for the studio, each on a thread of its own, so that a download outlasts the page that began it.
class Downloads {
 public:
  struct State {
    bool running = false;
    std::uint64_t done_bytes = 0;
    std::uint64_t total_bytes = 0;  // 0 until it is known
    std::string error;              // of the last try
  };

  // Does nothing if that model is on its way.
  void start(const std::string& id);
  [[nodiscard]] State state(const std::string& id);

 private:
  void pull(const std::string& id);

  std::mutex mutex_;
  std::map<std::string, State> states_;
  std::map<std::string, std::jthread> threads_;  // last, as they use the rest
};

}  // namespace quaver::server
