#include "quaver/check.h"

#include <algorithm>
#include <cmath>

#include "speech/device.h"
#include "speech/loader.h"
#include "speech/prompter.h"
#include "speech/request.h"
#include "speech/require.h"

namespace quaver {
namespace {

constexpr int most_frames = 1000;

struct Hearing {
  ForcedLogits logits;
  std::vector<float> samples;
};

double log_sum_exp(std::span<const float> logits) {
  const double highest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - highest);
  return highest + std::log(sum);
}

double divergence(std::span<const float> exact, std::span<const float> checked) {
  const double exact_total = log_sum_exp(exact);
  const double checked_total = log_sum_exp(checked);
  double sum = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    sum += std::exp(exact[i] - exact_total) * ((exact[i] - exact_total) - (checked[i] - checked_total));
  }
  return std::max(sum, 0.0);
}

void require_numbers(bool are_numbers) {
  if (!are_numbers) fail(ErrorCode::Numerics, "the model produced a value that is not a number");
}

CodebookAgreement agreement(const Hearing& exact, const Hearing& checked, int frames, int code) {
  CodebookAgreement sums;
  for (int frame = 0; frame < frames; ++frame) {
    const std::span<const float> theirs = exact.logits.at(frame, code);
    const std::span<const float> ours = checked.logits.at(frame, code);
    require_numbers(!theirs.empty() && !ours.empty());
    sums.kl_nats += divergence(theirs, ours);
    if (std::ranges::max_element(theirs) - theirs.begin() == std::ranges::max_element(ours) - ours.begin()) ++sums.top1;
  }
  return {sums.kl_nats / frames, sums.top1 / frames};
}

double snr_db(std::span<const float> exact, std::span<const float> checked) {
  double signal = 0;
  double noise = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    signal += std::pow(exact[i], 2);
    noise += std::pow(checked[i] - exact[i], 2);
  }
  require_numbers(std::isfinite(noise));
  return noise == 0 ? INFINITY : 10 * std::log10(signal / noise);
}

// With no preset the model chooses a voice, which serves as well.
Recital make_recital(Model& model, const CheckOptions& options) {
  const ModelConfig& config = model.checkpoint.config;
  const auto speaker = config.speakers.find(model.checkpoint.info.default_voice);
  const Cue cue{
      .model = model, .speaker = speaker != config.speakers.end() ? &speaker->second : nullptr, .text = options.text};
  const ChannelOptions channel = resolve_channel(config, {});
  Recital recital{make_segment(cue, {}, config.max_positions).prompt, options.max_frames, channel.talker,
                  channel.predictor};
  recital.talker.seed = recital.predictor.seed = options.seed;
  require(recital.prompt.rows.size() <= BatchLimits::prompt_rows, "the text to check with may have about 100 tokens");
  return recital;
}

}  // namespace

CheckReport check_precision(const CheckOptions& options) {
  require(options.max_frames >= 1 && options.max_frames <= most_frames, "a check takes from 1 to ", most_frames,
          " frames");
  CheckReport report{.device = describe_device(options.synthesizer.device, options.synthesizer.threads)};
  SynthesizerOptions checked = settle_options(options.synthesizer, report.device.device);
  checked.max_streams = 1;
  report.device.precision = checked.precision.value();
  SynthesizerOptions exact = checked;
  exact.device = Device::Cpu;
  exact.precision = Precision::F32;
  exact.int8_codec = false;

  Roster roster(checked, ModelFiles::All);
  Model& model = roster.listed().front();
  const ModelConfig& config = model.checkpoint.config;
  model.tokenizer = model.checkpoint.tokenizer();
  const Recital recital = make_recital(model, options);
  std::vector<std::int32_t> codes;
  // One at a time, so that only one is in memory.
  const auto hear = [&](const SynthesizerOptions& settled, const char* stage) {
    if (options.on_stage) options.on_stage(stage);
    const std::unique_ptr<Backend> backend = make_backend(settled);
    const EngineModel loaded = Loader(settled).load(model, *backend);
    const CheckedModel running{backend.get(), loaded.module, loaded.codec};
    if (codes.empty()) codes = draw_codes(config, running, recital);
    require_numbers(!codes.empty());
    return Hearing{{config, running, recital, codes}, decode_codes(config, running, codes)};
  };
  const Hearing theirs = hear(exact, "Speaking in float32");
  const Hearing ours = hear(checked, "Following it");

  report.frames = static_cast<int>(codes.size()) / config.codes_per_frame;
  for (int code = 0; code < config.codes_per_frame; ++code) {
    report.codebooks.push_back(agreement(theirs, ours, report.frames, code));
  }
  report.codec_snr_db = snr_db(theirs.samples, ours.samples);
  return report;
}

}  // namespace quaver
