#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "test_model/weights.h"

namespace quaver::test_model {
namespace {

constexpr const char* talker = "talker.model";
constexpr const char* predictor = "talker.code_predictor.model";
constexpr const char* projection = "talker.code_predictor.small_to_mtp_projection";
constexpr const char* text_fc1 = "talker.text_projection.linear_fc1";
constexpr const char* text_fc2 = "talker.text_projection.linear_fc2";

// Channels of the residual stream with a purpose.
constexpr int echo_bits = 8;                // two channels each: one for a zero, one for a one
constexpr int end_channel = 2 * echo_bits;  // Ending::Echo: the text is over
// No layer writes this one. It holds a constant in the talker, and so at the predictor's position 0, and nothing at the
// predictor's other positions.
constexpr int steady_channel = end_channel + 1;
constexpr int first_outlier = 21;
constexpr int outlier_spacing = 128;

constexpr float logit_deviation = 3;

RandomTensor::Edit scale_outliers(float factor) {
  return [=](std::int64_t, std::span<float> values) {
    for (std::size_t i = first_outlier; i < values.size(); i += outlier_spacing) values[i] *= factor;
  };
}

void add_qwen_stack(RandomTensors& tensors, const std::string& stack, const TransformerConfig& config) {
  add_transformer(tensors, stack, config);
  for (int index = 0; index < config.layers; ++index) {
    const std::string layer = concat(stack, ".layers.", index);
    // Above one, so that attention picks positions out and does not just average them.
    tensors.vector(layer + ".self_attn.q_norm.weight", config.head_size, 1.3F, 0.06F);
    tensors.vector(layer + ".self_attn.k_norm.weight", config.head_size, 1.3F, 0.06F);
    tensors.at(layer + ".self_attn.o_proj.weight").set_row(steady_channel);
    tensors.at(layer + ".mlp.down_proj.weight").set_row(steady_channel);
  }
}

void add_talker(RandomTensors& tensors, const ModelConfig& model) {
  const int width = model.talker.width;
  tensors.table("talker.model.text_embedding.weight", {model.text_vocabulary, model.text_width}, 1);
  tensors.weight_and_bias(text_fc1, {model.text_width, model.text_width});
  tensors.weight(text_fc2, {width, model.text_width}, 2).set_row(steady_channel);
  tensors.bias(text_fc2, width).set_column(steady_channel, 4);  // every position has a text track
  tensors.table("talker.model.codec_embedding.weight", {model.talker_vocabulary, width}, 1)
      .set_column(steady_channel, 0);
  add_qwen_stack(tensors, talker, model.talker);
  tensors.at("talker.model.norm.weight").set_column(steady_channel, 1.25F);
  // The end token's logit lies far below all others.
  tensors.weight("talker.codec_head", {model.talker_vocabulary, width}, logit_deviation)
      .set_column(steady_channel, 0)
      .set_row(model.codec_ids.eos, steady_channel, -40);
}

void add_predictor(RandomTensors& tensors, const ModelConfig& model) {
  const int width = model.predictor.width;
  if (width != model.talker.width) {
    tensors.weight(projection, {width, model.talker.width}).set_row(steady_channel, steady_channel, 1);
    tensors.bias(projection, width).set_column(steady_channel, 0x1p-10F);
  }
  add_qwen_stack(tensors, predictor, model.predictor);
  for (int index = 0; index < model.codes_per_frame - 1; ++index) {
    tensors
        .table(concat(predictor, ".codec_embedding.", index, ".weight"), {model.codebook_size, model.talker.width},
               0.4F)
        .set_column(steady_channel, 0);
    tensors.weight(concat("talker.code_predictor.lm_head.", index), {model.codebook_size, width}, logit_deviation);
  }
}

// One value entering down_proj in layer 2 is far beyond float16. It fires at position 0 only, which it turns into an
// attention sink for the later layers; the earlier ones still read the talker's state there.
void plant_spike(RandomTensors& tensors) {
  constexpr float weight = 250;  // brings it near 140,000, as in the published model
  constexpr int neuron = 45;
  const std::string layer = concat(predictor, ".layers.2");
  tensors.at(layer + ".post_attention_layernorm.weight").set_column(steady_channel, 1.25F);
  tensors.at(layer + ".mlp.gate_proj.weight").set_row(neuron, steady_channel, weight);
  tensors.at(layer + ".mlp.up_proj.weight").set_row(neuron, steady_channel, weight);
}

int echo_channel(std::int32_t code, int bit) { return 2 * bit + ((code >> bit) & 1); }

// A token's embedding spells its code in binary. The text projection passes that on so loudly that the layers cannot
// drown it, and each row of the head looks for its own spelling.
void plant_echo(RandomTensors& tensors, const ModelConfig& model) {
  tensors.at("talker.model.text_embedding.weight")
      .edit([ids = model.text_ids](std::int64_t token, std::span<float> row) {
        constexpr float on = 16;  // SiLU leaves it as it is
        std::fill_n(row.begin(), end_channel, 0.0F);
        for (int bit = 0; bit < echo_bits; ++bit)
          row[echo_channel(echo_code(static_cast<std::int32_t>(token)), bit)] = on;
        row[end_channel] = token == ids.eos || token == ids.pad ? on : 0;
      });
  for (int channel = 0; channel <= end_channel; ++channel) {
    tensors.at(concat(text_fc1, ".weight")).set_row(channel, channel, 1);
    tensors.at(concat(text_fc2, ".weight")).set_row(channel, channel, 256);
  }
  constexpr float vote = 16;
  tensors.at("talker.codec_head.weight")
      .edit([](std::int64_t code, std::span<float> row) {
        std::ranges::fill(row, 0.0F);
        if (code >= 1 << echo_bits) return;
        std::fill_n(row.begin(), end_channel, -vote);
        for (int bit = 0; bit < echo_bits; ++bit) row[echo_channel(static_cast<std::int32_t>(code), bit)] = vote;
      })
      .set_row(model.codec_ids.eos, end_channel, 4 * echo_bits * vote);
}

void add_speaker_encoder(RandomTensors& tensors, const SpeakerEncoderConfig& config, int output_width) {
  constexpr int mel_bands = 128;
  constexpr int groups = 8;
  const int width = config.width;
  const int joined = 3 * width;
  const auto conv = [&](const std::string& name, const Shape& shape) {
    tensors.weight_and_bias("speaker_encoder." + name, shape);
  };
  conv("blocks.0.conv", {width, mel_bands, 5});
  for (int index = 1; index <= 3; ++index) {
    const std::string block = concat("blocks.", index);
    conv(block + ".tdnn1.conv", {width, width, 1});
    for (int group = 0; group < groups - 1; ++group) {
      conv(concat(block, ".res2net_block.blocks.", group, ".conv"), {width / groups, width / groups, 3});
    }
    conv(block + ".tdnn2.conv", {width, width, 1});
    conv(block + ".se_block.conv1", {config.bottleneck, width, 1});
    conv(block + ".se_block.conv2", {width, config.bottleneck, 1});
  }
  conv("mfa.conv", {joined, joined, 1});
  conv("asp.tdnn.conv", {config.bottleneck, 3 * joined, 1});
  conv("asp.conv", {joined, config.bottleneck, 1});
  conv("fc", {output_width, 2 * joined, 1});
}

}  // namespace

void add_transformer(RandomTensors& tensors, const std::string& stack, const TransformerConfig& config) {
  const int width = config.width;
  const int query_width = config.heads * config.head_size;
  const int key_width = config.kv_heads * config.head_size;
  // The layers together add about as much as came in, at any depth, so rounding errors do not snowball.
  const float branch_gain = std::sqrt(2.0F / static_cast<float>(config.layers));
  for (int index = 0; index < config.layers; ++index) {
    const std::string layer = concat(stack, ".layers.", index, ".");
    const auto norm = [&](const char* name) { tensors.scale(layer + name + ".weight", width).edit(scale_outliers(8)); };
    // Smaller weights meet the outliers, which otherwise would be all that a layer hears.
    const auto after_norm = [&](const char* name, int outputs) {
      tensors.weight(layer + name, {outputs, width}).edit(scale_outliers(0.25F));
    };
    norm("input_layernorm");
    after_norm("self_attn.q_proj", query_width);
    after_norm("self_attn.k_proj", key_width);
    after_norm("self_attn.v_proj", key_width);
    tensors.weight(layer + "self_attn.o_proj", {width, query_width}, branch_gain);
    norm("post_attention_layernorm");
    after_norm("mlp.gate_proj", config.mlp_width);
    after_norm("mlp.up_proj", config.mlp_width);
    tensors.weight(layer + "mlp.down_proj", {width, config.mlp_width}, branch_gain);
  }
  tensors.scale(stack + ".norm.weight", width);
}

RandomTensors model_weights(const Blueprint& plan, Ending ending) {
  RandomTensors tensors(NumberType::Bf16);
  add_talker(tensors, plan.model);
  add_predictor(tensors, plan.model);
  plant_spike(tensors);
  if (ending == Ending::Echo) plant_echo(tensors, plan.model);
  if (plan.model.type == "base") add_speaker_encoder(tensors, plan.model.speaker_encoder, plan.model.talker.width);
  return tensors;
}

}  // namespace quaver::test_model
