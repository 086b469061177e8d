#include "speech/script.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/random.h"
#include "speech/prompter.h"
#include "speech/require.h"
#include "speech/voices/designed.h"

namespace quaver {
namespace {

constexpr double sentence_pause_seconds = 0.3;
// Enough to keep a batch full behind a long first segment. Their audio may have to be held, at up to 3 MB each.
constexpr int most_segments_ahead = 32;
constexpr int most_voices = 64;

template <class Element>
void append(std::vector<Element>& to, const std::vector<Element>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

Script::Script(Runtime& runtime, Request request, const ResolvedRequest& resolved,
               const std::shared_ptr<Channel>& channel)
    : runtime_(runtime),
      engine_(runtime.engine()),
      channel_(*channel),
      request_(std::move(request)),
      seed_(resolved.seed),
      wake_(std::make_shared<Preparer::Wake>([&engine = engine_, channel] { engine.wake_at(*channel, 0); })),
      lines_(request_, resolved.language) {
  if (resolved.role.model != nullptr) add_part("", resolved.role);
}

Script::Part& Script::add_part(const std::string& voice, const Role& role) {
  require(parts_.size() < most_voices, "one text may have at most ", most_voices, " voices");
  Part part{role, runtime_.preparer().start(role, request_.raw, wake_), static_cast<int>(parts_.size())};
  return parts_.emplace(voice, std::move(part)).first->second;
}

Script::Part& Script::part_of(const std::string& voice) {
  if (const auto found = parts_.find(voice); found != parts_.end()) return found->second;
  // The instruction is for the request's own voice.
  return add_part(voice, runtime_.roster().cast({.model = request_.model, .voice = voice}));
}

bool Script::finds_its_voice(const Part& part) const {
  return part.role.model->kind == ModelKind::VoiceDesign && !part.role.reference && channel_.options.guarded;
}

void Script::note(const Chunk& chunk) {
  if (chunk.ends_segment) ++ended_segments_;
  if (chunk.segment != audition_) return;
  append(auditioned_.codes, chunk.codes);
  if (!chunk.ends_segment) return;
  if (!chunk.faulty) {
    Cloning found = found_voice_ ? *found_voice_ : Cloning();
    append(found.text, auditioned_.text);
    append(found.codes, auditioned_.codes);
    found_voice_ = std::make_shared<const Cloning>(std::move(found));
  }
  audition_.reset();
}

void Script::add(Segment segment, const Line& line, int voice) {
  segment.seed = segments_ == 0 ? seed_ : random_bits(seed_, segments_);
  ++segments_;
  tokens_ += segment_tokens_ = segment.tokens;
  leads_.push_back({{line.pause_seconds, line.exact_pause, voice}, /*may_have_passed=*/line.live && !line.exact_pause});
  engine_.add_segment(channel_, std::move(segment));
}

bool Script::start(Line& line) {
  if (segments_ - ended_segments_ >= most_segments_ahead) return false;
  if (line.spoken.empty()) {
    add({}, line, 0);
    return true;
  }
  Part& part = part_of(line.voice);
  if (part.prepared.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  const bool finding = finds_its_voice(part);
  if (finding && audition_) return false;
  const std::shared_ptr<const Cloning>& prepared = part.prepared.get().cloning;
  const std::shared_ptr<const Cloning>& cloning = finding ? found_voice_ : prepared;
  // The reference's frames would need about as many tokens of live text before the first sound.
  const bool in_context = cloning && !cloning->codes.empty();
  if (in_context && !line.complete) return false;

  if (!std::exchange(part.has_spoken, true)) part.role.speaker = speaker_for(part.role, line.language);
  const Model& model = *part.role.model;
  const Cue cue{.model = model,
                .speaker = part.role.speaker,
                .cloning = cloning,
                .language = line.language,
                .instruct = line.voice.empty() ? std::string_view(request_.instruct) : "",
                .text = line.spoken,
                .layout = line.live && !in_context ? Layout::Streaming : request_.layout,
                .complete = line.complete};
  Segment segment = make_segment(cue, request_, engine_.max_positions(model.index));
  const std::ptrdiff_t enough_codes = std::ptrdiff_t{designed_voice_frames} * model.checkpoint.config.codes_per_frame;
  if (finding && (!found_voice_ || std::ssize(found_voice_->codes) < enough_codes)) {
    audition_ = segments_;
    auditioned_ = {.text = text_ids(model, line.spoken)};
  }
  add(std::move(segment), line, part.number);
  line.spoken.clear();
  speaking_ = &model;
  return true;
}

void Script::go_on(Line& line) {
  if (line.spoken.empty() && !line.complete) return;
  const ModelConfig& config = speaking_->checkpoint.config;
  std::vector<std::int32_t> ids = speaking_->tokenizer->encode(std::exchange(line.spoken, {}));
  segment_tokens_ += static_cast<int>(ids.size());
  tokens_ += static_cast<int>(ids.size());
  if (audition_ == segments_ - 1) append(auditioned_.text, ids);
  if (line.complete) ids.push_back(config.text_ids.eos);
  engine_.add_text(channel_, ids,
                   line.complete ? std::optional(frame_cap(request_, config, segment_tokens_)) : std::nullopt);
}

void Script::advance() {
  if (closed_) return;
  while (Line* line = lines_.front()) {
    if (speaking_ != nullptr) {
      go_on(*line);
    } else if (!start(*line)) {
      return;
    }
    if (!line->complete) return;
    speaking_ = nullptr;
    lines_.pop();
  }
  closed_ = lines_.finished();
  if (closed_) engine_.close(channel_);
}

void Script::speak(std::string_view text) {
  for (const std::string& voice : lines_.take_all(text)) part_of(voice);
  advance();
}

// Ends the sentence if the text has rested long enough at closing punctuation.
void Script::check_pause() {
  if (!pause_end_ || engine_.now() < *pause_end_) return;
  pause_end_.reset();
  lines_.flush();
}

void Script::write(std::string_view text) {
  check_pause();
  lines_.write(text);
  if (!text.empty()) {  // or else the pause goes on
    pause_end_.reset();
    if (lines_.at_closing_punctuation())
      engine_.wake_at(channel_, pause_end_.emplace(engine_.now() + sentence_pause_seconds));
  }
  advance();
}

void Script::flush() {
  pause_end_.reset();
  lines_.flush();
  advance();
}

void Script::finish() {
  pause_end_.reset();
  lines_.finish();
  advance();
}

std::vector<Lead> Script::follow(const Output& output) {
  for (const Chunk& chunk : output.chunks) note(chunk);
  try {
    check_pause();
    if (!output.stop_reason) advance();
  } catch (...) {
    // A segment that is waiting for its text would never end.
    if (speaking_ != nullptr) throw;
    closed_ = true;
    engine_.close(channel_, std::current_exception());
  }
  return std::exchange(leads_, {});
}

}  // namespace quaver
