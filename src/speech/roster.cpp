#include "speech/roster.h"

#include <algorithm>
#include <utility>

#include "quaver/synthesizer.h"
#include "speech/require.h"
#include "text/unicode.h"

namespace quaver {
namespace {

constexpr std::pair<std::string_view, const char*> native_presets[] = {
    {"chinese", "vivian"}, {"japanese", "ono_anna"}, {"korean", "sohee"}};

ModelKind kind_of(const ModelConfig& config) {
  if (config.type == "base") return ModelKind::Base;
  return config.type == "voice_design" ? ModelKind::VoiceDesign : ModelKind::CustomVoice;
}

const Speaker* find_preset(const Model& model, std::string_view voice) {
  const auto& speakers = model.checkpoint.config.speakers;
  std::string name = lower_case(trim_white_space(voice));
  if (!speakers.contains(name)) std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  const auto found = speakers.find(name);
  return found != speakers.end() ? &found->second : nullptr;
}

// Speech that VoiceDesign made, which it can go on from, as opposed to a recording.
bool is_only_codes(const Reference& reference) {
  return reference.samples.empty() && reference.speaker_vector.empty() && !reference.encodings.empty();
}

ModelKind kind_for(const Request& request, bool is_saved) {
  if (request.reference) return is_only_codes(*request.reference) ? ModelKind::VoiceDesign : ModelKind::Base;
  if (is_saved) return ModelKind::Base;
  const bool described = trim_white_space(request.voice).empty() && !request.instruct.empty();
  return described ? ModelKind::VoiceDesign : ModelKind::CustomVoice;
}

}  // namespace

Model::Model(ModelSource from, ModelFiles files)
    : source(std::move(from)), checkpoint(source, files), kind(kind_of(checkpoint.config)) {}

Roster::Roster(const SynthesizerOptions& options, ModelFiles files) : options_(options), voices_(options.voices_dir) {
  listed_.emplace_back(with_name(options.model, options.device), files);
  for (const ModelSource& source : options.more_models) listed_.emplace_back(with_name(source, options.device), files);
}

Model& Roster::on_demand(ModelKind kind) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = others_.find(kind); found != others_.end()) return found->second;
  ModelSource source = options_.model;
  source.name = default_model(options_.device, kind);
  if (!options_.downloads_on_demand && !is_on_disk(source.name)) {
    fail(ErrorCode::BadModel, "this voice needs a model that is not on disk; run `quaver pull --model ", source.name,
         "`");
  }
  return others_.try_emplace(kind, source, ModelFiles::Metadata).first->second;
}

Model& Roster::choose(const Request& request, ModelKind kind) {
  if (request.model) {
    require(*request.model >= 0 && std::cmp_less(*request.model, listed_.size()), "there is no model number ",
            *request.model);
    return listed_[*request.model];
  }
  const auto first_that = [&](const auto& suits) {
    const auto found = std::ranges::find_if(listed_, suits);
    return found != listed_.end() ? &*found : nullptr;
  };
  const auto may_be_told = [&](const Model& model) {
    return request.instruct.empty() || model.checkpoint.info.takes_instruct;
  };
  Model* model = first_that([&](const Model& each) {
    return each.kind == kind && may_be_told(each) && (request.voice.empty() || find_preset(each, request.voice));
  });
  if (model == nullptr) model = first_that([&](const Model& each) { return each.kind == kind; });
  if (model == nullptr && options_.model.name.empty()) return on_demand(kind);
  // A model that the user named is never swapped: it speaks if it can, or else says why not.
  if (model == nullptr)
    model = first_that([&](const Model& each) { return each.kind != ModelKind::Base && may_be_told(each); });
  return model != nullptr ? *model : listed_.front();
}

void Roster::cast_preset(const Request& request, Role& role) const {
  const Checkpoint& checkpoint = role.model->checkpoint;
  role.by_default = trim_white_space(request.voice).empty();
  require(role.model->kind != ModelKind::Base,
          role.by_default ? "" : concat("there is no saved voice ", shown(request.voice), ", and "),
          "a Base checkpoint speaks only from a saved voice or reference audio");
  if (checkpoint.config.speakers.empty()) {
    require(role.by_default, "this model has no preset voices, so it cannot speak as ", shown(request.voice),
            "; describe a voice in the instruction");
    return;
  }
  role.speaker = find_preset(*role.model, role.by_default ? checkpoint.info.default_voice : request.voice);
  if (role.speaker != nullptr) return;
  fail(ErrorCode::InvalidArgument, "unknown voice ", shown(request.voice), "; the voices are ",
       names_in(checkpoint.config.speakers), voices_.names().empty() ? "" : ", and the saved ones");
}

Role Roster::cast(const Request& request) {
  const std::string_view voice = trim_white_space(request.voice);
  require(!request.reference || voice.empty(), "give either a voice or reference audio, not both");
  Role role{.reference = request.reference};
  const bool is_preset = std::ranges::any_of(listed_, [&](const Model& model) { return find_preset(model, voice); });
  if (!voice.empty() && !is_preset) role.reference = voices_.find(voice);

  const ModelKind kind = kind_for(request, role.reference != nullptr);
  role.model = &choose(request, kind);
  if (role.reference) {
    if (role.model->kind != kind) {
      fail(ErrorCode::InvalidArgument, voice.empty() ? "this reference" : concat("the saved voice ", shown(voice)),
           " needs a ", kind == ModelKind::Base ? "Base" : "VoiceDesign", " checkpoint, such as ",
           default_model(options_.device, kind), ", and a model that was named is never swapped");
    }
    const Reference& reference = *role.reference;
    role.in_context = kind == ModelKind::VoiceDesign || (!request.speaker_vector_only && !reference.samples.empty() &&
                                                         !trim_white_space(reference.text).empty());
  } else {
    cast_preset(request, role);
  }
  require(request.instruct.empty() || role.model->checkpoint.info.takes_instruct,
          role.reference ? "a cloned voice takes no instruction"
                         : "this model takes no instruction; the 1.7B CustomVoice and VoiceDesign models do");
  return role;
}

std::string preset_for(const ModelInfo& model, std::string_view language) {
  for (const auto& [native_language, name] : native_presets) {
    if (native_language == language && std::ranges::count(model.voices, name, &VoiceInfo::name) != 0) return name;
  }
  return model.default_voice;
}

const Speaker* speaker_for(const Role& role, std::string_view language) {
  return role.by_default ? find_preset(*role.model, preset_for(role.model->checkpoint.info, language)) : role.speaker;
}

ModelKind model_kind_for(const Request& request, const std::filesystem::path& voices_dir) {
  return kind_for(request, VoiceStore(voices_dir).contains(trim_white_space(request.voice)));
}

}  // namespace quaver
