#include "request_options.h"

#include <cstdint>
#include <string>

#include "model_options.h"
#include "text/unicode.h"
#include "text_options.h"

namespace quaver::cli {
namespace {

// `prefix` and `switch_name` spell this model's options in errors.
void settle_sampling(SamplingOptions& sampling, bool greedy, const char* prefix, const char* switch_name) {
  const auto refuse = [&](const char* name) {
    fail(ErrorCode::InvalidArgument, "--", prefix, name, " has no effect with ",
         greedy ? "--greedy" : concat("--no-", prefix, switch_name));
  };
  if (greedy && sampling.sample.value_or(false)) refuse(switch_name);
  if (greedy) sampling.sample = false;
  if (sampling.sample.value_or(true)) return;
  if (sampling.temperature) refuse("temperature");
  if (sampling.top_k) refuse("top-k");
  if (sampling.top_p) refuse("top-p");
}

}  // namespace

Reference read_reference(const std::filesystem::path& recording, std::string_view transcript) {
  Reference reference{read_recording(recording), std::string(trim_white_space(transcript))};
  check_reference(reference);
  return reference;
}

void RequestOptions::add_options(Command& command) {
  add_speaker_options(command);
  add_text_options(command, request_.text);
  add_generation_options(command);
  command.section("Speech");
  command.number("--speed", request_.speed, 0.25F, "0.25 to 4; the pitch is kept (default: 1)");
  const auto keep_silence = [this](bool on) { request_.trim_silence = !on; };
  command.flag("--keep-silence", keep_silence, "Do not trim the silence before the first sound");
  command.flag("--raw", request_.raw, "Give exactly what the model makes of exactly this text");
}

Request RequestOptions::request() const {
  Request request = request_;
  settle_sampling(request.talker, greedy_, "", "do-sample");
  settle_sampling(request.predictor, greedy_, "subtalker-", "dosample");
  if (transcript_ && !recording_) fail(ErrorCode::InvalidArgument, "--ref-text needs --ref-audio");
  if (recording_)
    request.reference = std::make_shared<Reference>(read_reference(*recording_, transcript_.value_or("")));
  return request;
}

void RequestOptions::add_speaker_options(Command& command) {
  command.section("Voice");
  const Option voice = command.text("--voice,--speaker,-s", "NAME", request_.voice,
                                    "A preset or a saved voice (default: a preset that suits the language)");
  command.text("--ref-audio", "FILE", recording_, "A recording to clone, of 1 to 60 s").excludes(voice);
  const Option transcript =
      command.text("--ref-text", "TEXT", transcript_, "What it says; without that, only its speaker vector is used");
  command.flag("--x-vector-only", request_.speaker_vector_only, "Use only a saved voice's speaker vector")
      .excludes(transcript);
  command.text("--language,--lang", "NAME", request_.language, "A name or an ISO code (default: auto)");
  command.text("--instruct", "TEXT", request_.instruct, "How to speak; with no voice named, who speaks");
}

void RequestOptions::add_generation_options(Command& command) {
  command.section("Speech");
  const Option layout =
      command.choice("--layout", request_.layout, layouts, "How the text enters the prompt (default: whole)");
  const auto take_streaming = [this](bool on) { request_.layout = on ? Layout::Streaming : Layout::Whole; };
  command.flag("--streaming", take_streaming, "The same as --layout streaming").excludes(layout);
  command.number("--max-frames", request_.max_frames, 1, "Stop after this many frames of 80 ms");
  command.flag("--ignore-eos", request_.ignore_eos, "Make exactly --max-frames frames");
  add_sampling_options(command);
}

void RequestOptions::add_sampling_options(Command& command) {
  command.section("Sampling (defaults come from the checkpoint)");
  command.number("--seed", request_.seed, std::uint64_t{0}, "The same seed gives the same speech (default: random)");
  command.flag("--greedy", greedy_, "Always take the likeliest code, in talker and code predictor");

  SamplingOptions& talker = request_.talker;
  command.flag("--do-sample,!--no-do-sample", [&talker](bool on) { talker.sample = on; }, "Whether the talker samples");
  command.number("--temperature", talker.temperature, 0.0F, "Higher is more varied");
  command.number("--top-k", talker.top_k, 0, "Draw from this many likeliest codes; 0 for all");
  command.number("--top-p", talker.top_p, 0.0F, "Draw from the likeliest codes that add up to this probability");
  command.number("--repetition-penalty", request_.repetition_penalty, 0.0F, "Above 1, codes are less likely to recur");

  SamplingOptions& predictor = request_.predictor;
  command.flag(
      "--subtalker-dosample,--predictor-do-sample,!--no-subtalker-dosample,!--no-predictor-do-sample",
      [&predictor](bool on) { predictor.sample = on; }, "Whether the code predictor samples");
  command.number("--subtalker-temperature,--predictor-temperature", predictor.temperature, 0.0F,
                 "The code predictor's --temperature");
  command.number("--subtalker-top-k,--predictor-top-k", predictor.top_k, 0, "The code predictor's --top-k");
  command.number("--subtalker-top-p,--predictor-top-p", predictor.top_p, 0.0F, "The code predictor's --top-p");
}

}  // namespace quaver::cli
