#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/engine.h"
#include "speech/loader.h"
#include "speech/reference_encoder.h"

namespace quaver {

// What a role needs before it can speak, beyond its model being loaded. Empty for a preset.
struct Prepared {
  std::shared_ptr<const Cloning> cloning;
  ReferenceEncoding encoding;
};

// Loads checkpoints and encodes recordings on a thread of its own, in time that the engine lends it, and remembers
// recent recordings. It unloads them all when they have long been idle. Any thread may call it.
class Preparer {
 public:
  using Wake = std::function<void()>;

  Preparer(Loader& loader, Engine& engine, DeviceInfo device, std::optional<double> unload_after_seconds);

  // Nothing is unloaded while one lives. Whoever calls start() holds one for as long as it uses the result.
  class Use {
   public:
    explicit Use(Preparer& preparer) : preparer_(preparer) { preparer_.count_use(1); }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { preparer_.count_use(-1); }

   private:
    Preparer& preparer_;
  };

  // Returns at once. `wake` is called when a result that was not ready has become so; work that nobody with a `wake`
  // waits for any more is dropped. A raw recording is taken just as it is.
  std::shared_future<Prepared> start(const Role& role, bool raw, const std::shared_ptr<Wake>& wake);
  Prepared await(const Role& role, bool raw) {
    const auto waiting = std::make_shared<Wake>([] {});
    return start(role, raw, waiting).get();
  }

 private:
  struct Task {
    Role role;
    bool raw = false;
    std::promise<Prepared> promise;
    std::shared_future<Prepared> result = promise.get_future().share();
    std::vector<std::weak_ptr<Wake>> waiters;
    bool done = false;
  };

  ReferenceEncoder& encoder_of(const Model& model);
  // Nothing if the recording has to be encoded.
  std::optional<ReferenceEncoding> known_encoding(const Role& role, bool raw);
  Prepared prepare(const Role& role, bool raw);
  void count_use(int change);
  void run_next_task(std::unique_lock<std::mutex>& lock);
  void unload(std::unique_lock<std::mutex>& lock);
  void work(const std::stop_token& stop);

  Loader& loader_;
  Engine& engine_;
  DeviceInfo device_;
  std::optional<double> unload_after_seconds_;

  std::mutex encoders_mutex_;
  std::map<const Model*, ReferenceEncoder> encoders_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<std::shared_ptr<Task>> recent_;  // the last used first
  std::deque<std::shared_ptr<Task>> queue_;
  int uses_ = 0;
  double last_use_;
  std::jthread worker_;
};

}  // namespace quaver
