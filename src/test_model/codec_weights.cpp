#include <cmath>

#include "core/fail.h"
#include "test_model/weights.h"

namespace quaver::test_model {
namespace {

// Every sixteenth entry is all but unused, so that the floor under cluster_usage decides its value.
void add_codebook(RandomTensors& tensors, const std::string& codebook, const char* sum_name, int entries, int width) {
  constexpr int first_unused = 5;
  constexpr int spacing = 16;
  tensors.vector(codebook + ".cluster_usage", entries, 3, 0.4F).edit([](std::int64_t, std::span<float> usage) {
    for (std::size_t entry = first_unused; entry < usage.size(); entry += spacing) usage[entry] *= 1e-7F;
  });
  tensors.table(concat(codebook, ".", sum_name), {entries, width}, 3)
      .edit([](std::int64_t entry, std::span<float> sum) {
        if (entry % spacing != first_unused) return;
        for (float& value : sum) value *= 1e-5F / 3;
      });
}

void add_layer_scales(RandomTensors& tensors, const std::string& stack, const TransformerConfig& config) {
  for (int index = 0; index < config.layers; ++index) {
    tensors.vector(concat(stack, ".layers.", index, ".self_attn_layer_scale.scale"), config.width, 0.6F, 0.1F);
    tensors.vector(concat(stack, ".layers.", index, ".mlp_layer_scale.scale"), config.width, 0.6F, 0.1F);
  }
}

void add_quantizer(RandomTensors& tensors, const CodecConfig& config) {
  const int width = config.quantizer_width;
  const auto add_part = [&](const std::string& part, int codebooks) {
    tensors.weight(part + ".input_proj", {width / 2, width, 1});
    tensors.weight(part + ".output_proj", {width, width / 2, 1}, std::sqrt(0.5F / static_cast<float>(codebooks)));
    for (int index = 0; index < codebooks; ++index) {
      add_codebook(tensors, concat(part, ".vq.layers.", index, "._codebook"), "embedding_sum", config.codebook_size,
                   width / 2);
    }
  };
  add_part("decoder.quantizer.rvq_first", 1);
  add_part("decoder.quantizer.rvq_rest", config.codebooks - 1);
}

// Its weight has inputs first, and an output sample meets `taps` steps of the input.
void add_up_conv(RandomTensors& tensors, const std::string& layer, int inputs, int outputs, int stride, int taps) {
  tensors.table(layer + ".weight", {inputs, outputs, taps * stride},
                0.8F / std::sqrt(static_cast<float>(inputs * taps)));
  tensors.bias(layer, outputs);
}

// Both are logarithms. The slope stays well above zero, as steep or folding Snakes would multiply rounding errors.
void add_snake(RandomTensors& tensors, const std::string& layer, int width) {
  tensors.vector(layer + ".alpha", width, -0.1F, 0.25F);
  tensors.vector(layer + ".beta", width, 0.6F, 0.15F);
}

void add_latent_stages(RandomTensors& tensors, const CodecConfig& config) {
  const int width = config.latent_width;
  const std::string stack = "decoder.pre_transformer";
  tensors.weight_and_bias("decoder.pre_conv.conv", {width, config.quantizer_width, 3});
  tensors.weight_and_bias(stack + ".input_proj", {config.transformer.width, width});
  add_transformer(tensors, stack, config.transformer);
  add_layer_scales(tensors, stack, config.transformer);
  tensors.weight_and_bias(stack + ".output_proj", {width, config.transformer.width});
  for (std::size_t index = 0; index < config.latent_strides.size(); ++index) {
    const std::string stage = concat("decoder.upsample.", index);
    add_up_conv(tensors, stage + ".0.conv", width, width, config.latent_strides[index], 1);
    tensors.weight_and_bias(stage + ".1.dwconv.conv", {width, 1, 7});
    tensors.scale(stage + ".1.norm.weight", width);
    tensors.bias(stage + ".1.norm", width);
    tensors.weight_and_bias(stage + ".1.pwconv1", {4 * width, width});
    tensors.weight_and_bias(stage + ".1.pwconv2", {width, 4 * width});
    tensors.vector(stage + ".1.gamma", width, 0.6F, 0.1F);
  }
}

void add_waveform_stages(RandomTensors& tensors, const CodecConfig& config) {
  int index = 0;
  const auto next_stage = [&] { return concat("decoder.decoder.", index++); };
  int width = config.decoder_width;
  tensors.weight_and_bias(next_stage() + ".conv", {width, config.latent_width, 7});
  for (const int stride : config.decoder_strides) {
    const std::string block = next_stage() + ".block.";
    add_snake(tensors, block + "0", width);
    add_up_conv(tensors, block + "1.conv", width, width / 2, stride, 2);
    width /= 2;
    for (const char* unit : {"2", "3", "4"}) {
      add_snake(tensors, block + unit + ".act1", width);
      tensors.weight_and_bias(block + unit + ".conv1.conv", {width, width, 7});
      add_snake(tensors, block + unit + ".act2", width);
      tensors.weight_and_bias(block + unit + ".conv2.conv", {width, width, 1}, 0.35F);
    }
  }
  add_snake(tensors, next_stage(), width);
  tensors.weight_and_bias(next_stage() + ".conv", {1, width, 7}, 0.09F);  // the gain sets the loudness
}

void add_encoder_convolutions(RandomTensors& tensors, const CodecEncoderConfig& config) {
  const auto layer = [](int index) { return concat("encoder.encoder.layers.", index); };  // activations count too
  int width = config.filters;
  int index = 1;
  tensors.weight_and_bias(layer(0) + ".conv", {width, 1, 7}, 8);  // speech has an RMS near 1/8
  for (const int stride : config.strides) {
    tensors.weight_and_bias(layer(index) + ".block.1.conv", {width / 2, width, 3});
    tensors.weight_and_bias(layer(index) + ".block.3.conv", {width, width / 2, 1});
    tensors.weight_and_bias(layer(index + 2) + ".conv", {2 * width, width, 2 * stride});
    width *= 2;
    index += 3;
  }
  tensors.weight_and_bias(layer(index + 1) + ".conv", {config.transformer.width, width, 3});
  tensors.weight("encoder.downsample.conv", {config.transformer.width, config.transformer.width, 4});
}

void add_encoder_transformer(RandomTensors& tensors, const TransformerConfig& config) {
  const std::string stack = "encoder.encoder_transformer";
  for (int index = 0; index < config.layers; ++index) {
    const std::string layer = concat(stack, ".layers.", index, ".");
    for (const char* norm : {"input_layernorm", "post_attention_layernorm"}) {
      tensors.scale(layer + norm + ".weight", config.width);
      tensors.bias(layer + norm, config.width);
    }
    for (const char* part : {"q", "k", "v", "o"}) {
      tensors.weight(concat(layer, "self_attn.", part, "_proj"), {config.width, config.width});
    }
    tensors.weight(layer + "mlp.fc1", {config.mlp_width, config.width});
    tensors.weight(layer + "mlp.fc2", {config.width, config.mlp_width});
  }
  add_layer_scales(tensors, stack, config);
}

void add_encoder_quantizer(RandomTensors& tensors, const CodecEncoderConfig& config, int codebook_size, int stored) {
  const auto add_part = [&](const char* kind, int codebooks) {
    const std::string part = concat("encoder.quantizer.", kind, "_residual_vector_quantizer");
    tensors.weight(part + ".input_proj", {config.codebook_width, config.transformer.width, 1});
    tensors.weight(part + ".output_proj", {config.transformer.width, config.codebook_width, 1});
    for (int index = 0; index < codebooks; ++index) {
      const std::string codebook = concat(part, ".layers.", index, ".codebook");
      add_codebook(tensors, codebook, "embed_sum", codebook_size, config.codebook_width);
      tensors.vector(codebook + ".initialized", 1, 1, 0);
    }
  };
  add_part("semantic", 1);
  add_part("acoustic", stored - 1);
}

}  // namespace

RandomTensors codec_weights(const Blueprint& plan) {
  RandomTensors tensors(NumberType::F32);
  add_quantizer(tensors, plan.codec);
  add_latent_stages(tensors, plan.codec);
  add_waveform_stages(tensors, plan.codec);
  add_encoder_convolutions(tensors, plan.codec.encoder);
  add_encoder_transformer(tensors, plan.codec.encoder.transformer);
  add_encoder_quantizer(tensors, plan.codec.encoder, plan.codec.codebook_size, plan.encoder_codebooks);
  return tensors;
}

}  // namespace quaver::test_model
