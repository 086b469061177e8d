#include "model/config.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "formats/json_file.h"

namespace quaver {
namespace {

using nlohmann::json;

// Far above any published value, and low enough that sizes derived from them fit an int.
constexpr int max_width = 1 << 16;
constexpr int max_count = 1 << 10;       // layers, heads, head size
constexpr int max_table_rows = 1 << 20;  // tables, positions, samples
constexpr int max_codebooks = 64;
constexpr int max_stages = 8;

// The official code masks this many ids at the end of the talker's vocabulary, whatever the config says.
constexpr int control_ids = 1024;

// A value in a config file, or the lack of one. It knows where it stands, so that a refusal can say so.
class Field {
 public:
  Field(const std::filesystem::path& file, const json* value, std::string name = "")
      : file_(&file), value_(value), name_(std::move(name)) {}

  Field operator[](const std::string& key) const {
    const json* child = present() && object().contains(key) ? &value_->at(key) : nullptr;
    return {*file_, child, name_.empty() ? key : name_ + "." + key};
  }

  [[nodiscard]] bool present() const { return value_ != nullptr && !value_->is_null(); }
  [[nodiscard]] bool equals(const json& other) const { return present() && *value_ == other; }

  [[noreturn]] void refuse(const std::string& expected) const {
    const std::string found = !present()                ? "nothing"
                              : value_->is_structured() ? concat("an ", value_->type_name(), " of ", value_->size())
                                                        : value_->dump();
    fail(ErrorCode::BadModel, *file_, ": expected ", name_.empty() ? "the file" : json(name_).dump(), " to be ",
         expected, ", found ", found);
  }

  // For a setting that Quaver implements in one way only, which is also the official default.
  void allow_only(const json& supported) const {
    if (present() && !equals(supported)) refuse(supported.dump());
  }

  [[nodiscard]] int integer(int least, int most) const {
    if (!present() || !value_->is_number_integer() || value_->get<double>() < least || value_->get<double>() > most) {
      refuse(concat("a whole number from ", least, " to ", most));
    }
    return value_->get<int>();
  }

  [[nodiscard]] int multiple_of(int unit, int most) const {
    const int value = integer(1, most);
    if (value % unit != 0) refuse(concat("a multiple of ", unit));
    return value;
  }

  [[nodiscard]] float positive(float most = 1e30F) const {
    const double value = present() && value_->is_number() ? value_->get<double>() : 0;
    if (value < 1e-30 || value > most) refuse(concat("a number above 0 and at most ", most));
    return static_cast<float>(value);
  }

  [[nodiscard]] bool boolean() const {
    if (!present() || !value_->is_boolean()) refuse("true or false");
    return value_->get<bool>();
  }

  [[nodiscard]] std::string text() const {
    if (!present() || !value_->is_string()) refuse("a string");
    return value_->get<std::string>();
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> all;
    if (!present()) return all;
    for (const auto& item : object().items()) all.push_back(item.key());
    return all;
  }

  [[nodiscard]] std::vector<Field> list(std::size_t most) const {
    if (!present() || !value_->is_array() || value_->empty() || value_->size() > most) {
      refuse(concat("an array of 1 to ", most));
    }
    std::vector<Field> items;
    for (const json& item : *value_) items.emplace_back(*file_, &item, concat(name_, "[", items.size(), "]"));
    return items;
  }

 private:
  [[nodiscard]] const json& object() const {
    if (!value_->is_object()) refuse("an object");
    return *value_;
  }

  const std::filesystem::path* file_;
  const json* value_;
  std::string name_;
};

template <class Read>
auto read_fields(const JsonText& file, const Read& read) {
  return read_json(file, [&](const json& root) { return read(Field(file.path, &root)); });
}

std::string lower_case(std::string name) {
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return name;
}

void require_model_type(const Field& root, const std::string& type, const std::string& meaning) {
  if (!root["model_type"].equals(type)) root["model_type"].refuse(concat('"', type, "\" (", meaning, ")"));
}

TransformerConfig read_transformer(const Field& stack, const char* activation = "silu",
                                   const char* epsilon_key = "rms_norm_eps") {
  stack["attention_bias"].allow_only(false);
  stack["hidden_act"].allow_only(activation);
  stack["rope_scaling"]["rope_type"].allow_only("default");
  stack["rope_scaling"]["type"].allow_only("default");
  const int kv_heads = stack["num_key_value_heads"].integer(1, max_count);
  return {.layers = stack["num_hidden_layers"].integer(1, max_count),
          .width = stack["hidden_size"].integer(1, max_width),
          .mlp_width = stack["intermediate_size"].integer(1, max_width),
          .heads = stack["num_attention_heads"].multiple_of(kv_heads, max_count),
          .kv_heads = kv_heads,
          .head_size = stack["head_dim"].multiple_of(2, max_count),
          .norm_epsilon = stack[epsilon_key].positive(1),
          .rope_base = stack["rope_theta"].positive()};
}

void read_geometry(const Field& talker, ModelConfig& config) {
  const Field predictor = talker["code_predictor_config"];
  talker["use_sliding_window"].allow_only(false);
  predictor["use_sliding_window"].allow_only(false);
  config.talker = read_transformer(talker);
  config.predictor = read_transformer(predictor);
  config.max_positions = talker["max_position_embeddings"].integer(1, max_table_rows);
  config.text_vocabulary = talker["text_vocab_size"].integer(1, max_table_rows);
  config.text_width = talker["text_hidden_size"].integer(1, max_width);
  config.codebook_size = predictor["vocab_size"].integer(1, max_width);
  config.talker_vocabulary = config.codebook_size + control_ids;
  if (!talker["vocab_size"].equals(config.talker_vocabulary)) {
    talker["vocab_size"].refuse(concat(config.talker_vocabulary, " (the audio codes and ", control_ids, " more ids)"));
  }
  config.codes_per_frame = talker["num_code_groups"].integer(2, max_codebooks);
  if (!predictor["num_code_groups"].equals(config.codes_per_frame)) {
    predictor["num_code_groups"].refuse(concat(config.codes_per_frame, " (the talker's)"));
  }
}

void read_ids(const Field& root, ModelConfig& config) {
  const auto text_id = [&](const char* key) { return root[key].integer(0, config.text_vocabulary - 1); };
  config.text_ids = {.im_start = text_id("im_start_token_id"),
                     .im_end = text_id("im_end_token_id"),
                     .pad = text_id("tts_pad_token_id"),
                     .bos = text_id("tts_bos_token_id"),
                     .eos = text_id("tts_eos_token_id")};

  const Field talker = root["talker_config"];
  const auto codec_id = [&](const Field& id) { return id.integer(0, config.talker_vocabulary - 1); };
  config.codec_ids = {.pad = codec_id(talker["codec_pad_id"]),
                      .bos = codec_id(talker["codec_bos_id"]),
                      .eos = talker["codec_eos_token_id"].integer(config.codebook_size, config.talker_vocabulary - 1),
                      .think = codec_id(talker["codec_think_id"]),
                      .nothink = codec_id(talker["codec_nothink_id"]),
                      .think_bos = codec_id(talker["codec_think_bos_id"]),
                      .think_eos = codec_id(talker["codec_think_eos_id"])};

  // One table holds both, and the official code tells them apart by name.
  const Field languages = talker["codec_language_id"];
  for (const std::string& name : languages.keys()) {
    auto& table = name.find("dialect") == std::string::npos ? config.languages : config.dialects;
    table[lower_case(name)] = codec_id(languages[name]);
  }
  for (const std::string& name : talker["spk_id"].keys()) {
    Speaker& speaker = config.speakers[lower_case(name)];
    speaker.id = codec_id(talker["spk_id"][name]);
    const Field dialect = talker["spk_is_dialect"][name];
    if (!dialect.present() || dialect.equals(false)) continue;
    if (!languages[dialect.text()].present()) dialect.refuse("false or a key of codec_language_id");
    speaker.dialect = lower_case(dialect.text());
    config.dialects[speaker.dialect] = codec_id(languages[dialect.text()]);
  }
}

SamplingDefaults read_sampling(const Field& root, const std::string& sample_key, const std::string& prefix) {
  SamplingDefaults sampling;
  if (const Field field = root[sample_key]; field.present()) sampling.sample = field.boolean();
  if (const Field field = root[prefix + "temperature"]; field.present()) sampling.temperature = field.positive();
  if (const Field field = root[prefix + "top_k"]; field.present()) sampling.top_k = field.integer(0, max_table_rows);
  if (const Field field = root[prefix + "top_p"]; field.present()) sampling.top_p = field.positive(1);
  return sampling;
}

void read_generation(const Field& root, ModelConfig& config) {
  config.talker_sampling = read_sampling(root, "do_sample", "");
  config.predictor_sampling = read_sampling(root, "subtalker_dosample", "subtalker_");
  if (const Field field = root["repetition_penalty"]; field.present()) config.repetition_penalty = field.positive();
  const Field tokens = root["max_new_tokens"];
  config.max_frames = (tokens.present() ? tokens.integer(2, max_table_rows) : 2048) - 1;
}

// Multiplies `samples` by each stride.
std::vector<int> read_strides(const Field& list, int& samples) {
  std::vector<int> strides;
  for (const Field& stride : list.list(max_stages)) {
    strides.push_back(stride.integer(1, std::min(max_count, max_table_rows / samples)));
    samples *= strides.back();
  }
  return strides;
}

// Other kernel sizes and layer counts would show in the shapes of the weights.
CodecEncoderConfig read_codec_encoder(const Field& encoder, int samples_per_frame) {
  if (!encoder.present()) return {};
  encoder["use_causal_conv"].allow_only(true);
  encoder["pad_mode"].allow_only("constant");
  encoder["num_residual_layers"].allow_only(1);
  int samples = 2;
  CodecEncoderConfig config{.transformer = read_transformer(encoder, "gelu", "norm_eps"),
                            .filters = encoder["num_filters"].multiple_of(2, max_count),
                            .codebook_width = encoder["codebook_dim"].integer(1, max_width),
                            .strides = read_strides(encoder["upsampling_ratios"], samples)};
  if (samples != samples_per_frame) encoder["upsampling_ratios"].refuse("strides whose product is half a frame");
  std::ranges::reverse(config.strides);
  return config;
}

SpeakerEncoderConfig read_speaker_encoder(const Field& encoder) {
  encoder["sample_rate"].allow_only(24000);
  encoder["enc_dilations"].allow_only({1, 2, 3, 4, 1});
  SpeakerEncoderConfig config;
  if (const Field field = encoder["enc_channels"]; field.present())
    config.width = field.list(max_stages).front().multiple_of(8, max_width);
  if (const Field field = encoder["enc_se_channels"]; field.present()) config.bottleneck = field.integer(1, max_width);
  return config;
}

}  // namespace

ModelConfig read_model_config(const JsonText& file, const std::function<JsonText()>& generation) {
  ModelConfig config;
  read_fields(file, [&](const Field& root) {
    require_model_type(root, "qwen3_tts", "a Qwen3-TTS speech model");
    root["tokenizer_type"].allow_only("qwen3_tts_tokenizer_12hz");
    config.type = root["tts_model_type"].text();
    if (config.type != "custom_voice" && config.type != "voice_design" && config.type != "base") {
      root["tts_model_type"].refuse("custom_voice, voice_design or base");
    }
    config.size = root["tts_model_size"].text();
    read_geometry(root["talker_config"], config);
    read_ids(root, config);
    config.speaker_encoder = read_speaker_encoder(root["speaker_encoder_config"]);
  });
  read_fields(generation(), [&](const Field& root) { read_generation(root, config); });
  return config;
}

ModelConfig read_model_config(const std::filesystem::path& folder) {
  return read_model_config(read_json_text(folder / "config.json"),
                           [&] { return read_json_text(folder / "generation_config.json"); });
}

CodecConfig read_codec_config(const std::filesystem::path& folder) {
  return read_codec_config(read_json_text(folder / "config.json"));
}

CodecConfig read_codec_config(const JsonText& file) {
  return read_fields(file, [](const Field& root) {
    require_model_type(root, "qwen3_tts_tokenizer_12hz", "the 12 Hz Qwen3-TTS codec");
    const Field decoder = root["decoder_config"];
    CodecConfig config;
    config.transformer = read_transformer(decoder);
    config.transformer.window = decoder["sliding_window"].integer(1, max_width);
    config.codebooks = decoder["num_quantizers"].integer(2, max_codebooks);
    config.codebook_size = decoder["codebook_size"].integer(1, max_width);
    config.quantizer_width = decoder["codebook_dim"].multiple_of(2, max_width);
    config.latent_width = decoder["latent_dim"].integer(1, max_width);
    config.samples_per_frame = 1;
    config.latent_strides = read_strides(decoder["upsampling_ratios"], config.samples_per_frame);
    config.decoder_strides = read_strides(decoder["upsample_rates"], config.samples_per_frame);
    if (!root["decode_upsample_rate"].equals(config.samples_per_frame)) {
      root["decode_upsample_rate"].refuse(concat(config.samples_per_frame, " (the product of the strides)"));
    }
    // Each stage halves the width.
    config.decoder_width = decoder["decoder_dim"].multiple_of(1 << config.decoder_strides.size(), max_width);
    config.sample_rate = root["output_sample_rate"].integer(1, max_table_rows);
    config.encoder = read_codec_encoder(root["encoder_config"], config.samples_per_frame);
    return config;
  });
}

void check_fit(const ModelConfig& model, const CodecConfig& codec, const std::filesystem::path& path) {
  if (codec.codebooks != model.codes_per_frame || codec.codebook_size != model.codebook_size) {
    fail(ErrorCode::BadModel, "the codec in ", path, " takes ", codec.codebooks, " codes below ", codec.codebook_size,
         ", but the model makes ", model.codes_per_frame, " below ", model.codebook_size);
  }
}

}  // namespace quaver
