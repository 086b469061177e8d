#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/model.h"
#include "quaver/voice.h"
#include "server/settings.h"

namespace quaver::server {

struct NamedModel {
  std::optional<int> index;       // unset if the voice is to pick the model
  std::optional<ModelKind> kind;  // if the name is that of a model that is loaded on demand
  bool openai_name = false;       // the client takes this for one of OpenAI's models
};

struct ModelChoice {
  std::optional<int> index;  // unset for a model that is loaded on demand
  std::string id;
  bool takes_instruct = false;
};

// The names that clients may give to models and voices.
class Catalog {
 public:
  // Throws InvalidArgument for a setting that names no model or voice.
  Catalog(const Settings& settings, const std::vector<ModelInfo>& models, Device device, const VoiceStore& saved);

  [[nodiscard]] const std::vector<std::string>& model_ids() const { return ids_; }
  [[nodiscard]] const std::map<std::string, std::string>& voice_aliases() const { return voice_aliases_; }

  // The hub ids of the models that a voice may have loaded. Empty if the models were named.
  [[nodiscard]] const std::map<ModelKind, std::string>& ids_on_demand() const { return ids_on_demand_; }
  // Those of every model, each once.
  [[nodiscard]] std::vector<std::string> presets() const;
  // The ISO 639-1 codes of the first model's languages.
  [[nodiscard]] std::vector<std::string> language_codes() const;
  // Whether a model is served, or would be loaded, that speaks in saved voices.
  [[nodiscard]] bool clones() const;

  // `name` may be empty.
  [[nodiscard]] NamedModel find_model(std::string_view name) const;
  // A value for Request::voice, on one model or on any. An unknown name passes through, for the library to refuse.
  [[nodiscard]] std::string find_voice(std::optional<int> model, std::string_view name) const;
  // The model that will speak a request. Throws if that cannot be one of the kind that the client asked for.
  [[nodiscard]] ModelChoice choose_model(const Request& request, std::optional<ModelKind> task) const;
  // Whether a preset or an alias would hide a saved voice of this name.
  [[nodiscard]] bool is_built_in(std::string_view name) const;

 private:
  // Empty if there is no such preset.
  [[nodiscard]] std::string preset(std::optional<int> model, std::string_view name) const;
  // For a voice that a setting names.
  std::string checked_voice(const std::string& name);
  [[nodiscard]] ModelKind kind_for(const Request& request) const;

  const std::vector<ModelInfo>& models_;
  const VoiceStore& saved_;
  std::map<ModelKind, std::string> ids_on_demand_;
  std::vector<std::string> ids_;
  std::map<std::string, int> model_names_;  // in lower case
  std::map<std::string, std::string> voice_aliases_;
  std::string default_voice_;
  std::set<std::string> saved_in_settings_;
};

}  // namespace quaver::server
