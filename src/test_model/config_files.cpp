#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "test_model/text_files.h"

namespace quaver::test_model {
namespace {

using nlohmann::json;

// So that 0.9F is written as 0.9, not as the double that it widens to.
json decimal(float value) { return json::parse(concat(value)); }

json transformer_json(const TransformerConfig& config, const json& more) {
  json stack = {{"num_hidden_layers", config.layers},
                {"hidden_size", config.width},
                {"intermediate_size", config.mlp_width},
                {"num_attention_heads", config.heads},
                {"num_key_value_heads", config.kv_heads},
                {"head_dim", config.head_size},
                {"rms_norm_eps", decimal(config.norm_epsilon)},
                {"rope_theta", static_cast<int>(config.rope_base)},
                {"sliding_window", config.window > 0 ? json(config.window) : json()},
                {"attention_bias", false},
                {"hidden_act", "silu"}};
  stack.update(more);
  return stack;
}

json talker_json(const ModelConfig& model) {
  const int pairs = model.talker.head_size / 2;
  const int section = pairs * 5 / 16;
  json talker = transformer_json(model.talker, {{"model_type", "qwen3_tts_talker"},
                                                {"vocab_size", model.talker_vocabulary},
                                                {"text_vocab_size", model.text_vocabulary},
                                                {"text_hidden_size", model.text_width},
                                                {"num_code_groups", model.codes_per_frame},
                                                {"max_position_embeddings", model.max_positions},
                                                {"position_id_per_seconds", 13},
                                                {"codec_pad_id", model.codec_ids.pad},
                                                {"codec_bos_id", model.codec_ids.bos},
                                                {"codec_eos_token_id", model.codec_ids.eos},
                                                {"codec_think_id", model.codec_ids.think},
                                                {"codec_nothink_id", model.codec_ids.nothink},
                                                {"codec_think_bos_id", model.codec_ids.think_bos},
                                                {"codec_think_eos_id", model.codec_ids.think_eos},
                                                {"codec_language_id", model.languages},
                                                {"spk_id", json::object()},
                                                {"spk_is_dialect", json::object()}});
  talker["rope_scaling"] = {{"type", "default"},
                            {"rope_type", "default"},
                            {"interleaved", true},
                            {"mrope_section", {pairs - 2 * section, section, section}}};
  talker["code_predictor_config"] =
      transformer_json(model.predictor, {{"model_type", "qwen3_tts_talker_code_predictor"},
                                         {"vocab_size", model.codebook_size},
                                         {"num_code_groups", model.codes_per_frame},
                                         {"max_position_embeddings", 65536}});
  talker["codec_language_id"].update(model.dialects);
  for (const auto& [name, speaker] : model.speakers) {
    talker["spk_id"][name] = speaker.id;
    talker["spk_is_dialect"][name] = speaker.dialect.empty() ? json(false) : json(speaker.dialect);
  }
  return talker;
}

json model_json(const Blueprint& plan) {
  const ModelConfig& model = plan.model;
  json root = {{"architectures", json::array({"Qwen3TTSForConditionalGeneration"})},
               {"model_type", "qwen3_tts"},
               {"tokenizer_type", "qwen3_tts_tokenizer_12hz"},
               {"transformers_version", "4.57.3"},
               {"tts_model_type", model.type},
               {"tts_model_size", model.size},
               {"assistant_token_id", plan.vocabulary.assistant},
               {"im_start_token_id", model.text_ids.im_start},
               {"im_end_token_id", model.text_ids.im_end},
               {"tts_pad_token_id", model.text_ids.pad},
               {"tts_bos_token_id", model.text_ids.bos},
               {"tts_eos_token_id", model.text_ids.eos},
               {"talker_config", talker_json(model)}};
  if (model.type == "base") {
    const auto [width, bottleneck] = plan.model.speaker_encoder;
    root["speaker_encoder_config"] = {{"enc_dim", model.talker.width},
                                      {"sample_rate", plan.codec.sample_rate},
                                      {"enc_channels", {width, width, width, width, 3 * width}},
                                      {"enc_attention_channels", bottleneck},
                                      {"enc_se_channels", bottleneck}};
  }
  return root;
}

json generation_json(const ModelConfig& model) {
  json root = {{"do_sample", model.talker_sampling.sample},
               {"subtalker_dosample", model.predictor_sampling.sample},
               {"repetition_penalty", decimal(model.repetition_penalty)},
               {"max_new_tokens", model.max_frames + 1}};
  const auto add = [&](const std::string& prefix, const SamplingDefaults& sampling) {
    root[prefix + "temperature"] = decimal(sampling.temperature);
    root[prefix + "top_k"] = sampling.top_k;
    root[prefix + "top_p"] = static_cast<double>(decimal(sampling.top_p));
  };
  add("", model.talker_sampling);
  add("subtalker_", model.predictor_sampling);
  return root;
}

json tokenizer_json(const Blueprint& plan) {
  const ModelConfig::TextIds& ids = plan.model.text_ids;
  const int first = plan.vocabulary.ordinary_tokens;
  std::map<int, std::string> names = {{first, "<|endoftext|>"},    {ids.im_start, "<|im_start|>"},
                                      {ids.im_end, "<|im_end|>"},  {ids.pad, "<tts_pad>"},
                                      {ids.bos, "<tts_text_bos>"}, {ids.eos, "<tts_text_eod>"}};
  // The official loader numbers added tokens in order, whatever ids the file gives, so there can be no gaps.
  for (int id = first; id < names.rbegin()->first; ++id) names.try_emplace(id, concat("<|reserved_", id, "|>"));
  json added;
  for (const auto& [id, name] : names)
    added[concat(id)] = {{"content", name}, {"special", true}, {"normalized", false}};
  return {{"tokenizer_class", "Qwen2Tokenizer"},
          {"added_tokens_decoder", added},
          {"pad_token", names[first]},
          {"eos_token", names[ids.im_end]},
          {"unk_token", nullptr}};
}

json encoder_json(const Blueprint& plan) {
  const CodecEncoderConfig& config = plan.codec.encoder;
  json encoder = transformer_json(config.transformer,
                                  {{"hidden_act", "gelu"},
                                   {"norm_eps", decimal(config.transformer.norm_epsilon)},
                                   {"_frame_rate", 1.0 * plan.codec.sample_rate / plan.codec.samples_per_frame},
                                   {"sampling_rate", plan.codec.sample_rate},
                                   {"audio_channels", 1},
                                   {"num_filters", config.filters},
                                   {"upsampling_ratios", std::vector(config.strides.rbegin(), config.strides.rend())},
                                   {"upsample_groups", config.transformer.width},
                                   {"kernel_size", 7},
                                   {"residual_kernel_size", 3},
                                   {"last_kernel_size", 3},
                                   {"num_residual_layers", 1},
                                   {"dilation_growth_rate", 2},
                                   {"compress", 2},
                                   {"max_position_embeddings", 8000},
                                   {"sliding_window", 250},
                                   {"num_quantizers", plan.encoder_codebooks},
                                   {"num_semantic_quantizers", 1},
                                   {"codebook_size", plan.codec.codebook_size},
                                   {"codebook_dim", config.codebook_width},
                                   {"vector_quantization_hidden_dimension", config.codebook_width}});
  encoder.erase("rms_norm_eps");
  return encoder;
}

json codec_json(const Blueprint& plan) {
  const CodecConfig& codec = plan.codec;
  const json decoder =
      transformer_json(codec.transformer, {{"num_quantizers", codec.codebooks},
                                           {"num_semantic_quantizers", 1},
                                           {"codebook_size", codec.codebook_size},
                                           {"codebook_dim", codec.quantizer_width},
                                           {"vector_quantization_hidden_dimension", codec.quantizer_width},
                                           {"latent_dim", codec.latent_width},
                                           {"decoder_dim", codec.decoder_width},
                                           {"upsampling_ratios", codec.latent_strides},
                                           {"upsample_rates", codec.decoder_strides},
                                           {"max_position_embeddings", 8000}});
  return {{"architectures", json::array({"Qwen3TTSTokenizerV2Model"})},
          {"model_type", "qwen3_tts_tokenizer_12hz"},
          {"input_sample_rate", codec.sample_rate},
          {"output_sample_rate", codec.sample_rate},
          {"encode_downsample_rate", codec.samples_per_frame},
          {"decode_upsample_rate", codec.samples_per_frame},
          {"encoder_valid_num_quantizers", codec.codebooks},
          {"encoder_config", encoder_json(plan)},
          {"decoder_config", decoder}};
}

}  // namespace

TextFiles config_files(const Blueprint& plan) {
  const auto text = [](const json& root) { return root.dump(2) + "\n"; };
  return {{"config.json", text(model_json(plan))},
          {"generation_config.json", text(generation_json(plan.model))},
          {"tokenizer_config.json", text(tokenizer_json(plan))},
          {"preprocessor_config.json", text({{"processor_class", "Qwen3TTSProcessor"}})},
          {"speech_tokenizer/config.json", text(codec_json(plan))},
          {"speech_tokenizer/preprocessor_config.json",
           text({{"feature_extractor_type", "EncodecFeatureExtractor"}, {"sampling_rate", plan.codec.sample_rate}})}};
}

}  // namespace quaver::test_model
