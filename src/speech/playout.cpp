#include "speech/playout.h"

#include <algorithm>
#include <utility>

namespace quaver {
namespace {

// Steps vary, so a machine this near to real time is treated as falling behind.
constexpr double pace_margin = 1.05;
constexpr double pause_piece_seconds = 10;

template <class Element>
void move_to_end(std::vector<Element>& from, std::vector<Element>& to) {
  if (to.empty()) {
    to.swap(from);
  } else {
    to.insert(to.end(), from.begin(), from.end());
    from.clear();
  }
}

}  // namespace

double Playout::held_seconds() const { return static_cast<double>(held_.samples.size()) / options_.shaper.output_rate; }

void Playout::begin(int utterance, double now) {
  utterance_ = utterance;
  holding_ = true;
  if (leads_.empty()) return;
  auto [join, may_have_passed] = leads_.front();
  leads_.pop_front();
  if (options_.live && may_have_passed) join.pause_seconds -= std::clamp(now - dry_time_, 0.0, join.pause_seconds);
  shaper_.begin(join, held_.samples);
}

void Playout::add(const Chunk& chunk, double now) {
  if (chunk.segment != utterance_) {
    begin(chunk.segment, now);
    const auto position = static_cast<double>(released_samples_ + held_.samples.size());
    held_.starts.push_back({utterance_, position / options_.shaper.output_rate});
  } else if (options_.live && !holding_ && now > dry_time_) {
    holding_ = true;
    if (!chunk.follows_stall && shaper_.held_seconds() == 0) ++underruns_;
  }
  frames_left_ = chunk.frames_left;
  frames_ += chunk.frames;
  held_.codes.insert(held_.codes.end(), chunk.codes.begin(), chunk.codes.end());
  shaper_.write(chunk.samples, held_.samples);
}

bool Playout::outlasts_the_wait(const Pace& pace, double now) const {
  const double in_hand = held_seconds() + std::max(dry_time_ - now, -options_.encoder_delay_seconds);
  const double shortfall = pace_margin * pace.share - 1;  // for each second of audio still to come
  if (shortfall <= 0) return in_hand >= pace.wait_seconds;
  const double seconds_per_frame = options_.seconds_per_frame / options_.shaper.speed;
  return frames_left_ && in_hand >= pace.wait_seconds + shortfall * *frames_left_ * seconds_per_frame;
}

void Playout::release(Audio& audio, double now) {
  holding_ = false;
  if (!held_.samples.empty()) dry_time_ = std::max(dry_time_, now - options_.encoder_delay_seconds) + held_seconds();
  released_samples_ += held_.samples.size();
  move_to_end(held_.samples, audio.samples);
  move_to_end(held_.codes, audio.codes);
  move_to_end(held_.starts, audio.starts);
}

bool Playout::fits_pause(const Chunk& chunk, double& seconds_left) {
  if (chunk.segment == utterance_ || leads_.empty() || !leads_.front().join.exact) return true;
  Join& join = leads_.front().join;
  if (join.pause_seconds <= seconds_left) {
    seconds_left -= join.pause_seconds;
    return true;
  }
  shaper_.begin({seconds_left, /*exact=*/true, join.voice}, held_.samples);
  join.pause_seconds -= seconds_left;
  return false;
}

std::optional<Audio> Playout::pass(const Output& output, double now) {
  std::optional<Audio> audio = play(output, now);
  if (paused_chunk_) paused_output_ = output;
  return audio;
}

std::optional<Audio> Playout::resume(double now) {
  std::optional<Audio> audio = paused_output_ ? play(*paused_output_, now) : std::nullopt;
  if (!paused_chunk_) paused_output_.reset();
  return audio;
}

std::optional<Audio> Playout::play(const Output& output, double now) {
  // By the time that an utterance's end is read, the engine no longer counts its listener.
  if (output.pace.share > 0) share_ = output.pace.share;
  Audio audio;
  const auto let_go = [&] {
    // The first frames of all are too few to judge the machine by.
    if (holding_ && options_.live && share_ > 1 && held_seconds() > 4 * options_.seconds_per_frame)
      slow_factor_ = share_;
    release(audio, now);
  };
  double pause_seconds_left = pause_piece_seconds;
  for (std::size_t i = std::exchange(paused_chunk_, std::nullopt).value_or(0); i < output.chunks.size(); ++i) {
    const Chunk& chunk = output.chunks[i];
    if (!fits_pause(chunk, pause_seconds_left)) {
      paused_chunk_ = i;
      release(audio, now);
      return audio;
    }
    if (chunk.ends_segment) {
      if (chunk.segment != utterance_) begin(chunk.segment, now);
      shaper_.flush(held_.samples);
      let_go();
    } else {
      add(chunk, now);
    }
  }
  if (output.stop_reason) shaper_.flush(held_.samples);
  const bool ready = !held_.samples.empty() && (!options_.live || !holding_ || outlasts_the_wait(output.pace, now));
  if (ready || output.stop_reason) let_go();
  if (audio.samples.empty() && audio.codes.empty()) return std::nullopt;
  return audio;
}

std::optional<double> Playout::dry_time(double now) const {
  if (released_samples_ == 0 || (holding_ && dry_time_ < now)) return std::nullopt;
  return dry_time_ + held_seconds();
}

}  // namespace quaver
