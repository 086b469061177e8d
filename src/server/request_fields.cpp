#include "server/request_fields.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "quaver/text.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

constexpr int largest_int = std::numeric_limits<int>::max();
constexpr std::size_t name_characters = 256;

const std::string& limited_text(const Field& field, std::size_t most) {
  if (const std::size_t length = count_characters(field.text()); length > most) {
    throw ApiError(Status::BadRequest, "input_too_large",
                   concat(field.name(), ": expected ", most, " characters at most, got ", length),
                   std::string(field.name()));
  }
  return field.text();
}

const std::string& name_in(const Field& field) { return limited_text(field, name_characters); }

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (const AudioFormat& format : audio_formats()) names.push_back(format.name);
  return names;
}

void take_format(Draft& draft, const Field& field) {
  const std::string& name = field.text();
  draft.format = find_audio_format(name == "pcm16" || name == "pcm_s16le" ? "pcm" : name);
  if (draft.format == nullptr) field.expected("one of " + join(format_names()));
}

void take_voice(Draft& draft, const Field& field) {
  if (!field.json().is_object()) {
    draft.voice = name_in(field);
  } else if (const Field id(field.json(), "id"); id.json().is_string()) {
    draft.voice = name_in(id);
  } else {
    field.expected("a name, or an object with an id");
  }
}

void take_task(Draft& draft, const Field& field) {
  constexpr std::array kinds = {ModelKind::CustomVoice, ModelKind::VoiceDesign, ModelKind::Base};
  draft.task = kinds[field.one_of({"CustomVoice", "VoiceDesign", "Base"})];
}

// Some clients send an empty string or list for a field that they do not use.
bool is_used(const Field& field) { return !field.json().empty() && field.json() != ""; }

bool has_recording(const Json& fields) { return is_used({fields, "ref_audio"}) || is_used({fields, "references"}); }

void take_recording(Draft& draft, const Field& field) {
  if (is_used(field)) draft.recording = field;
}

void take_transcript(Draft& draft, const Field& field) {
  draft.transcript = trim_white_space(limited_text(field, draft.limits->instruction_characters));
}

void take_references(Draft& draft, const Field& field) {
  if (!is_used(field)) return;
  if (!field.json().is_array() || field.json().size() != 1 || !field.json()[0].is_object())
    field.expected("a list of one {audio_path, text}");
  if (draft.recording) throw bad_request("references and ref_audio are both given", "references");
  draft.recording.emplace(field.json()[0], "audio_path");
  if (const Field text(field.json()[0], "text"); text.given()) take_transcript(draft, text);
}

void take_speaker_vector(Draft& draft, const Field& field) {
  if (is_used(field)) draft.speaker_vector = field.numbers();
}

void take_markup(Draft& draft, const Field& field) {
  constexpr std::array kinds = {Markup::Auto, Markup::None, Markup::Markdown, Markup::Ssml};
  draft.options.text.markup = kinds[field.one_of({"auto", "none", "markdown", "ssml"})];
}

void take_dictionary(Draft& draft, const Field& field) {
  const std::string& entries = limited_text(field, draft.limits->input_characters);
  std::shared_ptr<const Dictionary>& dictionary = draft.options.text.dictionary;
  try {
    dictionary = std::make_shared<Dictionary>(entries, field.name(), dictionary);
  } catch (const Error& error) {
    throw bad_request(error.what(), "dictionary");
  }
}

// vLLM writes -1 for no limit.
int top_k_in(const Field& field) { return std::max(field.integer(-1, largest_int), 0); }

void take_extra_params(Draft& draft, const Field& field);

struct Rule {
  std::vector<std::string_view> spellings;  // those that are given must agree
  const char* type;                         // in JSON Schema's words; empty for any
  const char* description;
  void (*take)(Draft&, const Field&);
  std::optional<Channel> only;
};

using D = Draft&;
using F = const Field&;

const std::vector<Rule> sampling_rules = {
    {{"do_sample"}, "boolean", "Whether the talker samples.", [](D d, F f) { d.options.talker.sample = f.boolean(); }},
    {{"temperature"}, "number", "The talker's.", [](D d, F f) { d.options.talker.temperature = f.number(); }},
    {{"top_k"}, "integer", "The talker's; 0 for no limit.", [](D d, F f) { d.options.talker.top_k = top_k_in(f); }},
    {{"top_p"}, "number", "The talker's.", [](D d, F f) { d.options.talker.top_p = f.number(); }},
    {{"repetition_penalty"}, "number", "The talker's.", [](D d, F f) { d.options.repetition_penalty = f.number(); }},
    {{"subtalker_dosample"},
     "boolean",
     "Whether the code predictor samples.",
     [](D d, F f) { d.options.predictor.sample = f.boolean(); }},
    {{"subtalker_temperature"},
     "number",
     "The code predictor's.",
     [](D d, F f) { d.options.predictor.temperature = f.number(); }},
    {{"subtalker_top_k"},
     "integer",
     "The code predictor's.",
     [](D d, F f) { d.options.predictor.top_k = top_k_in(f); }},
    {{"subtalker_top_p"}, "number", "The code predictor's.", [](D d, F f) { d.options.predictor.top_p = f.number(); }},
};

// A saved voice can give the language.
const std::vector<Rule> text_rules = {
    {{"voice", "speaker"}, "", "A name, or an object with an id.", take_voice},
    {{"language"}, "string", "A name, an ISO 639 code or auto.", [](D d, F f) { d.options.language = name_in(f); }},
    {{"normalize"},
     "boolean",
     "False leaves numbers, dates and abbreviations as they are written.",
     [](D d, F f) { d.options.text.normalize = f.boolean(); }},
    {{"markup"}, "string", "auto, none, markdown or ssml.", take_markup},
    {{"dictionary"}, "string", "Lines of written = spoken, which add to the server's.", take_dictionary},
    {{"keep_stress_marks"},
     "boolean",
     "Pass them on to the model; the effect is untested.",
     [](D d, F f) { d.options.text.keep_stress_marks = f.boolean(); }},
};

const std::vector<Rule> speech_rules = {
    {{"model"}, "string", "A served id, or one of OpenAI's names.", [](D d, F f) { d.model = name_in(f); }},
    {{"task_type"}, "string", "CustomVoice, VoiceDesign or Base: the kind of model that speaks.", take_task},
    {{"instructions", "instruct", "instruction"},
     "string",
     "How to speak; with VoiceDesign, who speaks.",
     [](D d, F f) { d.instructions = trim_white_space(limited_text(f, d.limits->instruction_characters)); }},
    {{"ref_audio"}, "string", "A recording to clone, as a data URL, or a URL that the server allows.", take_recording},
    {{"ref_text"}, "string", "What it says. Without that, only its speaker vector is used.", take_transcript},
    {{"references"}, "array", "The same two, as one {audio_path, text}.", take_references},
    {{"x_vector_only_mode"},
     "boolean",
     "Use only the speaker vector, even with a transcript.",
     [](D d, F f) { d.options.speaker_vector_only = f.boolean(); }},
    {{"speaker_embedding"}, "array", "A speaker vector, in place of a recording.", take_speaker_vector},
    {{"response_format"}, "string", "By default mp3; wav in a batch, and pcm on a WebSocket.", take_format},
    {{"sample_rate"},
     "integer",
     "In Hz, from 8,000 to 48,000.",
     [](D d, F f) { d.options.sample_rate = f.integer(1, largest_int); }},
    {{"speed"}, "number", "From 0.25 to 4. The pitch is kept.", [](D d, F f) { d.options.speed = f.number(); }},
    {{"trim_silence", "skip_fixed_bootstrap_audio"},
     "boolean",
     "False keeps the silence before the first sound.",
     [](D d, F f) { d.options.trim_silence = f.boolean(); }},
    {{"seed"}, "integer", "Random by default.", [](D d, F f) { d.options.seed = f.unsigned_integer(); }},
    {{"max_new_tokens"},
     "integer",
     "A limit in frames of 80 ms. Reaching it is a failure, unless ignore_eos is set.",
     [](D d, F f) {
       d.options.max_frames = f.integer(1, d.limits->frames);
       d.own_frame_limit = true;
     }},
    {{"ignore_eos"},
     "boolean",
     "Make exactly max_new_tokens frames.",
     [](D d, F f) { d.options.ignore_eos = f.boolean(); }},
    {{"non_streaming_mode"},
     "boolean",
     "The prompt's layout: false gives the model a token of text per frame.",
     [](D d, F f) { d.options.layout = f.boolean() ? Layout::Whole : Layout::Streaming; }},
    {{"extra_params"}, "object", "Another place for the sampling fields.", take_extra_params},

    {{"stream"},
     "boolean",
     "False sends the audio once it is complete.",
     [](D d, F f) { d.stream = f.boolean(); },
     Channel::Http},
    {{"stream_format"},
     "string",
     "audio or sse. Either turns streaming on.",
     [](D d, F f) { d.stream_format = f.one_of({"audio", "sse"}) == 0 ? Framing::Bytes : Framing::Events; },
     Channel::Http},
    {{"keep_open"},
     "boolean",
     "Keep the socket for further responses.",
     [](D d, F f) { d.keep_open = f.boolean(); },
     Channel::WebSocket},
    {{"sentence_events"},
     "boolean",
     "Send each sentence's start time.",
     [](D d, F f) { d.sentence_events = f.boolean(); },
     Channel::WebSocket},
};

// The scheduler sizes the chunks, and they never change the audio.
const std::vector<std::string_view> chunk_fields = {"stream_chunk_schedule", "stream_chunk_frames",
                                                    "stream_first_chunk_frames", "stream_steady_chunk_frames",
                                                    "initial_codec_chunk_frames"};

void apply(const Rule& rule, const Json& fields, Draft& draft) {
  std::optional<Field> first;
  for (const std::string_view spelling : rule.spellings) {
    const Field field(fields, spelling);
    if (!field.given()) continue;
    if (first && first->json() != field.json()) {
      throw bad_request(concat(first->name(), " and ", spelling, " are one field, but differ"), std::string(spelling));
    }
    if (!first) first = field;
  }
  if (first) rule.take(draft, *first);
}

void take_extra_params(Draft& draft, const Field& field) {
  if (!field.json().is_object()) field.expected("an object");
  for (const Rule& rule : sampling_rules) apply(rule, field.json(), draft);
}

void read_fields(const Json& fields, Channel channel, Draft& draft) {
  for (const auto* rules : {&speech_rules, &text_rules, &sampling_rules}) {
    for (const Rule& rule : *rules) {
      if (rule.only.value_or(channel) == channel) apply(rule, fields, draft);
    }
  }
  for (const std::string_view name : chunk_fields) {
    if (Field(fields, name).given()) draft.ignored.insert(name);
  }
  // Skipping it would pass bare audio off as what was asked for.
  if (const Field stamps(fields, "word_timestamps"); is_used(stamps) && stamps.json() != false) {
    throw ApiError(Status::BadRequest, "unsupported_field", "word_timestamps is not supported", "word_timestamps");
  }
}

// An item that says who speaks does not inherit the batch's answer to that, nor the transcript that went with it.
void forget_default_speaker(const Json& item, Draft& draft) {
  const auto has = [&](std::string_view name) { return is_used({item, name}); };
  if (!has_recording(item) && !has("speaker_embedding") && !has("voice") && !has("speaker")) return;
  if (draft.recording) draft.transcript.clear();
  draft.recording.reset();
  draft.speaker_vector.clear();
  draft.voice.clear();
}

Draft start_draft(const Settings& settings) {
  Draft draft;
  draft.limits = &settings.limits;
  draft.options.text.dictionary = settings.dictionary;
  return draft;
}

void describe(const Rule& rule, Json& properties) {
  for (const std::string_view spelling : rule.spellings) {
    Json& property = properties[spelling];
    const std::string_view first = rule.spellings.front();
    property["description"] = spelling == first ? rule.description : concat("The same as ", first, ".");
    if (*rule.type != '\0') property["type"] = Json::array({rule.type, "null"});
  }
}

}  // namespace

Draft read_draft(const Settings& settings, Channel channel, const Json& fields, const Json* defaults) {
  Draft draft = start_draft(settings);
  draft.format = find_audio_format(channel == Channel::Http ? "mp3" : channel == Channel::Batch ? "wav" : "pcm");
  draft.stream = channel != Channel::Batch && channel != Channel::Unary;
  draft.options.max_frames = settings.fixed_frames;
  draft.options.ignore_eos = settings.fixed_frames.has_value();

  if (channel != Channel::WebSocket && channel != Channel::Live) {
    const char* name = channel == Channel::Http || channel == Channel::Batch ? "input" : "text";
    draft.text = limited_text(Field(fields, name), settings.limits.input_characters);
    if (trim_white_space(draft.text).empty())
      throw ApiError(Status::BadRequest, "empty_input", concat(name, " is empty"), name);
  }
  if (defaults != nullptr) {
    read_fields(*defaults, channel, draft);
    forget_default_speaker(fields, draft);
  }
  read_fields(fields, channel, draft);
  return draft;
}

Draft read_preview_draft(const Settings& settings, const Json& fields) {
  Draft draft = start_draft(settings);
  draft.text = limited_text(Field(fields, "input"), draft.limits->input_characters);
  for (const Rule& rule : text_rules) apply(rule, fields, draft);
  return draft;
}

bool names_recording(const Json& fields) {
  const Json& items = Field(fields, "items").json();
  return has_recording(fields) || std::any_of(items.begin(), items.end(), has_recording);
}

Json preview_request_schema() {
  Json schema{{"type", "object"}, {"required", Json::array({"input"})}};
  schema["properties"]["input"] = {{"type", "string"}, {"description", "The text to speak."}};
  for (const Rule& rule : text_rules) describe(rule, schema["properties"]);
  return schema;
}

Json speech_request_schema(Channel channel) {
  Json schema = preview_request_schema();
  Json& properties = schema["properties"];
  if (channel == Channel::WebSocket) {
    schema.erase("required");
    properties.erase("input");
  }
  for (const auto* rules : {&speech_rules, &sampling_rules}) {
    for (const Rule& rule : *rules) {
      if (rule.only.value_or(channel) == channel) describe(rule, properties);
    }
  }
  properties["response_format"]["enum"] = format_names();
  properties["response_format"]["enum"].push_back(nullptr);
  return schema;
}

}  // namespace quaver::server
