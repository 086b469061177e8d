#pragma once

// What can be done with a checkpoint without loading its weights.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/options.h"

namespace quaver {

struct VoiceInfo {
  std::string name;
  std::string dialect;  // spoken when the language is Chinese or auto; empty for most voices
};

struct LanguageInfo {
  std::string name;
  std::string code;  // ISO 639-1; empty if the name is not a known language
};

struct ModelInfo {
  std::filesystem::path folder;
  std::filesystem::path weights;  // the file in it that has the talker's
  std::string type;               // custom_voice, voice_design or base
  std::string size;               // 0b6 or 1b7
  std::vector<VoiceInfo> voices;
  std::string default_voice;  // empty if there are no voices
  std::vector<LanguageInfo> languages;
  bool takes_instruct = false;
  int sample_rate = 0;
  int samples_per_frame = 0;
  int codes_per_frame = 0;
  int default_max_frames = 0;
  int talker_layers = 0;
  int talker_width = 0;
};

struct Token {
  std::int32_t id = 0;
  std::string bytes;  // a token may hold part of a character
};

// What an empty ModelSource::name stands for: the 1.7B model on a GPU, and otherwise the 0.6B one if there is one. A
// function that is not told the device takes it to be Auto.
std::string default_model(Device device = Device::Auto, ModelKind kind = ModelKind::CustomVoice);
// `source`, with that name if it has none.
ModelSource with_name(ModelSource source, Device device = Device::Auto);

// Downloads whatever the cache lacks, and returns the checkpoint's folder.
std::filesystem::path pull_model(const ModelSource& source);

// These two download the configuration and the vocabulary at most.
ModelInfo describe_model(const ModelSource& source);
std::vector<Token> tokenize(const ModelSource& source, std::string_view text);

}  // namespace quaver
