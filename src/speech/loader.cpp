#include "speech/loader.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "speech/device.h"

namespace quaver {

void Loader::check_against_cpu(const Checkpoint& checkpoint, const CheckedModel& loaded) {
  const Precision precision = options_.precision.value();
  const std::unique_ptr<Backend> cpu = make_backend({.device = Device::Cpu, .threads = options_.threads});
  const CheckedModel reference{
      cpu.get(),
      cpu->load(describe_voice_model(checkpoint.config, checkpoint.model_weights(), precision, self_check_rows, 1)),
      cpu->load(describe_codec(checkpoint.codec, checkpoint.codec_weights(), precision, max_chunk_frames))};
  const Differences differences = self_check(checkpoint.config, precision, loaded, reference);
  if (self_check_result_.empty()) self_check_result_ = differences.text();
}

EngineModel Loader::load(Model& model, Backend& backend, const std::function<void()>& pause) {
  const Checkpoint& checkpoint = model.checkpoint;
  const ModelConfig& config = checkpoint.config;
  const ModelInfo& info = checkpoint.info;
  const Precision precision = options_.precision.value();
  const int streams = options_.max_streams.value();
  const BatchLimits limits(streams, backend.max_rows());
  const bool first = buffer_names_.empty();
  if (!codecs_.empty() && info.samples_per_frame != codecs_.front().first->info.samples_per_frame) {
    fail(ErrorCode::BadModel, "the frames of ", checkpoint.folder, " are not as long as those of the first model");
  }
  const auto load_module = [&](Module module) {
    if (first) std::ranges::move(module.buffer_names(), std::back_inserter(buffer_names_));
    module.pause = pause;
    return backend.load(std::move(module));
  };

  // Described first, so that a damaged file is refused before any packing; packed last, as it is the larger.
  std::optional<Module> voice;
  if (parts_ == LoadedParts::All) {
    if (!model.tokenizer) model.tokenizer = checkpoint.tokenizer();
    voice = describe_voice_model(config, checkpoint.model_weights(), precision, limits.talker, limits.predictor);
  }
  auto codec = std::ranges::find_if(codecs_, [&](const auto& each) { return checkpoint.has_codec_of(*each.first); });
  if (codec == codecs_.end()) {
    const ModuleId id = load_module(
        describe_codec(checkpoint.codec, checkpoint.codec_weights(), precision, limits.codec, options_.int8_codec));
    codec = codecs_.emplace(codecs_.end(), &checkpoint, id);
  }
  const EngineModel loaded{.module = voice ? load_module(std::move(*voice)) : codec->second,
                           .codec = codec->second,
                           .codes_per_frame = info.codes_per_frame,
                           .samples_per_frame = info.samples_per_frame,
                           .seconds_per_frame = 1.0 * info.samples_per_frame / info.sample_rate,
                           .text_pad = config.text_ids.pad,
                           .max_positions = config.max_positions,
                           .vocoder_reach = vocoder_reach(checkpoint.codec)};
  if (options_.device == Device::Cuda) {
    check_against_cpu(checkpoint, {&backend, loaded.module, loaded.codec, spare_slot(streams)});
  }
  models_.push_back(&model);
  return loaded;
}

void Loader::load_beside_streams(Model& model, Engine& engine) {
  pull_model(model.source);
  model.tokenizer = model.checkpoint.tokenizer();  // before the loan, as it cannot be done in pieces
  Engine::Loan loan(engine);
  model.index = loan.add_model(load(model, loan.backend(), [&] { loan.pause(); }), model.index);
  model.loaded = true;
}

void Loader::forget_models() {
  for (Model* model : std::exchange(models_, {})) {
    model->loaded = false;
    model->tokenizer.reset();
  }
  codecs_.clear();
}

}  // namespace quaver
