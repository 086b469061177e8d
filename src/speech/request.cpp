#include "speech/request.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "quaver/synthesizer.h"
#include "speech/require.h"
#include "text/language.h"

namespace quaver {
namespace {

Sampling resolve_sampling(const char* owner, const SamplingOptions& options, const SamplingDefaults& defaults) {
  const Sampling sampling{.sample = options.sample.value_or(defaults.sample),
                          .temperature = options.temperature.value_or(defaults.temperature),
                          .top_k = options.top_k.value_or(defaults.top_k),
                          .top_p = options.top_p.value_or(defaults.top_p)};
  // A caller who turned sampling off may leave the other values as they were.
  require(sampling.sample || options.sample || !(options.temperature || options.top_k || options.top_p), "the ", owner,
          " of this model does not sample by default, so it takes no temperature, top-k or top-p");
  if (!sampling.sample) return {};
  require(sampling.temperature > 0 && std::isfinite(sampling.temperature), "the ", owner,
          "'s temperature must be above 0, not ", sampling.temperature);
  require(sampling.top_k >= 0, "the ", owner, "'s top-k must be 0 or more, not ", sampling.top_k);
  require(sampling.top_p > 0 && sampling.top_p <= 1, "the ", owner, "'s top-p must be above 0 and at most 1, not ",
          sampling.top_p);
  return sampling;
}

// Small enough to survive a JSON parser that reads every number as a double.
std::uint64_t fresh_seed() {
  thread_local std::mt19937_64 generator(std::random_device{}());
  return generator() >> 11;
}

}  // namespace

ChannelOptions resolve_channel(const ModelConfig& config, const Request& request) {
  const bool guarded = !request.raw && !request.ignore_eos;
  ChannelOptions channel{.talker = resolve_sampling("talker", request.talker, config.talker_sampling),
                         .predictor = resolve_sampling("code predictor", request.predictor, config.predictor_sampling),
                         .reads_all_text = !request.raw,
                         .guarded = guarded,
                         .buffered = request.buffered && guarded && !request.live,
                         .live = request.live,
                         .speed = request.speed,
                         .max_wait_seconds = request.max_wait_seconds,
                         .dump = request.dump};
  const float penalty = request.repetition_penalty.value_or(config.repetition_penalty);
  require(penalty > 0 && std::isfinite(penalty), "the repetition penalty must be above 0, not ", penalty);
  channel.talker.repetition_penalty = penalty;
  channel.talker.may_end = !request.ignore_eos;
  channel.max_frames = request.max_frames.value_or(channel.max_frames);
  require(channel.max_frames > 0, "the frame limit must be 1 or more, not ", channel.max_frames);
  require(!request.ignore_eos || request.max_frames, "ignoring the end token needs a frame limit");
  require(request.speed >= 0.25F && request.speed <= 4, "the speed must be from 0.25 to 4, not ", request.speed);
  require(request.encoder_delay_seconds >= 0 && std::isfinite(request.encoder_delay_seconds),
          "the encoder's delay must be 0 or more, not ", request.encoder_delay_seconds);
  const double patience = request.max_wait_seconds.value_or(0);
  require(patience >= 0, "the longest wait must be 0 or more, not ", patience);
  return channel;
}

ResolvedRequest resolve(Roster& roster, const Request& request, const std::string& default_language) {
  const Role role = roster.cast(request);
  const Checkpoint& checkpoint = role.model->checkpoint;
  std::string language = spoken_language(request.language, checkpoint.info);
  if (language.empty() && role.reference) language = spoken_language(role.reference->language, checkpoint.info);
  if (language.empty()) language = spoken_language(default_language, checkpoint.info);
  const int sample_rate = request.sample_rate == 0 ? checkpoint.info.sample_rate : request.sample_rate;
  require(sample_rate >= 8000 && sample_rate <= 48000, "the sample rate must be from 8000 to 48000, not ", sample_rate);
  return {.role = role,
          .language = language,
          .channel = resolve_channel(checkpoint.config, request),
          .seed = request.seed ? *request.seed : fresh_seed(),
          .sample_rate = sample_rate};
}

void check_request(const ModelSource& source, const Request& request, const std::filesystem::path& voices_dir) {
  Roster roster({.model = source, .voices_dir = voices_dir}, ModelFiles::Metadata);
  const Role role = resolve(roster, request, {}).role;
  if (role.reference && !role.reference->samples.empty()) check_reference(*role.reference);
}

}  // namespace quaver
