#include "c_api/named_options.h"

#include <algorithm>
#include <optional>

#include "quaver/text.h"
#include "speech/option_values.h"
#include "speech/require.h"
#include "text/unicode.h"

namespace quaver {
namespace {

const Choices<bool> truths{{"true", true}, {"false", false}, {"1", true}, {"0", false}};
const Choices<ModelKind> model_kinds{
    {"custom_voice", ModelKind::CustomVoice}, {"voice_design", ModelKind::VoiceDesign}, {"base", ModelKind::Base}};

// Each option is asked for by name. Whatever is left at the end is unknown.
class OptionReader {
 public:
  explicit OptionReader(NamedOptions named) : left_(std::move(named)) {}

  // Calls `take` with each value that the option was given.
  void each(const char* name, const std::function<void(const std::string&)>& take) {
    known_.push_back(name);
    for (const auto& [given, value] : left_) {
      try {
        if (given == name) take(value);
      } catch (const Error& error) {
        fail(error.code(), name, ": ", error.what());
      }
    }
    std::erase_if(left_, [&](const auto& option) { return option.first == name; });
  }

  template <class Target>
  void text(const char* name, Target& target) {
    each(name, [&](const std::string& value) {
      require(value.find('\0') == std::string::npos, "it has a null character");
      target = value;
    });
  }

  template <class Number, class Target>
  void number(const char* name, Target& target) {
    each(name, [&](const std::string& value) { target = parse_number(value, Number{0}); });
  }

  template <class Target, class Value>
  void choice(const char* name, Target& target, const Choices<Value>& choices) {
    each(name, [&](const std::string& word) {
      const auto found = std::ranges::find(choices, word, &Choices<Value>::value_type::first);
      require(found != choices.end(), "expected one of ", names_in(choices), "; got ", shown(word));
      target = found->second;
    });
  }

  void finish() const {
    if (left_.empty()) return;
    fail(ErrorCode::InvalidArgument, "unknown option ", shown(left_.front().first), "; the options are ", join(known_));
  }

 private:
  NamedOptions left_;
  std::vector<const char*> known_;
};

std::shared_ptr<const Reference> take_reference(OptionReader& options, std::string_view recording) {
  std::optional<std::string> path;
  std::optional<std::string> transcript;
  options.text("ref_audio", path);
  options.text("ref_text", transcript);
  if (!path && recording.empty()) {
    require(!transcript, "ref_text needs ref_audio");
    return nullptr;
  }
  auto reference = std::make_shared<Reference>();
  reference->samples = path ? read_recording(*path) : decode_recording(recording, "ref_audio");
  reference->text = trim_white_space(transcript.value_or(""));
  check_reference(*reference);
  return reference;
}

// The names are the official package's, where it has the option.
Request take_request(OptionReader& options, std::string_view recording) {
  Request request;
  options.text("voice", request.voice);
  options.text("language", request.language);
  options.text("instruct", request.instruct);
  request.reference = take_reference(options, recording);
  options.choice("x_vector_only", request.speaker_vector_only, truths);
  options.number<int>("model_index", request.model);

  options.number<float>("speed", request.speed);
  options.number<int>("sample_rate", request.sample_rate);
  options.choice("trim_silence", request.trim_silence, truths);
  options.choice("live", request.live, truths);
  options.choice("buffered", request.buffered, truths);
  options.number<double>("max_wait_seconds", request.max_wait_seconds);

  options.choice("normalize", request.text.normalize, truths);
  options.choice("markup", request.text.markup, markups);
  options.each("dictionary", [&](const std::string& path) { request.text.dictionary = read_dictionary(path); });
  options.choice("keep_stress_marks", request.text.keep_stress_marks, truths);
  options.choice("layout", request.layout, layouts);
  options.choice("raw", request.raw, truths);
  options.number<int>("max_frames", request.max_frames);
  options.choice("ignore_eos", request.ignore_eos, truths);

  options.number<std::uint64_t>("seed", request.seed);
  options.choice("do_sample", request.talker.sample, truths);
  options.number<float>("temperature", request.talker.temperature);
  options.number<int>("top_k", request.talker.top_k);
  options.number<float>("top_p", request.talker.top_p);
  options.number<float>("repetition_penalty", request.repetition_penalty);
  options.choice("subtalker_dosample", request.predictor.sample, truths);
  options.number<float>("subtalker_temperature", request.predictor.temperature);
  options.number<int>("subtalker_top_k", request.predictor.top_k);
  options.number<float>("subtalker_top_p", request.predictor.top_p);
  return request;
}

}  // namespace

SynthesizerOptions parse_synthesizer_options(const NamedOptions& named) {
  OptionReader options(named);
  SynthesizerOptions parsed;
  options.each("model", [&](const std::string& name) {
    require(!name.empty(), "it is empty");
    (parsed.model.name.empty() ? parsed.model : parsed.more_models.emplace_back()).name = name;
  });
  options.choice("kind", parsed.model.kind, model_kinds);
  options.text("codec_dir", parsed.model.codec_dir);
  options.choice("device", parsed.device, devices);
  options.choice("precision", parsed.precision, precisions);
  options.choice("int8_codec", parsed.int8_codec, truths);
  options.number<int>("threads", parsed.threads);
  options.number<int>("max_streams", parsed.max_streams);
  options.choice("calibrate", parsed.calibrate, truths);
  options.choice("downloads_on_demand", parsed.downloads_on_demand, truths);
  options.text("voices_dir", parsed.voices_dir);
  options.text("default_language", parsed.default_language);
  options.number<double>("unload_after_seconds", parsed.unload_after_seconds);
  options.finish();
  return parsed;
}

Request parse_request(const NamedOptions& named, std::string_view recording) {
  OptionReader options(named);
  Request request = take_request(options, recording);
  options.finish();
  return request;
}

VoiceOptions parse_voice_options(const NamedOptions& named, std::string_view recording) {
  OptionReader options(named);
  VoiceOptions parsed{take_request(options, recording)};
  options.text("text", parsed.text);
  options.text("description", parsed.notes.description);
  options.text("consent", parsed.notes.consent);
  options.choice("replace", parsed.replace, truths);
  options.finish();
  return parsed;
}

}  // namespace quaver
