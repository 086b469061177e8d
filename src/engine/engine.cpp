// The part of the engine that drives the back end.

#include "engine/engine.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "core/fail.h"
#include "engine/calibration.h"

namespace quaver {
namespace {

// The pages that the talker may hold, for each stream. A sentence reserves far fewer.
constexpr int pages_per_stream = 2048 / page_positions;
// A step is queued behind another only this long before that should end: soon enough to keep the device busy, and
// late enough that a new request seldom finds two in its way.
constexpr double submit_ahead_seconds = 0.4e-3;

StageProfile empty_profile(const Backend& backend, ModuleId module, ProgramId program) {
  const ProgramCost cost = backend.cost(module, program);
  return {.weight_bytes_per_step = cost.weight_bytes, .multiply_adds_per_row = cost.multiply_adds_per_row};
}

}  // namespace

Engine::Engine(std::unique_ptr<Backend> backend, const std::vector<EngineModel>& models, EngineOptions options)
    : backend_(std::move(backend)),
      options_(std::move(options)),
      capacity_(BatchLimits(options_.max_streams, backend_->max_rows())),
      primers_(options_.max_streams) {
  for (const EngineModel& model : models) add_model(model);
  const EngineModel& first = models_.front();
  profile_.prefill = profile_.talker = empty_profile(*backend_, first.module, talker_program);
  profile_.predictor = empty_profile(*backend_, first.module, predictor_program);
  profile_.codec = empty_profile(*backend_, first.codec, codec_program);
  for (int model = 0; options_.calibrate && std::cmp_less(model, models_.size()); ++model) {
    calibrate(*backend_, models_[model], model, capacity_);
  }
}

int Engine::add_model(EngineModel model, int number) {
  const int wanted = std::max(model.max_positions / page_positions + 1, options_.max_streams * pages_per_stream);
  const int pages =
      std::min(wanted, backend_->pages(model.module) - (options_.prefix_cache ? PrefixCache::max_pages : 0));
  if (pages < 1) fail(ErrorCode::Device, "the device has no room for the talker's keys and values");
  model.max_positions = std::min(model.max_positions, pages * page_positions);
  if (number < 0) {
    number = static_cast<int>(models_.size());
    capacity_.add_model(
        static_cast<int>(std::ranges::find(models_, model.codec, &EngineModel::codec) - models_.begin()));
    models_.emplace_back();
    stores_.emplace_back();
    listeners_.emplace_back();
  }
  models_[number] = model;
  stores_[number] = {.budget = pages};
  return number;
}

// When the urgent lane takes another step, if no step completes first.
double Engine::urgent_lane_opens(double now) const {
  const bool two_lanes = backend_->queue_depth() > 1;
  int steps = 0;
  double end = urgent_start_;
  for (const Flight& flight : flights_) {
    if (flight.step.lane == Lane::Urgent || !two_lanes) {
      ++steps;
      end += flight.expected_seconds;
      continue;
    }
    // Urgent steps could starve the background one, so none is added once its listeners are about to run dry.
    const double horizon = now + 2 * capacity_.step_limit_seconds(flight.jobs.front()->model());
    for (const Job* job : flight.jobs) {
      if (const Demand demand = job->demand(now); demand.audience == Audience::Playing && demand.time < horizon)
        return INFINITY;
    }
  }
  if (steps >= backend_->queue_depth()) return INFINITY;
  return steps == 0 ? now : end - submit_ahead_seconds;
}

template <class Call>
decltype(auto) Engine::call_backend(const Call& call) {
  try {
    return call();
  } catch (...) {
    steps_in_backend_ = 0;
    throw;
  }
}

bool Engine::launch(double now) {
  const auto in_background = [](const Flight& flight) { return flight.step.lane == Lane::Background; };
  const FreeLanes lanes{
      .urgent = urgent_lane_opens(now) <= now,
      .background = backend_->queue_depth() > 1 ? std::ranges::none_of(flights_, in_background) : flights_.empty()};
  if (!lanes.urgent && !lanes.background) return false;
  demands_.clear();
  for (const auto& job : jobs_) demands_.push_back(job->demand(now));
  const Batch& batch = scheduler_.choose(demands_, capacity_, listeners_, now, lanes);
  if (batch.entries.empty()) return false;

  if (std::ranges::all_of(flights_, in_background)) urgent_start_ = now;
  if (spare_flights_.empty()) spare_flights_.emplace_back();
  flights_.splice(flights_.end(), spare_flights_, spare_flights_.begin());
  Flight& flight = flights_.back();
  flight.stage = batch.stage;
  flight.prefill = false;
  flight.jobs.clear();
  const int model = demands_[batch.entries.front().demand].model;
  begin_step(flight.step, models_[model], batch.stage);
  flight.step.lane = batch.stage == Stage::Codec && !batch.urgent ? Lane::Background : Lane::Urgent;
  int all_rows = 0;
  for (const auto& [index, rows] : batch.entries) {
    all_rows += rows;
    Job* job = flight.jobs.emplace_back(jobs_[index].get());
    flight.prefill |= batch.stage == Stage::Talker && job->in_prompt();
    job->add_to(flight.step, batch.stage, rows);
  }
  flight.expected_seconds = capacity_.seconds(model, batch.stage, all_rows);
  flight.overlapped = false;
  for (Flight& other : flights_) {
    if (other.step.lane != flight.step.lane) other.overlapped = flight.overlapped = true;
  }
  call_backend([&] { backend_->submit(flight.step); });
  ++steps_in_backend_;
  return true;
}

// None if the urgent lane opens first, or is open and there is news. It spins, as a sleep would overshoot.
const Step* Engine::await_step(double lane_opens, bool is_open) {
  while (std::isfinite(lane_opens) && !backend_->ready()) {
    if (is_open ? has_news_.load() : now() >= lane_opens) return nullptr;
    std::this_thread::yield();
  }
  const Step& step = backend_->wait();
  --steps_in_backend_;
  return &step;
}

void Engine::complete(const Step& step) {
  const auto flight = std::ranges::find(flights_, &step, [](const Flight& each) { return &each.step; });
  const int model = flight->jobs.front()->model();
  const double time = now();
  if (step.lane == Lane::Urgent) urgent_start_ = time;
  int rows = 0;
  for (int span = 0; std::cmp_less(span, step.spans.size()); ++span) {
    flight->jobs[span]->complete(step, flight->stage, span, rows, time);
    rows += step.spans[span].rows;
  }
  // The time of a step that shared the device says only what it costs at most.
  const bool telling = !flight->overlapped || flight->expected_seconds == 0 || step.seconds < flight->expected_seconds;
  if (telling && (flight->stage != Stage::Codec || step.program == codec_program)) {
    capacity_.record(model, flight->stage, rows, step.seconds);
  }
  pace_ = capacity_.pace(listeners_);
  if (loan_wanted_since_) loan_credit_seconds_ = step.seconds;

  StageProfile* const stages[] = {flight->prefill ? &profile_.prefill : &profile_.talker, &profile_.predictor,
                                  &profile_.codec};
  StageProfile& profile = *stages[static_cast<int>(flight->stage)];
  profile.seconds += step.seconds;
  profile.rows += rows;
  ++profile.steps;
  spare_flights_.splice(spare_flights_.end(), flights_, flight);
}

void Engine::abandon_flights(const std::exception_ptr& failure) {
  // If the failure was not the back end's, it still writes to its steps.
  try {
    while (steps_in_backend_ > 0) await_step(INFINITY, /*is_open=*/false);
  } catch (...) {
    steps_in_backend_ = 0;
  }
  for (const Flight& flight : flights_) {
    for (Job* job : flight.jobs) job->abandon(failure);
  }
  flights_.clear();
}

bool Engine::turn() {
  std::unique_lock lock(mutex_);
  has_news_ = false;
  const double time = now();
  for (; !alarms_.empty() && alarms_.begin()->first <= time; alarms_.erase(alarms_.begin())) {
    if (const auto channel = alarms_.begin()->second.lock()) channel->notify();
  }
  do {
    retire_jobs(time);
    admit(time);
  } while (std::ranges::any_of(jobs_, &Job::is_over));  // a segment may have no frames left to make
  pace_ = capacity_.pace(listeners_);

  try {
    const bool lending = should_lend(time);
    while (!lending && launch(time)) {
    }
    if (flights_.empty()) {
      if (!loan_wanted_since_) return false;
      lend(lock);
      return true;
    }
    const double lane_opens = lending ? INFINITY : urgent_lane_opens(time);
    lock.unlock();
    const Step* step = call_backend([&] { return await_step(lane_opens, lane_opens <= time); });
    lock.lock();
    if (step != nullptr) complete(*step);
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    abandon_flights(std::current_exception());
  }
  return true;
}

void Engine::run() {
  // While a channel waits with nothing running, only time can change that: its patience, or a reader's absence.
  constexpr double waiting_poll_seconds = 0.02;
  for (;;) {
    if (turn()) continue;
    std::unique_lock lock(mutex_);
    if (shut_down_) return;
    double seconds = waiting_.empty() ? 3600 : waiting_poll_seconds;
    if (!alarms_.empty()) seconds = std::min(seconds, alarms_.begin()->first - now());
    changed_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return has_news_.load(); });
  }
}

}  // namespace quaver
