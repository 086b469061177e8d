#include "layout/names.h"

#include <algorithm>
#include <optional>

namespace quaver {
namespace {

// In a pattern "#" stands for a number, "*" for the last word, and "@" for one of `parts`.
struct Rule {
  std::string_view official;
  std::string_view gguf;
  std::optional<GgufLayout> only;  // the layout, where they differ
};

constexpr Rule parts[] = {
    {"input_layernorm.*", "attn_norm.*"},
    {"self_attn.q_proj.*", "attn_q.*"},
    {"self_attn.k_proj.*", "attn_k.*"},
    {"self_attn.v_proj.*", "attn_v.*"},
    {"self_attn.o_proj.*", "attn_output.*"},
    {"self_attn.q_norm.*", "attn_q_norm.*"},
    {"self_attn.k_norm.*", "attn_k_norm.*"},
    {"self_attn_layer_scale.scale", "attn_scale"},
    {"post_attention_layernorm.*", "ffn_norm.*"},
    {"mlp.gate_proj.*", "ffn_gate.*"},
    {"mlp.up_proj.*", "ffn_up.*"},
    {"mlp.down_proj.*", "ffn_down.*"},
    {"mlp_layer_scale.scale", "ffn_scale"},
    {"act#.*", "act#.*"},
    {"conv#.conv.*", "conv#.*"},
};

// The first that fits is the one written. All that fit are read.
constexpr Rule rules[] = {
    {"talker.model.text_embedding.*", "talker.text_embd.*"},
    {"talker.model.codec_embedding.*", "talker.codec_embd.*"},
    {"talker.text_projection.linear_fc#.*", "talker.text_proj.fc#.*"},
    {"talker.model.layers.#.@", "talker.blk.#.@"},
    {"talker.model.norm.*", "talker.output_norm.*"},
    {"talker.codec_head.*", "talker.codec_head.*"},

    {"talker.code_predictor.small_to_mtp_projection.*", "code_pred.small_to_mtp_projection.*", GgufLayout::Qts},
    {"talker.code_predictor.small_to_mtp_projection.*", "code_pred.mtp_proj.*"},
    {"talker.code_predictor.small_to_mtp_projection.*", "code_pred.input_proj.*"},
    {"talker.code_predictor.model.codec_embedding.#.*", "code_pred.codec_embd.#.*"},
    {"talker.code_predictor.model.layers.#.@", "code_pred.blk.#.@"},
    {"talker.code_predictor.model.norm.*", "code_pred.output_norm.*"},
    {"talker.code_predictor.lm_head.#.*", "code_pred.lm_head.#.*"},

    {"speaker_encoder.blocks.0.conv.*", "spk_enc.conv0.*"},
    {"speaker_encoder.blocks.#.tdnn#.conv.*", "spk_enc.blk.#.tdnn#.*"},
    {"speaker_encoder.blocks.#.res2net_block.blocks.#.conv.*", "spk_enc.blk.#.res2net.#.*"},
    {"speaker_encoder.blocks.#.se_block.conv#.*", "spk_enc.blk.#.se.conv#.*"},
    {"speaker_encoder.mfa.conv.*", "spk_enc.mfa.*"},
    {"speaker_encoder.asp.tdnn.conv.*", "spk_enc.asp.tdnn.*"},
    {"speaker_encoder.asp.conv.*", "spk_enc.asp.conv.*"},
    {"speaker_encoder.fc.*", "spk_enc.fc.*"},

    {"decoder.quantizer.rvq_first.vq.layers.#._codebook.embedding_sum", "tok_dec.vq_first.#.codebook"},
    {"decoder.quantizer.rvq_rest.vq.layers.#._codebook.embedding_sum", "tok_dec.vq_rest.#.codebook"},
    {"decoder.quantizer.rvq_first.output_proj.*", "tok_dec.vq_first.output_proj.*"},
    {"decoder.quantizer.rvq_rest.output_proj.*", "tok_dec.vq_rest.output_proj.*"},
    {"decoder.pre_conv.conv.*", "tok_dec.pre_conv.*"},
    {"decoder.pre_transformer.input_proj.*", "tok_dec.pre_tfm.input_proj.*"},
    {"decoder.pre_transformer.layers.#.@", "tok_dec.pre_tfm.blk.#.@"},
    {"decoder.pre_transformer.norm.*", "tok_dec.pre_tfm.norm.*"},
    {"decoder.pre_transformer.output_proj.*", "tok_dec.pre_tfm.output_proj.*"},
    {"decoder.upsample.#.0.conv.*", "tok_dec.upsample.#.conv.*"},
    {"decoder.upsample.#.1.dwconv.conv.*", "tok_dec.upsample.#.dwconv.*"},
    {"decoder.upsample.#.1.norm.*", "tok_dec.upsample.#.norm.*"},
    {"decoder.upsample.#.1.pwconv#.*", "tok_dec.upsample.#.pwconv#.*"},
    {"decoder.upsample.#.1.gamma", "tok_dec.upsample.#.gamma"},
    {"decoder.decoder.#.conv.*", "tok_dec.dec.#.conv.*"},
    {"decoder.decoder.#.*", "tok_dec.dec.#.snake.*"},
    {"decoder.decoder.#.block.0.*", "tok_dec.dec.#.snake.*"},
    {"decoder.decoder.#.block.1.conv.*", "tok_dec.dec.#.conv_t.*"},
    {"decoder.decoder.#.block.2.@", "tok_dec.dec.#.res.0.@", GgufLayout::Qwentts},
    {"decoder.decoder.#.block.3.@", "tok_dec.dec.#.res.1.@", GgufLayout::Qwentts},
    {"decoder.decoder.#.block.4.@", "tok_dec.dec.#.res.2.@", GgufLayout::Qwentts},
    {"decoder.decoder.#.block.#.@", "tok_dec.dec.#.res.#.@", GgufLayout::Khimaros},

    {"encoder.encoder.layers.#.conv.*", "tok_enc.conv.#.*"},
    {"encoder.encoder.layers.#.block.#.conv.*", "tok_enc.res.#.blk.#.*"},
    {"encoder.encoder_transformer.layers.#.mlp.fc1.*", "tok_enc.blk.#.ffn_up.*"},
    {"encoder.encoder_transformer.layers.#.mlp.fc2.*", "tok_enc.blk.#.ffn_down.*"},
    {"encoder.encoder_transformer.layers.#.@", "tok_enc.blk.#.@"},
    {"encoder.downsample.conv.*", "tok_enc.downsample.*"},
    {"encoder.quantizer.semantic_residual_vector_quantizer.input_proj.*", "tok_enc.vq_semantic.input_proj.*"},
    {"encoder.quantizer.acoustic_residual_vector_quantizer.input_proj.*", "tok_enc.vq_acoustic.input_proj.*"},
    {"encoder.quantizer.semantic_residual_vector_quantizer.output_proj.*", "tok_enc.vq_semantic.output_proj.*"},
    {"encoder.quantizer.acoustic_residual_vector_quantizer.output_proj.*", "tok_enc.vq_acoustic.output_proj.*"},
    {"encoder.quantizer.semantic_residual_vector_quantizer.layers.#.codebook.embed_sum",
     "tok_enc.vq_semantic.#.codebook"},
    {"encoder.quantizer.acoustic_residual_vector_quantizer.layers.#.codebook.embed_sum",
     "tok_enc.vq_acoustic.#.codebook"},
};

// Which side of the rules a name is matched with, and which it is written from.
struct Direction {
  std::string_view Rule::* from;
  std::string_view Rule::* to;
};

constexpr const char* wildcards = "#*@";

// What the pattern's wildcards stand for in the name, in their order.
std::optional<std::vector<std::string_view>> match(std::string_view name, std::string_view pattern) {
  std::vector<std::string_view> pieces;
  for (const char symbol : pattern) {
    std::size_t length = name.starts_with(symbol) ? 1 : 0;
    if (symbol == '#') length = std::min(name.find_first_not_of("0123456789"), name.size());
    if (symbol == '*') length = std::min(name.find('.'), name.size());
    if (symbol == '@') length = name.size();
    if (length == 0) return std::nullopt;
    if (std::string_view(wildcards).find(symbol) != std::string_view::npos) pieces.push_back(name.substr(0, length));
    name.remove_prefix(length);
  }
  if (!name.empty()) return std::nullopt;
  return pieces;
}

// Empty if the rule does not fit.
std::string rewrite(std::string_view name, const Rule& rule, Direction direction) {
  const auto pieces = match(name, rule.*direction.from);
  if (!pieces) return "";
  std::string result(rule.*direction.to);
  std::size_t at = 0;
  for (const std::string_view piece : *pieces) {
    at = result.find_first_of(wildcards, at);
    std::string filling(result[at] == '@' ? "" : piece);
    for (const Rule& part : parts) {
      if (filling.empty()) filling = rewrite(piece, part, direction);
    }
    if (filling.empty()) return "";
    result.replace(at, 1, filling);
    at += filling.size();
  }
  return result;
}

std::vector<std::string> translate(std::string_view name, GgufLayout layout, Direction direction) {
  std::vector<std::string> names;
  for (const Rule& rule : rules) {
    if (rule.only.value_or(layout) != layout) continue;
    if (std::string result = rewrite(name, rule, direction); !result.empty()) names.push_back(std::move(result));
  }
  return names;
}

}  // namespace

std::string gguf_name(std::string_view official, GgufLayout layout) {
  const std::vector<std::string> names = translate(official, layout, {&Rule::official, &Rule::gguf});
  return names.empty() ? "" : names.front();
}

std::vector<std::string> official_names(std::string_view stored, GgufLayout layout) {
  return translate(stored, layout, {&Rule::gguf, &Rule::official});
}

std::string codebook_of(const std::string& official) {
  return official.ends_with("_sum") ? official.substr(0, official.rfind('.')) : "";
}

}  // namespace quaver
