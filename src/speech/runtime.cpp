#include "speech/runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "speech/device.h"
#include "speech/gpu.h"

namespace quaver {

ModuleId Runtime::load(Backend& backend, Module module) {
  if (infos_.empty()) std::ranges::move(module.buffer_names(), std::back_inserter(buffer_names_));
  return backend.load(std::move(module));
}

void Runtime::check_against_cpu(const SynthesizerOptions& options, const Checkpoint& checkpoint,
                                const CheckedModel& loaded) {
  const Precision precision = device_.precision;
  const std::unique_ptr<Backend> cpu = make_backend({.device = Device::Cpu, .threads = options.threads});
  const auto voice = checkpoint.model_weights();
  const auto codec = checkpoint.codec_weights();
  const CheckedModel reference{cpu.get(),
                               cpu->load(describe_voice_model(checkpoint.config, voice, precision, self_check_rows, 1)),
                               cpu->load(describe_codec(checkpoint.codec, codec, precision, max_chunk_frames))};
  const Differences differences = self_check(checkpoint.config, precision, loaded, reference);
  if (device_.self_check.empty()) device_.self_check = differences.text();
}

Runtime::Runtime(const SynthesizerOptions& options, std::unique_ptr<Backend> backend)
    : device_(describe_device(options.device, options.threads)), on_warning_(options.on_warning) {
  const Precision precision = device_.precision = options.precision.value();
  const int streams = device_.max_streams = options.max_streams.value();
  checkpoints_.emplace_back(options.model, ModelFiles::All);
  for (const ModelSource& source : options.more_models) checkpoints_.emplace_back(source, ModelFiles::All);

  const BatchLimits limits(streams, backend->max_rows());
  std::vector<EngineModel> models;
  for (const Checkpoint& checkpoint : checkpoints_) {
    const ModelConfig& config = checkpoint.config;
    tokenizers_.push_back(checkpoint.tokenizer());
    // Described first, so that a damaged file is refused before any packing; packed last, as it is the larger.
    Module voice = describe_voice_model(config, checkpoint.model_weights(), precision, limits.talker, limits.predictor);
    ModuleId codec;
    for (std::size_t earlier = 0; earlier < models.size() && !codec; ++earlier) {
      if (checkpoint.has_codec_of(checkpoints_[earlier])) codec = models[earlier].codec;
    }
    if (!codec) {
      const auto file = checkpoint.codec_weights();
      codec = load(*backend, describe_codec(checkpoint.codec, file, precision, limits.codec));
    }
    const ModelInfo& info = checkpoint.info;
    models.push_back({.module = load(*backend, std::move(voice)),
                      .codec = codec,
                      .codes_per_frame = info.codes_per_frame,
                      .samples_per_frame = info.samples_per_frame,
                      .seconds_per_frame = 1.0 * info.samples_per_frame / info.sample_rate,
                      .text_pad = config.text_ids.pad,
                      .max_positions = config.max_positions});
    infos_.push_back(info);
    if (options.device == Device::Cuda)
      check_against_cpu(options, checkpoint, {backend.get(), models.back().module, codec});
  }
  const GpuUse use = gpu_use(*backend);
  device_.reserved_bytes = use.reserved_bytes;
  if (options.device == Device::Cuda && on_warning_) {
    on_warning_(concat(gpu_caveat, "; it passed its self-check here"));
    for (const std::string& kernel : use.rejected_kernels) on_warning_("a tuned kernel is not used: " + kernel);
  }
  engine_ = std::make_unique<Engine>(
      std::move(backend), std::move(models),
      EngineOptions{.max_streams = streams, .calibrate = options.calibrate, .prefix_cache = options.prefix_cache});
}

void Runtime::warn_of_slowness(double real_time_factor) {
  if (warned_.exchange(true) || !on_warning_) return;
  on_warning_(
      fmt::format("a second of speech takes {:.2f} s on this machine, so each sentence waits until it can be "
                  "played without a gap",
                  real_time_factor));
}

}  // namespace quaver
