#include "server/speech_request.h"

#include "quaver/text.h"
#include "server/recordings.h"
#include "server/request_fields.h"
#include "text/language.h"

namespace quaver::server {
namespace {

// Null if the request clones nothing but what its voice's name stands for.
std::shared_ptr<const Reference> read_reference(const Service& service, Draft& draft, BatchDefaults* batch) {
  if (!draft.speaker_vector.empty()) {
    if (draft.recording) throw bad_request("speaker_embedding and a recording are both given", "speaker_embedding");
    if (!draft.transcript.empty()) draft.ignored.insert("ref_text");
    return std::make_shared<Reference>(Reference{.speaker_vector = std::move(draft.speaker_vector)});
  }
  const std::string text = draft.options.speaker_vector_only ? "" : draft.transcript;
  if (!draft.recording) {
    if (text.empty()) return nullptr;
    const auto saved = service.voices.find(draft.voice);
    if (!saved) throw bad_request("ref_text needs ref_audio, or a saved voice", "ref_text");
    draft.voice.clear();
    auto reference = std::make_shared<Reference>(*saved);
    reference->text = text;
    return reference;
  }
  std::shared_ptr<const Reference> own;
  auto& reference = batch != nullptr ? batch->references[{&draft.recording->json(), text}] : own;
  if (!reference) {
    reference = std::make_shared<Reference>(Reference{load_recording(service.settings, *draft.recording), text});
  }
  return reference;
}

void resolve_names(const Service& service, Draft& draft, BatchDefaults* batch) {
  const Catalog& catalog = service.catalog;
  const NamedModel named = catalog.find_model(draft.model);
  Request& options = draft.options;
  options.model = named.index;
  options.instruct = draft.instructions.value_or("");
  options.reference = read_reference(service, draft, batch);
  if (!options.reference && draft.task != ModelKind::VoiceDesign) {
    options.voice = catalog.find_voice(named.index, draft.voice);
  } else if (!draft.voice.empty()) {
    draft.ignored.insert("voice");  // OpenAI's clients must send one
  }

  const ModelChoice model = catalog.choose_model(options, draft.task ? draft.task : named.kind);
  draft.model_id = model.id;
  if (options.sample_rate == 0) options.sample_rate = draft.format->usual_rate;
  if (options.sample_rate == 0) options.sample_rate = service.synthesizer.models()[model.index.value_or(0)].sample_rate;
  if (draft.task) options.model = model.index;
  if (model.takes_instruct && options.instruct.empty() && !service.settings.instruct.empty()) {
    // The server's own instruction picks no model.
    options.instruct = service.settings.instruct;
    options.model = model.index;
  } else if (!model.takes_instruct && named.openai_name && !options.instruct.empty()) {
    // Such a client cannot know which checkpoint it is talking to.
    options.instruct.clear();
    draft.ignored.insert("instructions");
  }
}

void settle_delivery(Draft& draft) {
  draft.framing = draft.stream_format.value_or(draft.stream ? Framing::Bytes : Framing::Buffered);
  Request& options = draft.options;
  options.live = draft.framing != Framing::Buffered;
  options.buffered = !options.live;
  options.max_wait_seconds = options.live ? draft.limits->wait_seconds : draft.limits->buffered_wait_seconds;
  draft.format->check_rate(options.sample_rate);
  if (options.live) options.encoder_delay_seconds = draft.format->delay_seconds(options.sample_rate);
}

}  // namespace

SpeechRequest read_speech_request(const Service& service, Channel channel, const Json& fields,
                                  BatchDefaults* defaults) {
  Draft draft = read_draft(service.settings, channel, fields, defaults != nullptr ? &defaults->fields : nullptr);
  resolve_names(service, draft, defaults);
  settle_delivery(draft);
  return std::move(static_cast<SpeechRequest&>(draft));
}

SpeechRequest read_preview_request(const Service& service, const Json& fields) {
  Draft draft = read_preview_draft(service.settings, fields);
  std::string& language = draft.options.language = spoken_language(draft.options.language);
  if (language.empty()) {
    const auto saved = service.voices.find(service.catalog.find_voice(std::nullopt, draft.voice));
    language = spoken_language(saved && !saved->language.empty() ? saved->language : service.settings.language);
  }
  return std::move(static_cast<SpeechRequest&>(draft));
}

}  // namespace quaver::server
