#include "server/http/voice_replies.h"

#include <curl/curl.h>

#include <ctime>
#include <nlohmann/json.hpp>
#include <set>

#include "core/fail.h"
#include "server/http/access.h"
#include "server/http/form.h"
#include "server/http/replies.h"
#include "server/recordings.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

constexpr std::size_t most_text_bytes = 8192;

Json voice_object(const VoiceSummary& voice) {
  Json object{{"name", voice.name},
              {"consent", voice.notes.consent},
              {"created_at", voice.notes.created_at},
              {"file_size", voice.notes.upload_bytes},
              {"mime_type", voice.notes.mime_type},
              {"embedding_source", voice.seconds > 0 ? "audio" : "direct"},
              {"seconds", voice.seconds}};
  if (!voice.text.empty()) object["ref_text"] = voice.text;
  if (!voice.language.empty()) object["language"] = voice.language;
  if (!voice.notes.description.empty()) object["speaker_description"] = voice.notes.description;
  return object;
}

std::unique_ptr<Reply> voice_list(const Service& service, const std::vector<std::string>& saved) {
  Json list = Json::array();
  Json uploaded = Json::array();
  std::set<std::string> seen;
  const auto add = [&](const std::string& name) {
    if (seen.insert(name).second) list.push_back({{"id", name}, {"name", name}});
  };
  for (const std::string& name : service.catalog.presets()) add(name);
  for (const std::string& name : saved) {
    try {
      const std::optional<VoiceSummary> voice = service.voices.describe(name);
      if (!voice) continue;
      add(name);
      uploaded.push_back(voice_object(*voice));
    } catch (const Error& error) {
      service.log.write(LogLevel::Warning, "warning", {{"message", error.what()}});
    }
  }
  return ready_reply(json_piece({{"voices", list}, {"uploaded_voices", uploaded}}));
}

// Empty if the form lacks it.
std::string text_in(const Form& form, const std::string& name) {
  const auto found = form.find(name);
  if (found == form.end()) return {};
  if (found->second.bytes.size() > most_text_bytes) {
    throw ApiError(Status::BadRequest, "input_too_large",
                   concat(name, ": expected ", most_text_bytes, " bytes at most"), name);
  }
  return std::string(trim_white_space(decode_text_file(found->second.bytes, name)));
}

SavedVoice read_voice(const Form& form) {
  const auto audio = form.find("audio_sample");
  const auto embedding = form.find("speaker_embedding");
  if ((audio == form.end()) == (embedding == form.end())) {
    throw bad_request("expected either audio_sample or speaker_embedding", "audio_sample");
  }
  const FormPart& upload = (audio != form.end() ? audio : embedding)->second;
  SavedVoice voice{.reference = {.language = text_in(form, "language")},
                   .notes = {.description = text_in(form, "speaker_description"),
                             .consent = text_in(form, "consent"),
                             .mime_type = upload.content_type,
                             .upload_bytes = std::ssize(upload.bytes),
                             .created_at = std::time(nullptr)}};
  if (audio != form.end()) {
    voice.reference.text = text_in(form, "ref_text");
    voice.reference.samples = decode_upload(upload.bytes, "audio_sample");
  } else {
    const Json wrapped = parse_object(concat(R"({"speaker_embedding":)", upload.bytes, '}'), 2);
    voice.reference.speaker_vector = Field(wrapped, "speaker_embedding").numbers();
  }
  check_reference(voice.reference);
  return voice;
}

void check_room(const Service& service, const std::string& name) {
  const std::size_t most = service.settings.limits.voices;
  if (!service.voices.contains(name) && service.voices.names().size() >= most) {
    throw ApiError(Status::Unprocessable, "too_many_voices",
                   concat("the server keeps ", most, " voices at most; delete one, or raise --max-voices"));
  }
}

std::unique_ptr<Reply> save_upload(Service& service, const Form& form) {
  const std::string name = checked_voice_name(text_in(form, "name"));
  if (service.catalog.is_built_in(name)) {
    throw bad_request(concat('"', name, "\" is a built-in voice; pick another name"), "name");
  }
  check_room(service, name);
  SavedVoice voice = read_voice(form);
  const auto prepared = service.synthesizer.prepare({.reference = std::make_shared<Reference>(voice.reference)});
  if (prepared) voice.reference.encodings = prepared->encodings;

  const std::scoped_lock lock(service.saving);
  check_room(service, name);
  service.voices.save(name, voice, /*replace=*/true);
  const VoiceSummary saved{.name = name,
                           .text = voice.reference.text,
                           .language = voice.reference.language,
                           .seconds = static_cast<double>(voice.reference.samples.size()) / reference_sample_rate,
                           .notes = voice.notes};
  return ready_reply(json_piece({{"success", true}, {"voice", voice_object(saved)}}));
}

std::string last_segment(const std::string& path) {
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> text(
      curl_easy_unescape(nullptr, path.c_str() + path.rfind('/') + 1, 0, &size), curl_free);
  return {text.get(), static_cast<std::size_t>(size)};
}

}  // namespace

std::unique_ptr<Reply> list_voices(Service& service, HttpRequest& request, const Wake& wake) {
  // The presets are public. Who has been cloned, and what they said, is not.
  if (!has_key(service.settings, request)) return voice_list(service, {});
  return reply_later(service, wake, [&service] { return voice_list(service, service.voices.names()); });
}

std::unique_ptr<Reply> upload_voice(Service& service, HttpRequest& request, const Wake& wake) {
  return reply_later(service, wake, [&service, upload = std::exchange(request.body, {}), type = request.content_type] {
    return save_upload(service, parse_form(type, upload));
  });
}

std::unique_ptr<Reply> delete_voice(Service& service, HttpRequest& request, const Wake& wake) {
  return reply_later(service, wake, [&service, name = last_segment(request.path)] {
    if (!service.voices.remove(name)) {
      return ready_reply(json_piece({{"success", false}, {"error", concat("there is no saved voice \"", name, '"')}},
                                    Status::NotFound));
    }
    return ready_reply(json_piece({{"success", true}, {"message", concat("the voice \"", name, "\" is deleted")}}));
  });
}

}  // namespace quaver::server
