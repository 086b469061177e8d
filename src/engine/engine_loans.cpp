// The part of the engine that lends its device to another thread.

#include <algorithm>

#include "core/fail.h"
#include "engine/engine.h"

namespace quaver {
namespace {

// A listener keeps at least this much in hand.
constexpr double reserve_seconds = 0.4;
// Listeners who have nothing in hand to lose keep a piece waiting only this long.
constexpr double patience_seconds = 0.25;

}  // namespace

int Engine::Loan::add_model(const EngineModel& model, int number) const {
  const std::scoped_lock lock(engine_.mutex_);
  return engine_.add_model(model, number);
}

void Engine::Loan::unload_models() const {
  backend().unload();
  const std::scoped_lock lock(engine_.mutex_);
  for (EngineModel& model : engine_.models_) model.module = model.codec = {};
  engine_.primers_ = PrimerCache(engine_.options_.max_streams);
}

// Whatever it has been lent goes back first.
void Engine::borrow() {
  std::unique_lock lock(mutex_);
  lent_ = false;
  loan_changed_.notify_all();
  loan_wanted_since_ = now();
  has_news_ = true;
  changed_.notify_one();
  loan_changed_.wait(lock, [&] { return lent_ || shut_down_; });
  loan_wanted_since_.reset();
  if (!shut_down_) return;
  lent_ = false;
  loan_changed_.notify_all();
  fail(ErrorCode::Device, "the synthesizer was destroyed");
}

void Engine::give_back() {
  const std::scoped_lock lock(mutex_);
  lent_ = false;
  loan_changed_.notify_all();
}

bool Engine::should_lend(double now) const {
  if (!loan_wanted_since_ || loan_credit_seconds_ <= 0) return false;
  return std::ranges::all_of(jobs_, [&](const auto& job) {
    const Demand demand = job->demand(now);
    if (demand.audience == Audience::None || (!demand.next && demand.undecoded == 0)) return true;
    const bool playing = demand.audience == Audience::Playing && demand.time > now;
    return playing ? demand.time > now + reserve_seconds : now > *loan_wanted_since_ + patience_seconds;
  });
}

void Engine::lend(std::unique_lock<std::mutex>& lock) {
  const double start = now();
  lent_ = true;
  loan_changed_.notify_all();
  loan_changed_.wait(lock, [&] { return !lent_; });
  loan_credit_seconds_ -= now() - start;
}

}  // namespace quaver
