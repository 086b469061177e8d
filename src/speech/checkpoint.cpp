#include "speech/checkpoint.h"

#include <algorithm>
#include <array>

#include "core/fail.h"
#include "formats/safetensors.h"
#include "text/language.h"
#include "text/tokenizer.h"

namespace quaver {
namespace {

constexpr const char* default_voice = "ryan";
constexpr const char* weights_file = "model.safetensors";

std::filesystem::path locate(const ModelSource& source, ModelFiles files) {
  return locate_model(source.name.empty() ? default_model(Device::Auto, source.kind) : source.name, files,
                      source.on_download);
}

ModelInfo describe(const Checkpoint& checkpoint) {
  const ModelConfig& config = checkpoint.config;
  ModelInfo info{
      .folder = checkpoint.folder,
      .type = config.type,
      .size = config.size,
      .takes_instruct = config.type == "voice_design" || (config.type == "custom_voice" && config.size != "0b6"),
      .sample_rate = checkpoint.codec.sample_rate,
      .samples_per_frame = checkpoint.codec.samples_per_frame,
      .codes_per_frame = config.codes_per_frame,
      .default_max_frames = config.max_frames,
      .talker_layers = config.talker.layers,
      .talker_width = config.talker.width};
  for (const auto& [name, speaker] : config.speakers) {
    info.voices.push_back({name, speaker.dialect});
    if (info.default_voice.empty() || name == default_voice) info.default_voice = name;
  }
  for (const auto& [name, id] : config.languages) info.languages.push_back({name, language_code(name)});
  return info;
}

}  // namespace

Checkpoint::Checkpoint(const ModelSource& source, ModelFiles files)
    : folder(locate(source, files)),
      codec_folder(source.codec_dir.empty() ? folder / "speech_tokenizer" : source.codec_dir),
      config(read_model_config(folder)),
      codec(read_codec_config(codec_folder)),
      info(describe(*this)) {
  if (codec.codebooks != config.codes_per_frame || codec.codebook_size != config.codebook_size) {
    fail(ErrorCode::BadModel, "the codec in ", codec_folder, " takes ", codec.codebooks, " codes below ",
         codec.codebook_size, ", but the model makes ", config.codes_per_frame, " below ", config.codebook_size);
  }
}

TensorSet Checkpoint::model_weights() const { return SafetensorsFile(folder / weights_file); }
TensorSet Checkpoint::codec_weights() const { return SafetensorsFile(codec_folder / weights_file); }

std::unique_ptr<const Tokenizer> Checkpoint::tokenizer() const {
  auto tokenizer = std::make_unique<const Tokenizer>(folder, DiskCache(cache_folder()));
  if (tokenizer->size() > config.text_vocabulary) {
    fail(ErrorCode::BadModel, "the vocabulary in ", folder, " has ", tokenizer->size(), " tokens, but the model has ",
         config.text_vocabulary);
  }
  return tokenizer;
}

bool Checkpoint::has_codec_of(const Checkpoint& other) const {
  return std::ranges::all_of(std::array{"config.json", weights_file}, [&](const char* name) {
    return MappedFile(codec_folder / name, ErrorCode::BadModel).text() ==
           MappedFile(other.codec_folder / name, ErrorCode::BadModel).text();
  });
}

std::filesystem::path pull_model(const ModelSource& source) { return locate(source, ModelFiles::All); }

ModelInfo describe_model(const ModelSource& source) { return Checkpoint(source, ModelFiles::Metadata).info; }

std::vector<Token> tokenize(const ModelSource& source, std::string_view text) {
  const Tokenizer tokenizer(locate(source, ModelFiles::Metadata));
  std::vector<Token> tokens;
  for (const std::int32_t id : tokenizer.encode(text)) tokens.push_back({id, tokenizer.token_bytes(id)});
  return tokens;
}

}  // namespace quaver
