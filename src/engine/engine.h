#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "core/clock.h"
#include "engine/job.h"
#include "program/backend.h"
#include "quaver/profile.h"

namespace quaver {

struct EngineOptions {
  int max_streams = 1;
  bool calibrate = false;
  bool prefix_cache = true;
  std::function<double()> clock = steady_seconds;
};

// Token ids in, samples out. One thread drives it, with run() or turn(); any thread may call the rest.
class Engine {
 public:
  // The models' programs must take BatchLimits(max_streams, backend->max_rows()) rows.
  Engine(std::unique_ptr<Backend> backend, const std::vector<EngineModel>& models, EngineOptions options);

  // Turns, and sleeps when there is nothing to do, until shut_down().
  void run();
  // Cancels every channel, now and from now on.
  void shut_down();
  // Starts what can be started, and waits for one step, or until another could start. False if there was none.
  bool turn();

  // One other thread's exclusive use of the back end and its processor, for work that can be done in short pieces. A
  // piece waits until the listeners can spare its time. Throws if the engine is shut down.
  class Loan {
   public:
    explicit Loan(Engine& engine) : engine_(engine) { engine_.borrow(); }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { engine_.give_back(); }

    // Between two pieces.
    void pause() { engine_.borrow(); }
    [[nodiscard]] Backend& backend() const { return *engine_.backend_; }
    // Takes the number that it had before it was unloaded, or else -1. Returns its number.
    [[nodiscard]] int add_model(const EngineModel& model, int number) const;
    // No segment may be running or waiting, nor be added until its model is. What was learnt of step costs is kept.
    void unload_models() const;

   private:
    Engine& engine_;
  };

  std::shared_ptr<Channel> open(ChannelOptions options);
  void add_segment(Channel& channel, Segment segment);
  // To the last segment. `max_frames` comes with the end of its text.
  void add_text(Channel& channel, std::span<const std::int32_t> ids, std::optional<int> max_frames);
  // A failure is reported after the audio of the segments that it has.
  void close(Channel& channel, std::exception_ptr failure = nullptr);
  void cancel(Channel& channel);

  // Passes what is unread to `read`, which says when the listener will run dry. `read` runs without the lock.
  void take(Channel& channel, const std::function<std::optional<double>(Output&)>& read);
  // `wake` runs under the lock.
  void set_wake(Channel& channel, std::function<void()> wake);
  void wake_at(Channel& channel, double time);
  Dumps dumps(const Channel& channel);

  [[nodiscard]] double now() const { return options_.clock(); }
  // No segment's prompt and frames may exceed it. It is less than the model's own if the back end has few pages.
  int max_positions(int model);
  Load load();
  // Of the first model.
  Profile take_profile();

 private:
  struct Flight {
    Step step;
    Stage stage = Stage::Talker;
    bool prefill = false;
    double expected_seconds = 0;
    bool overlapped = false;  // with a step of the other lane
    std::vector<Job*> jobs;   // by span
  };

  // Runs `change` under the lock, and has the driving thread look again.
  template <class Change>
  void update(const Change& change);
  void settle(Channel& channel);
  void retire_jobs(double now);
  int add_model(EngineModel model, int number = -1);
  void count_listener(const Channel& channel, int model, int change);
  bool has_room_for(const Channel& channel, const Segment& segment);
  void start(const std::shared_ptr<Channel>& channel, Utterance& utterance, double now);
  void admit(double now);
  void widen_batches(double now);
  void borrow();
  void give_back();
  [[nodiscard]] bool should_lend(double now) const;
  void lend(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] double urgent_lane_opens(double now) const;
  bool launch(double now);
  template <class Call>
  decltype(auto) call_backend(const Call& call);
  const Step* await_step(double lane_opens, bool is_open);
  void complete(const Step& step);
  void abandon_flights(const std::exception_ptr& failure);

  std::unique_ptr<Backend> backend_;
  std::deque<EngineModel> models_;
  EngineOptions options_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> has_news_ = false;
  bool shut_down_ = false;
  std::set<std::shared_ptr<Channel>> channels_;  // until they are cancelled, which every one is in the end
  std::multimap<double, std::weak_ptr<Channel>> alarms_;

  Capacity capacity_;
  Scheduler scheduler_;
  NumberPool slots_;
  PrimerCache primers_;
  std::deque<PageStore> stores_;      // by model
  std::vector<Listeners> listeners_;  // by model
  Pace pace_;
  int unheard_jobs_ = 0;
  std::deque<std::shared_ptr<Channel>> waiting_;
  std::vector<std::unique_ptr<Job>> jobs_;
  std::vector<Demand> demands_;  // by job
  std::list<Flight> flights_;
  std::list<Flight> spare_flights_;
  int steps_in_backend_ = 0;
  double urgent_start_ = 0;  // of the oldest step in that lane
  Profile profile_;

  std::condition_variable loan_changed_;
  std::optional<double> loan_wanted_since_;
  bool lent_ = false;
  double loan_credit_seconds_ = 0;  // while there is other work too, a loan gets as much time as steps do
};

}  // namespace quaver
