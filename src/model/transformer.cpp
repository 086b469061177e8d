#include "model/transformer.h"

#include "core/fail.h"
#include "core/numbers.h"

namespace quaver {

Transformer::Transformer(const WeightReader& weights, const std::string& name, const TransformerConfig& config,
                         const Options& options)
    : final_norm_(options.classic ? RmsNorm() : weights.rms_norm(name + ".norm", config.width, config.norm_epsilon)) {
  const int queries = config.heads * config.head_size;
  const int keys = config.kv_heads * config.head_size;
  const CacheId cache = add_cache(weights.module(), {.layers = config.layers,
                                                     .heads = config.kv_heads,
                                                     .head_size = config.head_size,
                                                     .bfloat16 = options.bfloat16_cache,
                                                     .ring_pages = ceil_div(options.kept_positions, page_positions)});

  for (int index = 0; index < config.layers; ++index) {
    const std::string layer = concat(name, ".layers.", index);
    const std::string attention = layer + ".self_attn.";
    const std::string mlp = layer + ".mlp.";
    const auto norm = [&](const std::string& of) -> InputTransform {
      if (options.classic) return weights.layer_norm(of, config.width, config.norm_epsilon);
      return weights.rms_norm(of, config.width, config.norm_epsilon);
    };
    const auto head_norm = [&](const char* of) {
      return options.head_norms ? weights.rms_norm(attention + of, config.head_size, config.norm_epsilon) : RmsNorm();
    };
    const auto scale = [&](const char* of) {
      return options.layer_scales ? weights.vector(layer + of, config.width) : std::vector<float>();
    };
    const WeightReader coarse = options.four_bits ? weights.in(Arithmetic::Int4) : weights;

    layers_.push_back({
        .name = layer,
        .qkv = {.transform = norm(layer + ".input_layernorm"),
                .matrix = weights.stack(
                    {{attention + "q_proj", queries}, {attention + "k_proj", keys}, {attention + "v_proj", keys}},
                    config.width)},
        .attention = {.heads = config.heads,
                      .query_norm = head_norm("q_norm"),
                      .key_norm = head_norm("k_norm"),
                      .rope_base = config.rope_base,
                      .window = config.window,
                      .cache = cache,
                      .layer = index},
        .output = {.matrix = coarse.stack({{attention + "o_proj", config.width}}, queries),
                   .scale = scale(".self_attn_layer_scale.scale")},
        .up = {.transform = norm(layer + ".post_attention_layernorm"),
               .matrix = options.classic ? weights.stack({{mlp + "fc1", config.mlp_width}}, config.width)
                                         : coarse.stack({{mlp + "gate_proj", config.mlp_width},
                                                         {mlp + "up_proj", config.mlp_width}},
                                                        config.width, /*gated=*/true),
               .activation = options.classic ? Activation::Gelu : Activation::None},
        .down = {.matrix =
                     weights.stack({{mlp + (options.classic ? "fc2" : "down_proj"), config.width}}, config.mlp_width),
                 .scale = scale(".mlp_layer_scale.scale")},
    });
  }
}

void Transformer::apply(ProgramBuilder& program, BufferId x, int position_offset) const {
  for (Layer layer : layers_) {
    layer.qkv.input = layer.up.input = x;
    layer.attention.position_offset = position_offset;
    layer.attention.input = program.linear(layer.name + ".self_attn.qkv_proj", layer.qkv);
    layer.output.input = program.attention(layer.name + ".self_attn.heads", layer.attention);
    program.linear(layer.name + ".self_attn.residual", onto(x, layer.output));
    layer.down.input = program.linear(layer.name + ".mlp.gated", layer.up);
    program.linear(layer.name, onto(x, layer.down));
  }
}

}  // namespace quaver
