#include "load/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <queue>

#include "audio/wav.h"
#include "core/clock.h"
#include "core/fail.h"
#include "load/arrivals.h"
#include "load/pcm_reader.h"
#include "load/playback.h"
#include "load/prompts.h"
#include "text/unicode.h"

namespace quaver::load {
namespace {

// Without it, a listener would ask a refusing server as fast as it can refuse.
constexpr double pause_after_failure_seconds = 1;

// Not an OutputFile, whose wait for the disk would be measured as the server's.
void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) fail(ErrorCode::Io, "cannot write ", path);
}

class Trial {
 public:
  Trial(const Settings& settings, Demand demand)
      : settings_(settings),
        result_{.demand = demand},
        prompts_(settings.prompts, settings.seed),
        arrivals_(demand.amount, settings.seed),
        client_(settings.client) {
    if (demand.mode == Mode::Rate) {
      plan(start_ + arrivals_.next());
      return;
    }
    const double stagger = demand.mode == Mode::Listeners ? settings.stagger_seconds : 0;
    for (int i = 0; i < demand.amount; ++i) plan(start_ + stagger * i / demand.amount);
  }

  Result run(const std::function<void(const std::string&)>& progress) {
    for (double next_progress = start_; !due_.empty() || client_.in_flight() > 0;) {
      // One at a time, so that each is written at once and responses are read in between.
      if (!due_.empty() && due_.top() <= steady_seconds()) send_next();
      if (due_.empty() && client_.in_flight() == 0) break;
      client_.poll(due_.empty() ? never : due_.top());
      if (steady_seconds() >= next_progress) {
        next_progress = steady_seconds() + 0.5;
        progress(fmt::format("{:.0f} s: {} open, {} completed, {} underran", steady_seconds() - start_,
                             client_.in_flight(), result_.completed, result_.with_underrun));
      }
    }
    result_.window_seconds = is_batch() ? steady_seconds() - start_ : settings_.duration_seconds;
    result_.fault = find_fault(result_, settings_.max_audible_p95_ms);
    return result_;
  }

 private:
  class Request;

  [[nodiscard]] bool is_batch() const { return result_.demand.mode == Mode::Batch; }
  [[nodiscard]] bool in_window(double time) const { return time >= window_start_ && time < window_end_; }

  void plan(double time) {
    if (time < window_end_) due_.push(time);
  }

  void send_next();

  const Settings& settings_;
  Result result_;
  PromptDeck prompts_;
  Arrivals arrivals_;
  Client client_;
  std::priority_queue<double, std::vector<double>, std::greater<>> due_;
  double start_ = steady_seconds();
  double window_start_ = is_batch() ? start_ : start_ + settings_.warmup_seconds;
  double window_end_ = is_batch() ? never : window_start_ + settings_.duration_seconds;
};

class Trial::Request final : public Exchange {
 public:
  // `number` counts the measured requests from 1, and is 0 in the warm-up.
  Request(Trial& trial, std::string text, std::int64_t number)
      : trial_(trial), text_(std::move(text)), number_(number) {}

  // libcurl sends again if a kept connection turns out to be closed, and the listener waits for both attempts.
  void on_send(double time) override { sent_ = std::min(sent_, time); }

  void on_head(const ResponseHead& head) override {
    reader_.emplace(head.content_type, head.sample_rate.value_or(trial_.settings_.body.sample_rate()));
  }

  void on_body(double time, std::string_view bytes) override {
    first_byte_ = std::min(first_byte_, time);
    const std::vector<std::int16_t> samples = reader_->read(bytes);
    if (samples.empty()) return;
    if (!playback_) playback_.emplace(reader_->sample_rate());
    playback_->add(time, samples);
    if (trial_.in_window(time)) {
      trial_.result_.audio_seconds += static_cast<double>(samples.size()) / reader_->sample_rate();
    }
    if (is_kept()) kept_.append(reinterpret_cast<const char*>(samples.data()), 2 * samples.size());
  }

  void on_end(double time, std::string failure) override {
    if (failure.empty()) failure = find_failure();
    Result& result = trial_.result_;
    if (result.demand.mode == Mode::Listeners) {
      trial_.plan(failure.empty() ? std::max(time, playback_->end()) : time + pause_after_failure_seconds);
    }
    if (failure.empty() && trial_.in_window(time)) {
      ++result.finished;
      result.characters += count_characters(text_);
    }
    if (number_ == 0) return;
    if (playback_ && !trial_.is_batch()) {
      result.underruns += playback_->underruns();
      if (playback_->underruns() > 0) ++result.with_underrun;
    }
    if (!failure.empty()) return result.count_failure(failure);
    record(result, time);
    if (is_kept()) keep();
  }

 private:
  [[nodiscard]] bool is_kept() const { return number_ > 0 && !trial_.settings_.audio_folder.empty(); }

  [[nodiscard]] std::string find_failure() const {
    if (!reader_) return "the response is empty";
    try {
      reader_->finish();
      return {};
    } catch (const Error& error) {
      return error.what();
    }
  }

  void record(Result& result, double end) const {
    ++result.completed;
    result.first_byte_ms.add(1000 * (first_byte_ - sent_));
    result.first_playable_ms.add(1000 * (playback_->start() - sent_));
    result.stalled_ms.add(1000 * playback_->stalled_seconds());
    result.total_ms.add(1000 * (end - sent_));
    result.rtf.add((end - sent_) / playback_->audio_seconds());
    if (const auto& sound = playback_->first_sound()) {
      result.leading_silence_ms.add(1000 * sound->leading_silence_seconds);
      result.audible_ms.add(1000 * (sound->time - sent_));
    } else {
      ++result.silent;
    }
  }

  // The text comes last, so a clip that has one is whole.
  void keep() const {
    const Demand demand = trial_.result_.demand;
    const auto folder = trial_.settings_.audio_folder / fmt::format("{}-{:g}", mode_name(demand.mode), demand.amount);
    write_file(folder / fmt::format("{:06}.wav", number_),
               wav_header(SampleType::Int16, reader_->sample_rate(), kept_.size() / 2) + kept_);
    write_file(folder / fmt::format("{:06}.txt", number_), text_ + '\n');
  }

  Trial& trial_;
  std::string text_;
  std::int64_t number_;
  double sent_ = never;
  double first_byte_ = never;
  std::optional<PcmReader> reader_;
  std::optional<Playback> playback_;
  std::string kept_;
};

void Trial::send_next() {
  const double due = due_.top();
  due_.pop();
  const std::string& text = prompts_.next();
  const std::int64_t number = in_window(due) ? ++result_.requests : 0;
  if (number > 0) result_.start_lag_ms.add(1000 * (steady_seconds() - due));
  if (result_.demand.mode == Mode::Rate) {
    plan(start_ + arrivals_.next());
    if (client_.in_flight() >= settings_.max_in_flight) {
      if (number > 0) result_.count_failure(concat("not sent: ", settings_.max_in_flight, " requests were open"));
      return;
    }
  }
  client_.post(settings_.body.json(text, !is_batch()), std::make_unique<Request>(*this, text, number));
  result_.peak_in_flight = std::max(result_.peak_in_flight, client_.in_flight());
}

}  // namespace

void probe(const Settings& settings, Mode mode) {
  // A lone listener whose time is up before the first answer.
  Settings once = settings;
  once.warmup_seconds = 0;
  once.duration_seconds = 1e-6;
  once.audio_folder.clear();
  const Result result = measure(once, {mode == Mode::Batch ? mode : Mode::Listeners, 1}, [](const std::string&) {});
  if (!result.failures.empty()) {
    fail(ErrorCode::Network, "a first request to ", settings.client.url,
         " failed: ", result.failures.begin()->second.example);
  }
}

Result measure(const Settings& settings, Demand demand, const std::function<void(const std::string&)>& progress) {
  return Trial(settings, demand).run(progress);
}

}  // namespace quaver::load
