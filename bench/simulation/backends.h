#pragma once

// Back ends for measuring the scheduler and the server apart from the model.

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <vector>

#include "program/backend.h"

namespace quaver::simulation {

// Of the talker, the predictor and the codec together. A step of any of them takes a third.
struct FrameCost {
  double fixed_seconds = 0;
  double row_seconds = 0;
};

// Computes nothing: its codes count frames and never end, and its audio is a steady tone.
class SimulatedBackend : public Backend {
 public:
  // `pass` lets so many seconds go by, on whichever clock is in use.
  SimulatedBackend(FrameCost cost, std::function<void(double)> pass) : cost_(cost), pass_(std::move(pass)) {}

  ModuleId load(Module module) override;
  [[nodiscard]] ProgramCost cost(ModuleId /*module*/, ProgramId /*program*/) const override { return {}; }
  void submit(Step& step) override { queue_.push_back(&step); }
  Step& wait() override;
  [[nodiscard]] int queue_depth() const override { return 1; }

 protected:
  [[nodiscard]] double work_seconds(const Step& step) const;
  void pass(double seconds) const { pass_(seconds); }
  Step& write_results(Step& step) const;

 private:
  FrameCost cost_;
  std::function<void(double)> pass_;
  std::vector<Module> modules_;
  std::deque<Step*> queue_;
};

struct TwoLanes {
  double background_share = 0.2;  // of the device, while both lanes are busy
  int max_rows = 512;
  int pages = std::numeric_limits<int>::max();
};

// The same with a GPU's queues and limits, which it enforces. Time passes only while it is asked for a step.
class TwoLaneBackend : public SimulatedBackend {
 public:
  TwoLaneBackend(FrameCost cost, TwoLanes shape, std::function<void(double)> pass)
      : SimulatedBackend(cost, std::move(pass)), shape_(shape) {}

  [[nodiscard]] int max_rows() const override { return shape_.max_rows; }
  [[nodiscard]] int pages(ModuleId /*module*/) const override { return shape_.pages; }
  void submit(Step& step) override;
  [[nodiscard]] bool ready() override;
  Step& wait() override;
  [[nodiscard]] int queue_depth() const override { return 2; }

 protected:
  void forget_steps();

 private:
  struct Running {
    Step* step = nullptr;
    double seconds_left = 0;
  };
  // Until a step completes, or for this long.
  void work(double most_seconds);

  TwoLanes shape_;
  std::array<std::deque<Running>, 2> lanes_;
  Step* complete_ = nullptr;
};

// Passes every call on, for a subclass that changes one.
class WrappedBackend : public Backend {
 public:
  explicit WrappedBackend(std::unique_ptr<Backend> inner) : inner_(std::move(inner)) {}

  ModuleId load(Module module) override { return inner_->load(std::move(module)); }
  void unload() override { inner_->unload(); }
  [[nodiscard]] ProgramCost cost(ModuleId module, ProgramId program) const override {
    return inner_->cost(module, program);
  }
  [[nodiscard]] int max_rows() const override { return inner_->max_rows(); }
  [[nodiscard]] int pages(ModuleId module) const override { return inner_->pages(module); }
  void submit(Step& step) override { inner_->submit(step); }
  [[nodiscard]] bool ready() override { return inner_->ready(); }
  Step& wait() override { return inner_->wait(); }
  [[nodiscard]] int queue_depth() const override { return inner_->queue_depth(); }

 private:
  std::unique_ptr<Backend> inner_;
};

// Silences the start of every utterance, as the trained model does and random weights do not.
class LeadingSilence : public WrappedBackend {
 public:
  // Each utterance gets a length between the two, in frames.
  LeadingSilence(std::unique_ptr<Backend> inner, double least_frames, double most_frames)
      : WrappedBackend(std::move(inner)), least_frames_(least_frames), most_frames_(most_frames) {}

  Step& wait() override;
  // A GPU's self-check would take the silence for a fault.
  void suspend(bool suspended) { suspended_ = suspended; }

 private:
  std::atomic<bool> suspended_ = false;
  double least_frames_;
  double most_frames_;
  int utterances_ = 0;
  std::map<int, double> silent_frames_;  // by slot: the position where the silence ends
};

}  // namespace quaver::simulation
