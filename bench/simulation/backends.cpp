#include "simulation/backends.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "core/random.h"

namespace quaver::simulation {

ModuleId SimulatedBackend::load(Module module) {
  modules_.push_back(std::move(module));
  return {static_cast<int>(modules_.size()) - 1};
}

double SimulatedBackend::work_seconds(const Step& step) const {
  return (cost_.fixed_seconds + cost_.row_seconds * static_cast<double>(step.rows())) / 3;
}

Step& SimulatedBackend::wait() {
  Step& step = *queue_.front();
  queue_.pop_front();
  step.seconds = work_seconds(step);
  pass_(step.seconds);
  return write_results(step);
}

Step& SimulatedBackend::write_results(Step& step) const {
  const std::size_t rows = step.rows();
  const Module& module = modules_[step.module.index];
  const Program& program = module.programs[step.program.index];
  step.drawn.assign(step.spans.size() * module.codes_per_frame, 0);
  for (std::size_t i = 0; i < step.spans.size(); ++i)
    step.drawn[i * module.codes_per_frame] = step.spans[i].frame % 101;
  step.values.resize(program.result ? rows * program.buffer(program.result).steps : 0);
  for (std::size_t i = 0; i < step.values.size(); ++i) step.values[i] = (i & 4) != 0 ? 0.1F : -0.1F;
  return step;
}

void TwoLaneBackend::forget_steps() {
  lanes_ = {};
  complete_ = nullptr;
}

void TwoLaneBackend::submit(Step& step) {
  auto& lane = lanes_[static_cast<int>(step.lane)];
  const bool lane_full = std::ssize(lane) == (step.lane == Lane::Urgent ? queue_depth() : 1);
  const auto lacks_page = [&](const Span& span) {
    return !span.pages.empty() && std::ranges::max(span.pages) >= shape_.pages;
  };
  if (lane_full || std::cmp_greater(step.rows(), shape_.max_rows) || std::ranges::any_of(step.spans, lacks_page)) {
    forget_steps();
    fail(ErrorCode::Device, "a step exceeds the back end's limits");
  }
  step.seconds = 0;
  lane.push_back({&step, work_seconds(step)});
}

void TwoLaneBackend::work(double most_seconds) {
  if (complete_ != nullptr) return;
  const double background = lanes_[1].empty() ? 0 : lanes_[0].empty() ? 1 : shape_.background_share;
  const std::array shares{lanes_[0].empty() ? 0 : 1 - background, background};
  const auto time_left = [&](int lane) {
    return shares[lane] > 0 ? lanes_[lane].front().seconds_left / shares[lane] : INFINITY;
  };
  const int next = time_left(0) <= time_left(1) ? 0 : 1;
  const bool completes = time_left(next) <= most_seconds;
  const double seconds = completes ? time_left(next) : most_seconds;
  for (int lane = 0; lane < 2; ++lane) {
    if (lanes_[lane].empty()) continue;
    Running& running = lanes_[lane].front();
    running.seconds_left = std::max(0.0, running.seconds_left - seconds * shares[lane]);
    running.step->seconds += seconds;
  }
  if (completes) {
    complete_ = lanes_[next].front().step;
    lanes_[next].pop_front();
  }
  pass(seconds);
}

bool TwoLaneBackend::ready() {
  constexpr double poll_seconds = 50e-6;
  work(poll_seconds);
  return complete_ != nullptr;
}

Step& TwoLaneBackend::wait() {
  work(INFINITY);
  return write_results(*std::exchange(complete_, nullptr));
}

Step& LeadingSilence::wait() {
  Step& step = WrappedBackend::wait();
  const auto frame_samples = static_cast<std::ptrdiff_t>(step.values.size() / step.rows());
  auto samples = step.values.begin();
  for (const Span& span : step.spans) {
    if (frame_samples == 0 || suspended_) break;
    if (span.starts || span.restore_from >= 0) {
      silent_frames_[span.slot] =
          span.position + std::lerp(least_frames_, most_frames_, random_uniform(0, utterances_++));
    }
    const double frames = std::clamp<double>(silent_frames_[span.slot] - span.position, 0, span.rows);
    std::fill_n(samples, std::lround(frames * static_cast<double>(frame_samples)), 0);
    samples += span.rows * frame_samples;
  }
  return step;
}

}  // namespace quaver::simulation
