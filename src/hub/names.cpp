#include "hub/names.h"

#include <strings.h>

#include <array>
#include <filesystem>
#include <regex>
#include <vector>

#include "core/fail.h"

namespace quaver {
namespace {

struct ShortName {
  const char* name;
  const char* id;
};

constexpr std::array<ShortName, 8> short_names = {{
    {"0.6b", "Qwen/Qwen3-TTS-12Hz-0.6B-CustomVoice"},
    {"1.7b", "Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice"},
    {"0.6b-customvoice", "Qwen/Qwen3-TTS-12Hz-0.6B-CustomVoice"},
    {"1.7b-customvoice", "Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice"},
    {"1.7b-voicedesign", "Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign"},
    {"voicedesign", "Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign"},
    {"0.6b-base", "Qwen/Qwen3-TTS-12Hz-0.6B-Base"},
    {"1.7b-base", "Qwen/Qwen3-TTS-12Hz-1.7B-Base"},
}};

}  // namespace

std::string hub_id(const std::string& name) {
  std::vector<const char*> valid;
  for (const ShortName& known : short_names) {
    if (strcasecmp(name.c_str(), known.name) == 0 || name == known.id) return known.id;
    valid.push_back(known.name);
  }

  const std::filesystem::path path(name);
  std::error_code unreadable;
  if (exists(path, unreadable)) fail(ErrorCode::BadModel, path, " is a file; expected a model's folder or GGUF file");
  if (!path.has_parent_path() && !name.starts_with('.') && !name.starts_with('~')) {
    fail(ErrorCode::BadModel, "unknown model ", path, "; expected a folder, a hub id (owner/name) or one of ",
         join(valid));
  }
  // "models/tpyo" has the form of an id, but beside a folder "models" it is a slip that the hub need not hear of.
  const std::regex id(R"(\w[\w.-]{0,95}/\w[\w.-]{0,95})");
  if (!std::regex_match(name, id) || exists(path.parent_path(), unreadable)) {
    fail(ErrorCode::BadModel, "there is no model folder ", path);
  }
  return name;
}

}  // namespace quaver
