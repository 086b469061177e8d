#include "server/grpc/messages.h"

#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "server/http/access.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

using google::protobuf::FieldDescriptor;
using tts::v1::SynthesizeRequest;

// LANGUAGE_RU gives "ru", and AUDIO_FORMAT_WAV "wav": each is named after its field.
std::string enum_word(const FieldDescriptor& field, int number) {
  const auto* value = field.enum_type()->FindValueByNumber(number);
  if (value == nullptr) throw bad_request(concat(field.name(), ": there is no value ", number));
  return lower_case(value->name().substr(field.name().size() + 1));
}

Json value_of(const SynthesizeRequest& request, const FieldDescriptor* field) {
  const auto& values = *SynthesizeRequest::GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return values.GetBool(request, field);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return values.GetFloat(request, field);
    case FieldDescriptor::CPPTYPE_UINT32:
      return values.GetUInt32(request, field);
    case FieldDescriptor::CPPTYPE_UINT64:
      return values.GetUInt64(request, field);
    case FieldDescriptor::CPPTYPE_ENUM:
      return enum_word(*field, values.GetEnumValue(request, field));
    default:
      return values.GetString(request, field);
  }
}

std::string numbered_voice(const Service& service, const SynthesizeRequest& request) {
  if (!request.voice().empty()) throw bad_request("speaker_id and voice are both given");
  const std::vector<std::string> presets = service.catalog.presets();
  if (request.speaker_id() >= presets.size()) {
    throw bad_request(concat("speaker_id: expected less than ", presets.size(), ", got ", request.speaker_id()));
  }
  return presets[request.speaker_id()];
}

grpc::StatusCode code_for(Status status) {
  switch (status) {
    case Status::BadRequest:
      return grpc::INVALID_ARGUMENT;
    case Status::Unauthorized:
      return grpc::UNAUTHENTICATED;
    case Status::NotFound:
      return grpc::NOT_FOUND;
    case Status::RequestTimeout:
      return grpc::DEADLINE_EXCEEDED;
    case Status::Unprocessable:
      return grpc::OUT_OF_RANGE;
    case Status::TooManyRequests:
      return grpc::RESOURCE_EXHAUSTED;
    case Status::Unavailable:
      return grpc::UNAVAILABLE;
    default:
      return grpc::INTERNAL;
  }
}

}  // namespace

Json grpc_fields(const Service& service, const SynthesizeRequest& request) {
  std::vector<const FieldDescriptor*> given;
  SynthesizeRequest::GetReflection()->ListFields(request, &given);
  Json fields{{"text", ""}};
  for (const FieldDescriptor* field : given) {
    if (field->name() == "speaker_id") {
      fields["voice"] = numbered_voice(service, request);
    } else if (field->name() != "flush" && field->name() != "request_id") {
      fields[field->name() == "audio_format" ? "response_format" : field->name()] = value_of(request, field);
    }
  }
  if (request.language() == tts::v1::LANGUAGE_MIXED) fields["language"] = "auto";
  return fields;
}

void fill_info(const Service& service, tts::v1::InfoResponse& info) {
  const Catalog& catalog = service.catalog;
  info.set_name("quaver");
  info.set_version(QUAVER_VERSION);
  info.set_model_name(catalog.model_ids().front());
  info.set_default_sample_rate(service.synthesizer.info().sample_rate);
  info.set_max_text_length(service.settings.limits.input_characters);
  std::vector<std::string> words = catalog.language_codes();
  words.emplace_back("mixed");
  const FieldDescriptor& language = *SynthesizeRequest::descriptor()->FindFieldByName("language");
  for (int index = 0; index < language.enum_type()->value_count(); ++index) {
    const auto number = static_cast<tts::v1::Language>(language.enum_type()->value(index)->number());
    if (std::ranges::count(words, enum_word(language, number)) > 0) info.add_supported_languages(number);
  }
  for (const std::string& id : catalog.model_ids()) info.add_models(id);
  for (const std::string& name : catalog.presets()) info.add_voices(name);
  for (const std::string& name : service.voices.names()) info.add_saved_voices(name);
  info.set_num_speakers(info.voices_size());
}

void check_key(const Settings& settings, const grpc::CallbackServerContext& context) {
  const auto found = context.client_metadata().find("authorization");
  const grpc::string_ref header = found == context.client_metadata().end() ? "" : found->second;
  if (!has_key(settings, std::string_view(header.data(), header.size()))) throw invalid_api_key();
}

grpc::Status status_for(const ApiError& error, grpc::CallbackServerContext& context) {
  context.AddTrailingMetadata("x-quaver-error", error.code);
  // It may quote the client, travels in a header at up to three times its size, and is lost if that passes 8 KiB.
  return {code_for(error.status), std::string(error.what()).substr(0, 2000)};
}

}  // namespace quaver::server
