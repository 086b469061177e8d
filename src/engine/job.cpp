#include "engine/job.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.h"
#include "core/numbers.h"
#include "core/random.h"
#include "program/program.h"
#include "quaver/error.h"

namespace quaver {
namespace {

constexpr int max_unread_frames = 64;
constexpr int max_frames_in_flight = 2;
// A reader who leaves this many lying is not waiting for them.
constexpr int unread_while_waiting = 4;
constexpr int max_attempts = 3;

int frame_limit_of(const Channel& channel, const Segment& segment) {
  return std::min(segment.max_frames, channel.options.max_frames - channel.frames);
}

// Each stream gets an Error of its own, whatever the back end threw.
Error as_error(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const Error& error) {
    return {error.code(), error.what()};
  } catch (const std::exception& error) {
    return {ErrorCode::Device, std::string("the device failed: ") + error.what()};
  } catch (...) {
    return {ErrorCode::Device, "the device failed"};
  }
}

}  // namespace

int Job::pages_needed(const Channel& channel, const Segment& segment) {
  const auto rows = static_cast<int>(segment.prompt.rows.size());
  return rows == 0 ? 0 : ceil_div(rows + frame_limit_of(channel, segment), page_positions);
}

std::optional<int> Job::likely_frames(const Channel& channel, const Segment& segment) {
  if (!channel.options.talker.may_end) return frame_limit_of(channel, segment);
  if (!segment.text_complete) return std::nullopt;
  // Ordinary speech has about four frames to a token.
  return std::min(frame_limit_of(channel, segment), 6 * segment.tokens + 24);
}

Job::Job(std::shared_ptr<Channel> channel, Utterance& utterance, const EngineModel& model, PageStore& store,
         PrimerCache* primers, int slot, double now)
    : channel_(std::move(channel)),
      utterance_(utterance),
      model_(model),
      store_(store),
      uses_caches_(primers != nullptr && channel_->options.dump.empty()),
      slot_(slot),
      reserved_pages_(pages_needed(*channel_, segment())),
      priming_(segment().prompt.cloning, model, uses_caches_ ? primers : nullptr),
      codes_(std::move(utterance.segment.codes)),
      ended_(!codes_.empty() || frame_limit() == 0),
      cut_short_(codes_.empty() && ended_),
      last_frame_time_(now) {
  utterance_.state = Utterance::Running;
  ++channel_->running;
  channel_->has_run = true;
  store_.reserved += reserved_pages_;
  pages_.reserve(reserved_pages_);  // spans in flight point into it
  for (const std::string& name : channel_->options.dump) dumps_[name] = {};
}

Job::~Job() {
  store_.reserved -= reserved_pages_;
  store_.pool.give_back(pages_);
}

int Job::frame_limit() const { return frame_limit_of(*channel_, segment()); }

int Job::unread_frames() const {
  return !channel_->options.buffered && &utterance_ == &channel_->utterances.front() ? channel_->unread_frames : 0;
}

bool Job::lacks_text() const {
  return !segment().text_complete && std::cmp_greater(talked_, segment().prompt.queue.size());
}

bool Job::has_listener(double now) const {
  const bool left_lying = channel_->unread_frames >= max_unread_frames && channel_->dry_time.value_or(0) < now;
  return channel_->options.live && !left_lying;
}

std::optional<Stage> Job::next_stage() const {
  if (ended_) return std::nullopt;
  const int limit = frame_limit();
  if (talked_ > predicted_) return predicted_ < limit ? std::optional(Stage::Predictor) : std::nullopt;
  // At the limit the talker runs once more, as the utterance may be ending there by itself.
  if (talked_ == limit && !channel_->options.talker.may_end) return std::nullopt;
  const bool ahead =
      talked_ - frames() >= max_frames_in_flight || unread_frames() + talked_ - decoded_ >= max_unread_frames;
  return ahead || lacks_text() ? std::nullopt : std::optional(Stage::Talker);
}

Demand Job::demand(double now) const {
  const Channel& channel = *channel_;
  if (channel.stopped() || fault_ != Fault::None) return {};
  const bool priming = priming_.frames_due() > 0;
  const int undecoded = unread_frames() < max_unread_frames ? frames() - decoded_ : 0;
  Demand demand{.model = model(),
                .next = next_stage(),
                .talker_rows = std::max(1, prompt_rows() - position_),
                .undecoded = priming ? priming_.frames_due() : undecoded,
                .codec_busy = priming_.in_flight() || sent_to_codec_ > decoded_,
                .predictor_busy = !ended_ && predicted_ > frames(),
                .priming = priming,
                .decoded = decoded_,
                .time = last_frame_time_,
                .seconds_per_frame = model_.seconds_per_frame / channel.options.speed};
  if (!channel.options.live) return demand;

  // A listener who ran dry between segments, or for want of text, is waiting for a first sound again.
  const bool resumes = channel.dry_time.value_or(0) < now && (!utterance_.sent || stalled_);
  if ((!channel.dry_time || resumes) && channel.unread_frames < unread_while_waiting) {
    demand.audience = Audience::Waiting;
    demand.time = channel.waiting_since;
  } else {
    demand.audience = Audience::Playing;
    demand.time = channel.dry_time.value_or(now) + channel.unread_frames * demand.seconds_per_frame;
  }
  return demand;
}

Sampling Job::sampling(const Sampling& settings) const {
  Sampling sampling = settings;
  sampling.seed = utterance_.attempt == 0 ? segment().seed : random_bits(~segment().seed, utterance_.attempt);
  const bool text_to_come = !segment().text_complete || std::cmp_less(talked_, segment().prompt.queue.size());
  if (channel_->options.reads_all_text && text_to_come) sampling.may_end = false;
  return sampling;
}

void Job::add_talker_rows(Step& step, Span& span) {
  span.starts = position_ == 0;
  if (span.starts && uses_caches_) {
    for (const int page : store_.prefixes.find(segment().prompt)) {
      step.page_copies.push_back({page, pages_.emplace_back(store_.pool.take())});
      position_ = segment().prompt.header_rows;
    }
  }
  span.position = position_;
  span.frame = talked_;
  span.sampling = sampling(channel_->options.talker);

  const Prompt& prompt = segment().prompt;
  if (in_prompt()) {
    span.rows = std::min(span.rows, prompt_rows() - position_);
    add_prompt_rows(step, prompt, position_, span.rows, model_.codes_per_frame);
  } else {
    const bool queued = std::cmp_less_equal(talked_, prompt.queue.size());
    step.text_ids.push_back(queued ? prompt.queue[talked_ - 1] : model_.text_pad);
    step.codes.insert(step.codes.end(), model_.codes_per_frame, slot_code);
  }
  position_ += span.rows;
  while (std::ssize(pages_) * page_positions < position_) pages_.push_back(store_.pool.take());
  span.pages = pages_;
  span.draws = !in_prompt();
  if (span.draws) ++talked_;
}

void Job::add_to(Step& step, Stage stage, int rows) {
  Span& span = step.spans.emplace_back(Span{.slot = slot_, .rows = rows, .dumps = dumps_.empty() ? nullptr : &dumps_});
  ++steps_in_flight_;
  if (stage == Stage::Talker) {
    add_talker_rows(step, span);
  } else if (stage == Stage::Predictor) {
    span.frame = predicted_++;
    span.sampling = sampling(channel_->options.predictor);
    step.codes.insert(step.codes.end(), model_.codes_per_frame, slot_code);
  } else if (priming_.frames_due() > 0) {
    priming_.add_frames_to(step, span);
  } else {
    priming_.place(span, sent_to_codec_);
    add_frames(step, codes_, sent_to_codec_, rows, model_.codes_per_frame);
    sent_to_codec_ += rows;
  }
}

bool Job::may_retry() const {
  return channel_->options.guarded && !utterance_.sent && utterance_.attempt + 1 < max_attempts;
}

void Job::fail_on_numerics(const char* part) {
  if (may_retry()) {
    fault_ = Fault::NotANumber;
  } else {
    channel_->stop(StopReason::Failed,
                   std::make_exception_ptr(Error(ErrorCode::Numerics, concat(part, " ", describe(Fault::NotANumber)))));
  }
}

void Job::deliver(std::span<const float> samples, int count) {
  int spoilt = 0;
  for (const float sample : samples) spoilt |= static_cast<int>(!std::isfinite(sample));
  if (spoilt != 0) {
    fail_on_numerics("the codec");
    return;
  }
  const auto first = codes_.begin() + std::ptrdiff_t{decoded_} * model_.codes_per_frame;
  const std::size_t size = model_.samples_per_frame;
  for (int frame = 0; channel_->options.guarded && frame < count; ++frame) {
    fault_ = guard_.check_frame(first[std::ptrdiff_t{frame} * model_.codes_per_frame],
                                samples.subspan(frame * size, size), segment().tokens);
    if (fault_ != Fault::None) count = frame;
  }
  if (count == 0) return;
  samples = samples.first(count * size);
  decoded_ += count;
  // An utterance that outlasts the estimate is taken to go on for half as long again.
  std::optional<int> left = ended_ ? frames() : likely_frames(*channel_, segment());
  if (left) left = std::max(*left, std::min(ended_ ? 0 : frame_limit(), decoded_ * 3 / 2)) - decoded_;
  utterance_.held.push_back({.segment = utterance_.number,
                             .follows_stall = stalled_,
                             .frames_left = left,
                             .frames = count,
                             .codes = {first, first + std::ptrdiff_t{count} * model_.codes_per_frame},
                             .samples = {samples.begin(), samples.end()}});
  utterance_.sounded = !channel_->options.guarded || guard_.has_sounded();
  stalled_ = !ended_ && talked_ == decoded_ && lacks_text();
  if (fault_ == Fault::None) channel_->release();
}

void Job::complete(const Step& step, Stage stage, int span_index, int row, double now) {
  --steps_in_flight_;
  const Span& span = step.spans[span_index];
  if (stage == Stage::Codec && priming_.complete()) return;
  if (channel_->stopped() || fault_ != Fault::None) return;
  if (stage == Stage::Codec) {
    const std::size_t size = model_.samples_per_frame;
    deliver(std::span(step.values).subspan(row * size, span.rows * size), span.rows);
  } else if (span.status == SlotStatus::Failed) {
    fail_on_numerics(stage == Stage::Talker ? "the talker" : "the code predictor");
  } else if (span.status == SlotStatus::Ended) {
    ended_ = true;
  } else if (stage == Stage::Predictor) {
    const auto drawn = step.drawn.begin() + std::ptrdiff_t{span_index} * model_.codes_per_frame;
    codes_.insert(codes_.end(), drawn, drawn + model_.codes_per_frame);
    last_frame_time_ = now;
    ended_ = !channel_->options.talker.may_end && frames() == frame_limit();
  } else if (span.frame >= frame_limit()) {
    ended_ = cut_short_ = true;
  }
}

void Job::refresh() {
  const int needed = std::max(pages_needed(*channel_, segment()), static_cast<int>(pages_.size()));
  store_.reserved += needed - std::exchange(reserved_pages_, needed);
  priming_.look_up();
}

void Job::abandon(std::exception_ptr failure) {
  steps_in_flight_ = 0;
  channel_->stop(StopReason::Failed, std::make_exception_ptr(as_error(std::move(failure))));
}

bool Job::is_over() const {
  return steps_in_flight_ == 0 && (channel_->stopped() || fault_ != Fault::None || (ended_ && decoded_ == frames()));
}

void Job::finish() {
  Channel& channel = *channel_;
  --channel.running;
  if (uses_caches_ && !pages_.empty() && frames() > 0 && !channel.unread.failure && fault_ == Fault::None) {
    store_.prefixes.keep(segment().prompt, pages_, store_.pool);
    pages_.clear();
  }
  if (channel.options.guarded && fault_ == Fault::None && !channel.stopped()) {
    const bool own_limit = frames() < channel.options.max_frames - channel.frames;
    fault_ = !cut_short_ ? guard_.check_end(segment().tokens) : own_limit ? Fault::Runaway : Fault::None;
  }
  if (fault_ != Fault::None && may_retry()) {
    utterance_ = {
        .segment = std::move(utterance_.segment), .number = utterance_.number, .attempt = utterance_.attempt + 1};
    return;
  }
  for (const auto& [name, dump] : dumps_) {
    Dump& all = channel.dumps[name];
    all.width = std::max(all.width, dump.width);
    all.values.insert(all.values.end(), dump.values.begin(), dump.values.end());
  }
  utterance_.state = Utterance::Over;
  utterance_.frames = decoded_;
  utterance_.cut_short = cut_short_ && channel.options.talker.may_end && decoded_ == frames();
  utterance_.fault = fault_;
  channel.release();
}

}  // namespace quaver
