#include "server/catalog.h"

#include <algorithm>

#include "core/fail.h"
#include "hub/names.h"
#include "server/api_error.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

// Dylan and Eric are left out: they turn to a dialect when the language is auto, and these clients name no language.
const std::map<std::string, std::string> openai_voices = {
    {"alloy", "ryan"}, {"ash", "aiden"},        {"ballad", "aiden"}, {"cedar", "ryan"},  {"coral", "vivian"},
    {"echo", "aiden"}, {"fable", "ryan"},       {"marin", "serena"}, {"nova", "vivian"}, {"onyx", "uncle_fu"},
    {"sage", "sohee"}, {"shimmer", "ono_anna"}, {"verse", "aiden"}};

// The OpenAI model that `name` is, or is a dated variant of.
std::string openai_model(const std::string& name) {
  for (const std::string model : {"tts-1-hd", "tts-1", "gpt-4o-mini-tts"}) {
    const bool dated =
        name.starts_with(model + '-') && name.find_first_not_of("-0123456789", model.size()) == name.npos;
    if (name == model || dated) return model;
  }
  return {};
}

std::string default_id(const ModelInfo& model) {
  // One folder can hold several models' GGUF files.
  if (const std::string file = model.weights.stem(); !file.empty() && !file.starts_with("model")) return file;
  const std::filesystem::path folder = (absolute(model.folder) / "").lexically_normal().parent_path();
  // The hub's cache keeps Owner/Name in models--Owner--Name/snapshots/REVISION.
  std::string repository = folder.parent_path().parent_path().filename();
  if (folder.parent_path().filename() != "snapshots" || !repository.starts_with("models--")) return folder.filename();
  repository.erase(0, repository.find("--") + 2);
  if (const auto slash = repository.find("--"); slash != repository.npos) repository.replace(slash, 2, "/");
  return repository;
}

std::string without_owner(const std::string& id) { return id.substr(id.rfind('/') + 1); }

std::string voice_key(std::string_view name) {
  std::string key = lower_case(trim_white_space(name));
  std::ranges::replace_if(key, [](char byte) { return byte == ' ' || byte == '-'; }, '_');
  return key;
}

const char* type_of(ModelKind kind) {
  return kind == ModelKind::Base ? "base" : kind == ModelKind::VoiceDesign ? "voice_design" : "custom_voice";
}

}  // namespace

Catalog::Catalog(const Settings& settings, const std::vector<ModelInfo>& models, Device device, const VoiceStore& saved)
    : models_(models), saved_(saved), ids_(settings.model_ids), voice_aliases_(openai_voices) {
  if (ids_.size() > models.size()) fail(ErrorCode::InvalidArgument, "there are more model ids than models");
  for (int index = 0; index < std::ssize(models); ++index) {
    if (index == std::ssize(ids_)) ids_.push_back(default_id(models[index]));
    if (!model_names_.emplace(lower_case(ids_[index]), index).second) {
      fail(ErrorCode::InvalidArgument, "two models have the id \"", ids_[index], "\"; name each with --model-id");
    }
  }
  for (int index = 0; index < std::ssize(models); ++index) {
    model_names_.emplace(without_owner(lower_case(ids_[index])), index);
    if (index < std::ssize(settings.model_sources))
      model_names_.emplace(lower_case(settings.model_sources[index]), index);
  }
  for (const auto& [alias, id] : settings.model_aliases) {
    const auto found = model_names_.find(lower_case(id));
    if (found == model_names_.end()) {
      fail(ErrorCode::InvalidArgument, "the model alias \"", alias, "\" is for \"", id, "\"; expected one of ",
           join(ids_));
    }
    model_names_[lower_case(alias)] = found->second;
  }
  for (const ModelKind kind : {ModelKind::VoiceDesign, ModelKind::Base}) {
    if (settings.model_sources.empty()) ids_on_demand_[kind] = hub_id(default_model(device, kind));
  }

  for (const auto& [alias, voice] : settings.voice_aliases) {
    voice_aliases_[voice_key(alias)] = checked_voice(voice);
  }
  if (!settings.voice.empty()) default_voice_ = checked_voice(settings.voice);
  if (!settings.instruct.empty() && std::ranges::none_of(models, &ModelInfo::takes_instruct)) {
    fail(ErrorCode::InvalidArgument, "no served model takes an instruction");
  }
}

std::vector<std::string> Catalog::presets() const {
  std::vector<std::string> names;
  for (const ModelInfo& model : models_) {
    for (const VoiceInfo& voice : model.voices) {
      if (std::ranges::count(names, voice.name) == 0) names.push_back(voice.name);
    }
  }
  return names;
}

std::vector<std::string> Catalog::language_codes() const {
  std::vector<std::string> codes;
  for (const LanguageInfo& language : models_.front().languages) {
    if (!language.code.empty()) codes.push_back(language.code);
  }
  return codes;
}

bool Catalog::clones() const {
  return ids_on_demand_.contains(ModelKind::Base) ||
         std::ranges::count(models_, type_of(ModelKind::Base), &ModelInfo::type) > 0;
}

NamedModel Catalog::find_model(std::string_view name) const {
  const std::string key = lower_case(trim_white_space(name));
  const std::string openai = openai_model(key);
  // The last lets a hub id find a copy of that model in a folder of its name.
  for (const std::string& spelling : {key, openai, without_owner(key)}) {
    const auto found = model_names_.find(spelling);
    if (!spelling.empty() && found != model_names_.end())
      return {.index = found->second, .openai_name = !openai.empty()};
  }
  if (key.empty() || !openai.empty()) return {.openai_name = !openai.empty()};
  for (const auto& [kind, id] : ids_on_demand_) {
    if (without_owner(lower_case(id)) == without_owner(key)) return {.kind = kind};
  }
  throw ApiError(Status::NotFound, "model_not_found",
                 concat("unknown model \"", name, "\"; expected one of ", join(ids_)), "model");
}

std::string Catalog::find_voice(std::optional<int> model, std::string_view name) const {
  if (std::string voice = preset(model, name); !voice.empty()) return voice;
  const std::string key = voice_key(name);
  const auto alias = voice_aliases_.find(key);
  if (alias == voice_aliases_.end() && !key.empty() && key != "default") return std::string(name);

  const auto if_usable = [&](const std::string& voice) {
    const bool clones = !model || models_[*model].type == "base";
    return clones && saved_in_settings_.contains(voice) ? voice : preset(model, voice);
  };
  // OpenAI's clients must send a voice, even to a fine-tune that lacks the one it stands for.
  const std::string aliased = alias == voice_aliases_.end() ? "" : if_usable(alias->second);
  return aliased.empty() ? if_usable(default_voice_) : aliased;
}

ModelChoice Catalog::choose_model(const Request& request, std::optional<ModelKind> task) const {
  const ModelKind kind = task.value_or(kind_for(request));
  const std::string type = type_of(kind);
  const auto served = [&](int index) { return ModelChoice{index, ids_[index], models_[index].takes_instruct}; };
  if (request.model) {
    const std::string& own = models_[*request.model].type;
    if (task && own != type) throw bad_request(concat("the model is of type ", own, ", not ", type), "task_type");
    return served(*request.model);
  }
  const bool names_preset = !preset({}, request.voice).empty();
  for (int index = 0; index < std::ssize(models_); ++index) {
    if (models_[index].type == type && (!names_preset || !preset(index, request.voice).empty())) return served(index);
  }
  const auto on_demand = ids_on_demand_.find(kind);
  if (on_demand == ids_on_demand_.end()) {
    if (task) throw bad_request(concat("no ", type, " model is served that has this voice"), "task_type");
    return served(0);
  }
  if (kind != kind_for(request)) {
    throw bad_request(kind == ModelKind::Base ? "a Base model needs ref_audio, speaker_embedding or a saved voice"
                                              : "a VoiceDesign model needs instructions, and no other voice",
                      "task_type");
  }
  return {.id = on_demand->second, .takes_instruct = kind == ModelKind::VoiceDesign};
}

bool Catalog::is_built_in(std::string_view name) const {
  return !preset({}, name).empty() || voice_aliases_.contains(voice_key(name));
}

std::string Catalog::preset(std::optional<int> model, std::string_view name) const {
  const std::string key = voice_key(name);
  for (int index = 0; index < std::ssize(models_); ++index) {
    if (model.value_or(index) != index) continue;
    for (const VoiceInfo& voice : models_[index].voices) {
      if (voice_key(voice.name) == key) return voice.name;
    }
  }
  return {};
}

std::string Catalog::checked_voice(const std::string& name) {
  if (std::string voice = preset({}, name); !voice.empty()) return voice;
  if (!saved_.contains(name)) {
    fail(ErrorCode::InvalidArgument, "no served model has the voice \"", name, "\"; see quaver voices");
  }
  return *saved_in_settings_.insert(name).first;
}

ModelKind Catalog::kind_for(const Request& request) const {
  if (request.reference) return ModelKind::Base;
  if (request.voice.empty()) return request.instruct.empty() ? ModelKind::CustomVoice : ModelKind::VoiceDesign;
  return preset({}, request.voice).empty() && saved_.contains(request.voice) ? ModelKind::Base : ModelKind::CustomVoice;
}

}  // namespace quaver::server
