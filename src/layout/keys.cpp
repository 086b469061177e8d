#include "layout/keys.h"

#include <array>

#include "core/fail.h"
#include "formats/json_file.h"

namespace quaver {
namespace {

using nlohmann::json;
using enum GgufType;

constexpr const char* same = "=";  // as in the first layout

// One value of a config file.
struct Key {
  std::string place;  // a JSON pointer
  GgufType type;
  const char* published;                 // as JSON, or null where it differs between models or need not be there
  std::array<std::string, 3> in_layout;  // in GgufLayout's order, without the table's prefix; empty if left out
};

struct KeyTable {
  std::string prefix;
  std::vector<Key> keys;
};

void add_stack_keys(std::vector<Key>& keys, const std::string& place, const std::string& stack, bool is_talker) {
  const auto add = [&](const char* field, GgufType type, const char* published, const std::string& name,
                       bool predictor_in_khimaros = false) {
    const std::string khimaros = is_talker ? name : predictor_in_khimaros ? "code_predictor." + name : "";
    keys.push_back({place + field, type, published, {stack + name, khimaros, stack + name}});
  };
  add("hidden_size", U32, is_talker ? nullptr : "1024", "embedding_length", true);
  add("intermediate_size", U32, is_talker ? nullptr : "3072", "feed_forward_length", true);
  add("vocab_size", U32, is_talker ? "3072" : "2048", "vocab_size", true);
  add("num_attention_heads", U32, "16", "attention.head_count");
  add("num_key_value_heads", U32, "8", "attention.head_count_kv");
  add("head_dim", U32, "128", "attention.key_length");
  add("rms_norm_eps", F32, "1e-6", "attention.layer_norm_rms_epsilon");
  add("rope_theta", F32, "1e6", "rope.freq_base");
  keys.push_back({place + "head_dim", U32, "128", {"", "", stack + "attention.value_length"}});
  keys.push_back({place + "max_position_embeddings", U32, is_talker ? "32768" : "65536", {stack + "context_length"}});
}

KeyTable model_keys() {
  const std::string talker = "/talker_config/";
  const std::string predictor = talker + "code_predictor_config/";
  std::vector<Key> keys = {
      {"/model_type", String, R"("qwen3_tts")", {}},
      {"/tokenizer_type", String, R"("qwen3_tts_tokenizer_12hz")", {"tokenizer_type"}},
      {"/tts_model_type", String, R"("base")", {"model_type", same, "tts_model_type"}},
      {"/tts_model_size", String, R"("0b6")", {"model_size", same, "tts_model_size"}},
      {"/im_start_token_id", U32, "151644", {"text.im_start_id"}},
      {"/im_end_token_id", U32, "151645", {"text.im_end_id"}},
      {"/tts_pad_token_id", U32, "151671", {"text.tts_pad_id", "", "tts_pad_token_id"}},
      {"/tts_bos_token_id", U32, "151672", {"text.tts_bos_id", "", "tts_bos_token_id"}},
      {"/tts_eos_token_id", U32, "151673", {"text.tts_eos_id", "", "tts_eos_token_id"}},
      {"/speaker_encoder_config/enc_dim",
       U32,
       nullptr,
       {"spk_enc.embedding_length", "speaker_encoder.embedding_length"}},
      {"/speaker_encoder_config/sample_rate", U32, nullptr, {"spk_enc.sample_rate", "speaker_encoder.sample_rate"}},
      {talker + "num_hidden_layers", U32, "28", {"talker.block_count", "block_count", same}},
      {talker + "vocab_size", U32, "3072", {"", "", "talker.codec_vocab_size"}},
      {talker + "text_vocab_size", U32, "151936", {"talker.text_vocab_size", "text_vocab_size", "text.vocab_size"}},
      {talker + "text_hidden_size", U32, "2048", {"talker.text_hidden_size", "text_hidden_size", "text.embedding_dim"}},
      {talker + "num_code_groups", U32, "16", {"num_code_groups", same, "talker.num_codebooks"}},
      {talker + "position_id_per_seconds", U32, "13", {"talker.position_id_per_seconds"}},
      {talker + "rope_scaling/mrope_section",
       U32,
       "[24,20,20]",
       {"talker.rope.mrope_section", "", "rope.mrope_section"}},
      {talker + "rope_scaling/interleaved", Bool, "true", {"talker.mrope_interleaved"}},
      {talker + "codec_pad_id", U32, "2148", {"codec.pad_id", same, same}},
      {talker + "codec_bos_id", U32, "2149", {"codec.bos_id", same, same}},
      {talker + "codec_eos_token_id", U32, "2150", {"codec.eos_id", same, same}},
      {talker + "codec_think_id", U32, "2154", {"codec.think_id", "", same}},
      {talker + "codec_nothink_id", U32, "2155", {"codec.nothink_id", "", same}},
      {talker + "codec_think_bos_id", U32, "2156", {"codec.think_bos_id", "", same}},
      {talker + "codec_think_eos_id", U32, "2157", {"codec.think_eos_id", "", same}},
      {talker + "codec_language_id/english", U32, "2050", {"", "", "language.english_id"}},
      {talker + "codec_language_id/german", U32, "2053", {}},
      {talker + "codec_language_id/spanish", U32, "2054", {}},
      {talker + "codec_language_id/chinese", U32, "2055", {}},
      {talker + "codec_language_id/japanese", U32, "2058", {}},
      {talker + "codec_language_id/french", U32, "2061", {}},
      {talker + "codec_language_id/korean", U32, "2064", {}},
      {talker + "codec_language_id/russian", U32, "2069", {}},
      {talker + "codec_language_id/italian", U32, "2070", {}},
      {talker + "codec_language_id/portuguese", U32, "2071", {}},
      {predictor + "num_hidden_layers",
       U32,
       "5",
       {"code_pred.block_count", "code_predictor.layer_count", "code_pred.layer_count"}},
  };
  add_stack_keys(keys, talker, "talker.", true);
  add_stack_keys(keys, predictor, "code_pred.", false);
  return {"qwen3-tts.", keys};
}

KeyTable generation_keys() {
  std::vector<Key> keys = {{"/do_sample", Bool, "true", {"do_sample"}},
                           {"/subtalker_dosample", Bool, "true", {"subtalker_do_sample"}},
                           {"/repetition_penalty", F32, "1.05", {"repetition_penalty"}},
                           {"/max_new_tokens", U32, "8192", {"max_new_tokens"}}};
  for (const std::string stack : {"", "subtalker_"}) {
    keys.push_back({"/" + stack + "top_k", U32, "50", {stack + "top_k"}});
    keys.push_back({"/" + stack + "top_p", F32, "1", {stack + "top_p"}});
    keys.push_back({"/" + stack + "temperature", F32, "0.9", {stack + "temperature"}});
  }
  return {"generation.", keys};
}

KeyTable codec_keys() {
  std::vector<Key> keys = {
      {"/model_type", String, R"("qwen3_tts_tokenizer_12hz")", {}},
      {"/input_sample_rate", U32, "24000", {"input_sample_rate"}},
      {"/output_sample_rate", U32, "24000", {"output_sample_rate", "sample_rate"}},
      {"/decode_upsample_rate", U32, "1920", {"decode_upsample_rate"}},
      {"/encode_downsample_rate", U32, "1920", {"encode_downsample_rate"}},
      {"/encoder_valid_num_quantizers", U32, "16", {"encoder_valid_num_quantizers"}},
  };
  std::string half;
  const auto add = [&](const std::string& field, GgufType type, const char* published,
                       const std::string& khimaros = "") {
    keys.push_back({concat('/', half, "_config/", field), type, published, {concat(half, '.', field), khimaros}});
  };
  for (const bool decodes : {true, false}) {
    half = decodes ? "decoder" : "encoder";
    add("hidden_size", U32, "512");
    add("intermediate_size", U32, decodes ? "1024" : "2048");
    add("num_hidden_layers", U32, "8", half + ".num_layers");
    add("num_attention_heads", U32, decodes ? "16" : "8", half + ".num_heads");
    add("num_key_value_heads", U32, decodes ? "16" : "8");
    add("head_dim", U32, "64");
    add(decodes ? "rms_norm_eps" : "norm_eps", F32, "1e-5");
    add("rope_theta", F32, "1e4");
    add("layer_scale_initial_scale", F32, "0.01");
    add("upsampling_ratios", U32, decodes ? "[2,2]" : "[8,6,5,4]");
    add("codebook_size", U32, "2048", "codebook_size");
    add("codebook_dim", U32, decodes ? "512" : "256");
    add("num_quantizers", U32, decodes ? "16" : "32", decodes ? "num_codebooks" : "");
    add("num_semantic_quantizers", U32, "1");
    add("vector_quantization_hidden_dim", U32, decodes ? "512" : "256");
    keys.back().place += "ension";
  }
  add("num_filters", U32, "64");
  add("kernel_size", U32, "7");
  add("last_kernel_size", U32, "3");
  add("residual_kernel_size", U32, "3");
  add("num_residual_layers", U32, "1");
  add("dilation_growth_rate", U32, "2");
  add("compress", U32, "2");
  half = "decoder";
  add("latent_dim", U32, "1024");
  add("decoder_dim", U32, "1536");
  add("sliding_window", U32, "72");
  add("upsample_rates", U32, "[8,5,4,3]", "upsample_rates");
  return {"qwen3-tts-tokenizer.", keys};
}

KeyTable table_of(ConfigKind kind) {
  if (kind == ConfigKind::Model) return model_keys();
  return kind == ConfigKind::Generation ? generation_keys() : codec_keys();
}

// The keys of all of a model's files.
class Metadata {
 public:
  Metadata(std::span<const GgufFile> files, std::string prefix) : files_(files), prefix_(std::move(prefix)) {}

  [[nodiscard]] json whole_key(const std::string& key) const {
    for (const GgufFile& file : files_) {
      if (const GgufValue* value = file.find(key)) return value->json();
    }
    return nullptr;
  }

  // The first of these that has a value, or null.
  [[nodiscard]] json first_of(std::span<const std::string> names) const {
    for (const std::string& name : names) {
      if (json value = whole_key(prefix_ + name); !value.is_null()) return value;
    }
    return nullptr;
  }

  // An object from two lists, as in qwentts.cpp's and khimaros's layouts, or from a key for each name, as in qts's.
  [[nodiscard]] json table(const std::string& of, const std::string& column, const std::string& key) const {
    const auto list = [&](const std::string& part) {
      return first_of(std::array{concat("codec.", of, '_', part), concat(of, '.', part)});
    };
    const json names = list("names");
    const json values = list(column);
    json object = json::object();
    if (!values.is_null() && (!names.is_array() || !values.is_array() || names.size() != values.size())) {
      fail(ErrorCode::BadModel, files_.front().path(), " is damaged: its ", of, " names and ", column,
           " do not pair up");
    }
    for (std::size_t i = 0; i < values.size(); ++i) object[names[i].get<std::string>()] = values[i];
    const std::string start = concat(prefix_, "talker.", key, '.');
    for (const auto& [name, value] : files_.front().metadata()) {
      if (name.starts_with(start)) object[std::string(name.substr(start.size()))] = value.json();
    }
    return object;
  }

 private:
  std::span<const GgufFile> files_;
  std::string prefix_;
};

// What the layouts keep in other forms than one key for one value.
void complete_model(json& config, const Metadata& metadata, const GgufFile& file) {
  json& talker = config["talker_config"];
  talker["code_predictor_config"]["num_code_groups"] = talker["num_code_groups"];
  talker["codec_language_id"].update(metadata.table("language", "ids", "codec_language_id"));
  talker["spk_id"] = metadata.table("speaker", "ids", "spk_id");
  json& dialects = talker["spk_is_dialect"] = metadata.table("speaker", "dialects", "spk_is_dialect");
  for (json& dialect : dialects) {
    if (dialect.is_string() && (dialect == "false" || dialect.get<std::string>().empty())) dialect = false;
  }

  if (json& size = config["tts_model_size"]; size == "1.7b" || size == "0.6b") size = size == "1.7b" ? "1b7" : "0b6";
  // Only the qts layout has both, and it has no other keys for these.
  if (const json start = metadata.whole_key("tokenizer.ggml.bos_token_id"); !start.is_null()) {
    config["im_start_token_id"] = start;
    config["im_end_token_id"] = metadata.whole_key("tokenizer.ggml.eos_token_id");
  }
  const auto squeeze = file.tensors().find("spk_enc.blk.1.se.conv1.weight");
  if (squeeze != file.tensors().end() && squeeze->second.shape.size() == 3) {
    config["speaker_encoder_config"]["enc_se_channels"] = squeeze->second.shape[0];
    config["speaker_encoder_config"]["enc_channels"] = json::array({squeeze->second.shape[1]});
  }
}

}  // namespace

std::string config_from_keys(ConfigKind kind, std::span<const GgufFile> files) try {
  const auto [prefix, keys] = table_of(kind);
  const Metadata metadata(files, prefix);
  json config;
  for (const Key& key : keys) {
    json& value = config[json::json_pointer(key.place)];
    if (json given = metadata.first_of(key.in_layout); !given.is_null()) value = std::move(given);
    if (value.is_null() && key.published != nullptr) value = json::parse(key.published);
  }
  if (kind == ConfigKind::Model) complete_model(config, metadata, files.front());
  return config.dump();
} catch (const json::exception& error) {
  fail(ErrorCode::BadModel, files.front().path(), " has damaged metadata: ", error.what());
}

void add_keys(GgufHeader& header, ConfigKind kind, const json& config, GgufLayout layout) {
  const auto [prefix, keys] = table_of(kind);
  for (const Key& key : keys) {
    const std::string& name = key.in_layout.at(static_cast<std::size_t>(layout));
    const json::json_pointer place(key.place);
    json value = config.contains(place) ? config[place] : json();
    if (value.is_null() && key.published != nullptr) value = json::parse(key.published);
    if (name.empty() || value.is_null()) continue;
    // qwentts.cpp's lists are signed.
    const GgufType type = value.is_array() && layout == GgufLayout::Qwentts ? I32 : key.type;
    header.add(prefix + (name == same ? key.in_layout.front() : name), type, value);
  }
}

}  // namespace quaver
