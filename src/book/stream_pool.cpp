#include "book/stream_pool.h"

#include <algorithm>
#include <utility>

#include "quaver/text.h"
#include "text/characters.h"
#include "text/unicode.h"

namespace quaver {
namespace {

// Beyond these, a batch takes more memory and no less time for each stream.
constexpr std::size_t most_cpu_slots = 32;
constexpr std::size_t most_gpu_slots = 64;

}  // namespace

ModelSource model_for(const SynthesizerOptions& options, const Request& request) {
  ModelSource source = options.model;
  source.kind = model_kind_for(request, options.voices_dir);
  return with_name(source, options.device);
}

std::size_t estimate_passages(std::string_view text) {
  // Whole sentences seldom fill a passage.
  constexpr int usual_length = passage_characters * 5 / 6;
  std::size_t passages = 0;
  while (!(text = trim_white_space(text)).empty()) {
    const std::string_view paragraph = text.substr(0, text.find("\n\n"));
    passages += 1 + length_of(to_characters(paragraph)) / usual_length;
    for (const std::string_view tag : {"<break", "<voice", "<p>"}) {
      for (std::size_t at = 0; (at = paragraph.find(tag, at + 1)) != std::string_view::npos;) ++passages;
    }
    text.remove_prefix(paragraph.size());
  }
  return passages;
}

int slots_for(std::size_t utterances, const SynthesizerOptions& options) {
  const bool gpu = describe_device(options.device, options.threads).device == Device::Cuda;
  // The engine gives one text half of its slots, rounded up.
  return static_cast<int>(
      std::clamp<std::size_t>(2 * std::max<std::size_t>(utterances, 1) - 1, 1, gpu ? most_gpu_slots : most_cpu_slots));
}

bool StreamPool::advance(Running& running) {
  Outcome outcome;
  try {
    if (!running.stream) {
      running.stream = running.task.open();
      running.stream->on_ready([this] {
        ++wakes_;
        wakes_.notify_one();
      });
    }
    outcome.seed = running.stream->seed();
    while (const std::optional<Audio> audio = running.stream->try_read()) running.task.take(*audio);
    const std::optional<StopReason> reason = running.stream->stop_reason();
    if (!reason) return false;
    outcome.reason = *reason;
    if (reason != StopReason::Finished) outcome.problem = "the speech had not ended at the frame limit";
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Device) throw;
    outcome.problem = error.what();
  }
  running.task.end(outcome);
  return true;
}

void StreamPool::run(const std::function<bool()>& next) {
  for (bool more = true; more || !waiting_.empty() || !running_.empty();) {
    while (running_.size() < width_ && (more || !waiting_.empty())) {
      if (waiting_.empty()) {
        more = next();
      } else {
        running_.push_back({std::move(waiting_.front())});
        waiting_.pop_front();
      }
    }
    const int wakes = wakes_;
    const std::size_t ended = running_.remove_if([this](Running& running) { return advance(running); });
    if (ended == 0 && !running_.empty()) wakes_.wait(wakes);
  }
}

}  // namespace quaver
