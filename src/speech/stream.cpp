#include <utility>

#include "speech/stream_impl.h"

namespace quaver {
namespace {

// Silence that is held back, in case it is a tail, drains a listener's buffer.
constexpr double live_silence_seconds = 1;

PlayoutOptions playout_options(const ModelInfo& info, const Request& request, int sample_rate) {
  return {.shaper = {.input_rate = info.sample_rate,
                     .output_rate = sample_rate,
                     .speed = request.speed,
                     .trim_silence = request.trim_silence && !request.raw,
                     .passing_silence_seconds = request.live ? live_silence_seconds : 0},
          .seconds_per_frame = 1.0 * info.samples_per_frame / info.sample_rate,
          .live = request.live,
          .encoder_delay_seconds = request.encoder_delay_seconds};
}

}  // namespace

Stream::Impl::OpenChannel::~OpenChannel() {
  engine.set_wake(*channel, nullptr);
  engine.cancel(*channel);
}

Stream::Impl::Impl(std::shared_ptr<Runtime> runtime, const Request& request, const ResolvedRequest& resolved)
    : runtime_(std::move(runtime)),
      open_{runtime_->engine(), runtime_->engine().open(resolved.channel)},
      seed_(resolved.seed),
      sample_rate_(resolved.sample_rate),
      script_(*runtime_, request, resolved, open_.channel),
      playout_(playout_options(runtime_->infos().front(), request, sample_rate_)) {
  set_wake(nullptr);
}

void Stream::Impl::run(Segment segment) {
  open_.engine.add_segment(*open_.channel, std::move(segment));
  open_.engine.close(*open_.channel);
}

void Stream::Impl::set_wake(std::function<void()> wake) {
  open_.engine.set_wake(*open_.channel, [this, wake = std::move(wake)] {
    ++wakes_;
    wakes_.notify_all();
    if (wake) wake();
  });
}

std::optional<StopReason> Stream::Impl::stop_reason() const {
  return cancelled_ && !stop_reason_ ? StopReason::Cancelled : stop_reason_;
}

std::optional<Audio> Stream::Impl::take_audio() {
  if (playout_.is_in_pause()) {
    open_.engine.wake_at(*open_.channel, 0);
    return playout_.resume(open_.engine.now());
  }
  std::optional<Audio> audio;
  Output last;
  open_.engine.take(*open_.channel, [&](const Output& output) {
    {
      const std::scoped_lock writing(writing_);
      for (const Lead& lead : script_.follow(output)) playout_.expect(lead);
    }
    const double now = open_.engine.now();
    audio = playout_.pass(output, now);
    last = {.stop_reason = output.stop_reason, .failure = output.failure};
    return playout_.dry_time(now);
  });
  if (playout_.is_in_pause() || (last.failure && audio)) {
    // The rest of the pause, or the failure, waits for the next call, which has to be asked for.
    open_.engine.wake_at(*open_.channel, 0);
  } else if (last.failure) {
    std::rethrow_exception(last.failure);
  } else {
    stop_reason_ = last.stop_reason;
  }
  return audio;
}

std::optional<Audio> Stream::Impl::try_read() {
  std::unique_lock reading(reading_);
  if (stop_reason()) return std::nullopt;
  std::optional<Audio> audio;
  try {
    audio = take_audio();
  } catch (...) {
    // Whatever threw has lost text or audio, so the stream must not go on to finish.
    stop_reason_ = StopReason::Failed;
    open_.engine.cancel(*open_.channel);
    throw;
  }
  const double slow_factor = playout_.slow_factor();
  reading.unlock();
  if (slow_factor > 0) runtime_->warn_of_slowness(slow_factor);
  return audio;
}

Stream::Stream(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

void Stream::write(std::string_view text) {
  const std::scoped_lock lock(impl_->writing_);
  impl_->script_.write(text);
}

void Stream::flush() {
  const std::scoped_lock lock(impl_->writing_);
  impl_->script_.flush();
}

void Stream::finish() {
  const std::scoped_lock lock(impl_->writing_);
  impl_->script_.finish();
}

void Stream::cancel() {
  impl_->cancelled_ = true;
  impl_->open_.engine.cancel(*impl_->open_.channel);
}

std::optional<Audio> Stream::try_read() { return impl_->try_read(); }

std::optional<Audio> Stream::read() {
  for (;;) {
    const int wakes = impl_->wakes_;
    if (auto audio = try_read()) return audio;
    if (stop_reason()) return std::nullopt;
    impl_->wakes_.wait(wakes);
  }
}

void Stream::on_ready(std::function<void()> wake) { impl_->set_wake(std::move(wake)); }

std::optional<StopReason> Stream::stop_reason() const {
  const std::scoped_lock lock(impl_->reading_);
  return impl_->stop_reason();
}

std::uint64_t Stream::seed() const { return impl_->seed_; }
int Stream::sample_rate() const { return impl_->sample_rate_; }

Usage Stream::usage() const {
  const std::scoped_lock lock(impl_->reading_, impl_->writing_);
  return {impl_->script_.tokens(), impl_->playout_.frames(), impl_->playout_.underruns()};
}

std::map<std::string, Dump> Stream::dumps() const { return impl_->open_.engine.dumps(*impl_->open_.channel); }

}  // namespace quaver
