#include "speech/checkpoint.h"

#include <array>

#include "core/fail.h"
#include "text/language.h"
#include "text/tokenizer.h"

namespace quaver {
namespace {

constexpr const char* default_voice = "ryan";

std::filesystem::path locate(const ModelSource& source, ModelFiles files) {
  return locate_model(with_name(source).name, files, source.on_download);
}

ModelInfo describe(const Checkpoint& checkpoint) {
  const ModelConfig& config = checkpoint.config;
  ModelInfo info{
      .folder = checkpoint.folder,
      .weights = checkpoint.stored_model.path,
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

std::unique_ptr<const Tokenizer> read_tokenizer(const StoredPart& model) {
  const DiskCache cache(cache_folder());
  if (const GgufFile* file = model.vocabulary()) return std::make_unique<const Tokenizer>(*file, cache);
  return std::make_unique<const Tokenizer>(model.folder(), cache);
}

// Only every byte can show that two copies are the same, so the answer is kept for as long as neither changes.
bool same_content(const std::filesystem::path& first_path, const std::filesystem::path& second_path) {
  const MappedFile first(first_path, ErrorCode::BadModel);
  const MappedFile second(second_path, ErrorCode::BadModel);
  if (first.bytes().size() != second.bytes().size()) return false;
  if (equivalent(first_path, second_path)) return true;
  const auto answer = DiskCache(cache_folder()).fetch({{&first, &second}, "same"}, 1, [&](const auto& append) {
    append(std::array{static_cast<std::byte>(same_bytes(first, second))});
  });
  return answer ? answer->bytes.front() != std::byte() : same_bytes(first, second);
}

}  // namespace

Checkpoint::Checkpoint(const ModelSource& source, ModelFiles files)
    : stored_model(StoredPart::model(locate(source, files))),
      stored_codec(StoredPart::codec(source.codec_dir, stored_model)),
      folder(stored_model.folder()),
      config(read_model_config(stored_model.config(ConfigKind::Model),
                               [&] { return stored_model.config(ConfigKind::Generation); })),
      codec(read_codec_config(stored_codec.config(ConfigKind::Codec))),
      info(describe(*this)) {
  check_fit(config, codec, stored_codec.path);
}

std::unique_ptr<const Tokenizer> Checkpoint::tokenizer() const {
  auto tokenizer = read_tokenizer(stored_model);
  if (tokenizer->size() > config.text_vocabulary) {
    fail(ErrorCode::BadModel, "the vocabulary in ", folder, " has ", tokenizer->size(), " tokens, but the model has ",
         config.text_vocabulary);
  }
  return tokenizer;
}

bool Checkpoint::has_codec_of(const Checkpoint& other) const {
  return stored_codec.config(ConfigKind::Codec).text == other.stored_codec.config(ConfigKind::Codec).text &&
         same_content(stored_codec.path, other.stored_codec.path);
}

std::filesystem::path pull_model(const ModelSource& source) { return locate(source, ModelFiles::All); }

ModelInfo describe_model(const ModelSource& source) { return Checkpoint(source, ModelFiles::Metadata).info; }

std::vector<Token> tokenize(const ModelSource& source, std::string_view text) {
  const auto tokenizer = read_tokenizer(StoredPart::model(locate(source, ModelFiles::Metadata)));
  std::vector<Token> tokens;
  for (const std::int32_t id : tokenizer->encode(text)) tokens.push_back({id, tokenizer->token_bytes(id)});
  return tokens;
}

}  // namespace quaver
