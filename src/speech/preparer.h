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
// recent recordings. Any thread may call it.
class Preparer {
 public:
  using Wake = std::function<void()>;

  Preparer(Loader& loader, Engine& engine, const DeviceInfo& device)
      : loader_(loader), engine_(engine), device_(device) {}

  // Returns at once. `wake` is called when a result that was not ready has become so; work that nobody with a `wake`
  // waits for any more is dropped. A raw recording is taken just as it is.
  std::shared_future<Prepared> start(const Role& role, bool raw, const std::shared_ptr<Wake>& wake);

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
  void work(const std::stop_token& stop);

  Loader& loader_;
  Engine& engine_;
  DeviceInfo device_;

  std::mutex encoders_mutex_;
  std::map<const Model*, ReferenceEncoder> encoders_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<std::shared_ptr<Task>> recent_;  // the last used first
  std::deque<std::shared_ptr<Task>> queue_;
  std::jthread worker_;  // started by the first task
};

}  // namespace quaver
