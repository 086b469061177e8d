#include "speech/rig.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/scratch.h"
#include "speech/device.h"
#include "test_model/test_model.h"

namespace quaver {
namespace {

ModelSource test_model(const char* name, const TestModelOptions& options) {
  static const TemporaryFolder root;
  const std::filesystem::path folder = root.path() / name;
  if (!std::filesystem::exists(folder)) make_test_model(folder, options);
  return {.name = folder};
}

Stage stage_of(const Step& step) {
  if (!step.text_ids.empty()) return Stage::Talker;
  return step.codes.front() == slot_code ? Stage::Predictor : Stage::Codec;
}

}  // namespace

ModelSource endless_model() { return test_model("endless", {}); }
ModelSource wide_model() { return test_model("wide", {.size = "tiny-wide"}); }
ModelSource echo_model() { return test_model("echo", {.ending = Ending::Echo}); }
ModelSource base_model() { return test_model("base", {.type = "base"}); }
ModelSource design_model() {
  return test_model("design", {.size = "tiny-wide", .type = "voice_design", .ending = Ending::Echo});
}

class Rig::Probe : public Backend {
 public:
  Probe(Rig& rig, Plant plant, int threads)
      : rig_(rig), plant_(std::move(plant)), cpu_(make_backend({.threads = threads})) {}

  ModuleId load(Module module) override {
    const ModuleId id = cpu_->load(std::move(module));
    const std::scoped_lock lock(rig_.mutex_);
    ++rig_.work_.modules;
    return id;
  }
  void unload() override {
    cpu_->unload();
    const std::scoped_lock lock(rig_.mutex_);
    rig_.work_.modules = 0;
  }
  [[nodiscard]] ProgramCost cost(ModuleId module, ProgramId program) const override {
    return cpu_->cost(module, program);
  }
  [[nodiscard]] int queue_depth() const override { return plant_.queue_depth; }
  void submit(Step& step) override { queue_.push_back(&step); }

  Step& wait() override {
    // The urgent lane overtakes the other, as it may on a GPU.
    auto next = std::ranges::find(queue_, Lane::Urgent, &Step::lane);
    if (next == queue_.end()) next = queue_.begin();
    Step& step = **next;
    watch(step);
    queue_.erase(next);

    cpu_->submit(step);
    cpu_->wait().seconds = plant_.step_seconds;
    try {
      if (plant_.after_step) plant_.after_step(stage_of(step), step);
    } catch (...) {
      queue_.clear();
      throw;
    }
    return step;
  }

 private:
  void watch(const Step& step) {
    std::unique_lock lock(rig_.mutex_);
    rig_.held_ = true;
    rig_.changed_.notify_all();
    rig_.changed_.wait(lock, [&] { return rig_.frames_before_hold_ != 0; });
    rig_.held_ = false;

    Work& work = rig_.work_;
    work.deepest_queue = std::max(work.deepest_queue, static_cast<int>(queue_.size()));
    work.text_ids.insert(work.text_ids.end(), step.text_ids.begin(), step.text_ids.end());
    if (stage_of(step) == Stage::Codec) work.codec_rows += step.rows();
    if (stage_of(step) != Stage::Predictor) return;
    work.largest_batch = std::max(work.largest_batch, static_cast<int>(step.spans.size()));
    for (const Span& span : step.spans) ++work.frames[span.sampling.seed];
    if (rig_.frames_before_hold_) --*rig_.frames_before_hold_;
  }

  Rig& rig_;
  Plant plant_;
  std::unique_ptr<Backend> cpu_;
  std::deque<Step*> queue_;
};

Rig::Rig(SynthesizerOptions options, Plant plant) {
  options.threads = std::max(options.threads, 1);
  synthesizer_.emplace(options, std::make_unique<Probe>(*this, std::move(plant), options.threads));
}

Work Rig::work() {
  const std::scoped_lock lock(mutex_);
  return work_;
}

void Rig::hold_after(int frames) {
  const std::scoped_lock lock(mutex_);
  frames_before_hold_ = frames;
  changed_.notify_all();
}

void Rig::await_hold() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return held_ && frames_before_hold_ == 0; });
}

void Rig::resume() {
  const std::scoped_lock lock(mutex_);
  frames_before_hold_.reset();
  changed_.notify_all();
}

void Speech::add(const Audio& audio) {
  samples.insert(samples.end(), audio.samples.begin(), audio.samples.end());
  codes.insert(codes.end(), audio.codes.begin(), audio.codes.end());
  starts.insert(starts.end(), audio.starts.begin(), audio.starts.end());
}

std::vector<std::int32_t> Speech::first_codes() const {
  std::vector<std::int32_t> first;
  for (std::size_t at = 0; at < codes.size(); at += codes_per_frame) first.push_back(codes[at]);
  return first;
}

bool Speech::is_same_as(const Speech& other) const {
  return !samples.empty() && codes == other.codes && stop_reason == other.stop_reason &&
         std::ranges::equal(std::as_bytes(std::span(samples)), std::as_bytes(std::span(other.samples)));
}

Speech hear(Stream& stream, Speech speech) {
  try {
    while (const auto audio = stream.read()) speech.add(*audio);
  } catch (const Error& error) {
    speech.error = error;
  }
  speech.stop_reason = stream.stop_reason();
  return speech;
}

std::vector<std::int32_t> echo_of(const std::vector<std::string_view>& utterances) {
  std::vector<std::int32_t> codes;
  for (const std::string_view text : utterances) {
    for (const Token& token : tokenize(echo_model(), text)) codes.push_back(echo_code(token.id));
  }
  return codes;
}

}  // namespace quaver
