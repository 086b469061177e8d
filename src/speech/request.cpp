#include "speech/request.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <random>

#include "core/fail.h"
#include "quaver/synthesizer.h"
#include "text/language.h"
#include "text/unicode.h"

namespace quaver {
namespace {

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(ErrorCode::InvalidArgument, parts...);
}

// A caller's name for something, fit for a message of one line.
std::string shown(std::string_view name) {
  constexpr std::size_t longest = 64;
  std::string text(name.size() > longest ? "..." : name);
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return concat(std::quoted(text));
}

template <class Map>
std::string names_in(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return join(names);
}

const Speaker* find_speaker(const Checkpoint& checkpoint, const std::string& voice) {
  const ModelConfig& config = checkpoint.config;
  require(config.type != "base", "a Base checkpoint speaks only from reference audio, which Quaver does not take; use ",
          "a CustomVoice or VoiceDesign model");
  std::string name = lower_case(trim_white_space(voice));
  if (config.speakers.empty()) {
    require(name.empty(), "this model has no preset voices, so it cannot speak as ", shown(voice),
            "; describe a voice in the instruction");
    return nullptr;
  }
  if (name.empty()) name = checkpoint.info.default_voice;
  if (!config.speakers.contains(name)) std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  const auto found = config.speakers.find(name);
  require(found != config.speakers.end(), "unknown voice ", shown(voice), "; the voices are ",
          names_in(config.speakers));
  return &found->second;
}

std::optional<std::int32_t> find_language(const ModelConfig& config, const std::string& language,
                                          const Speaker* speaker) {
  std::string name = lower_case(trim_white_space(language));
  const bool automatic = name.empty() || name == "auto";
  if (!automatic && !config.languages.contains(name)) name = language_name(name);
  require(automatic || config.languages.contains(name), "unknown language ", shown(language),
          "; the languages are auto, ", names_in(config.languages));
  if (speaker != nullptr && !speaker->dialect.empty() && (automatic || name == "chinese")) {
    return config.dialects.at(speaker->dialect);
  }
  return automatic ? std::nullopt : std::optional(config.languages.at(name));
}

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

ChannelOptions resolve_channel(const ModelConfig& config, const Request& request) {
  ChannelOptions channel{.model = request.model.value_or(0),
                         .talker = resolve_sampling("talker", request.talker, config.talker_sampling),
                         .predictor = resolve_sampling("code predictor", request.predictor, config.predictor_sampling),
                         .reads_all_text = !request.raw,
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

// Small enough to survive a JSON parser that reads every number as a double.
std::uint64_t fresh_seed() {
  thread_local std::mt19937_64 generator(std::random_device{}());
  return generator() >> 11;
}

}  // namespace

ResolvedRequest resolve(const Checkpoint& checkpoint, const Request& request) {
  const Speaker* speaker = find_speaker(checkpoint, request.voice);
  require(request.instruct.empty() || checkpoint.info.takes_instruct,
          "this model takes no instruction; the 1.7B CustomVoice and VoiceDesign models do");
  const int sample_rate = request.sample_rate == 0 ? checkpoint.info.sample_rate : request.sample_rate;
  require(sample_rate >= 8000 && sample_rate <= 48000, "the sample rate must be from 8000 to 48000, not ", sample_rate);
  return {.header = {.language = find_language(checkpoint.config, request.language, speaker),
                     .speaker = speaker != nullptr ? std::optional(speaker->id) : std::nullopt},
          .channel = resolve_channel(checkpoint.config, request),
          .seed = request.seed ? *request.seed : fresh_seed(),
          .sample_rate = sample_rate};
}

void check_request(const ModelSource& source, const Request& request, const std::filesystem::path& /*voices_dir*/) {
  resolve(Checkpoint(source, ModelFiles::Metadata), request);
}

}  // namespace quaver
