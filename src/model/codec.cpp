#include "model/codec.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "model/transformer.h"

namespace quaver {
namespace {

// The official code fixes these; the configuration does not give them.
constexpr int conv_taps = 7;
constexpr int pre_conv_taps = 3;
constexpr int convnext_expansion = 4;
constexpr float convnext_epsilon = 1e-6F;
constexpr int unit_dilations[] = {1, 3, 9};
constexpr const char* transformer_name = "decoder.pre_transformer";

class CodecDescription {
 public:
  // The transformer does not bear 16-bit inputs, so it and all before it keep theirs in float32.
  CodecDescription(const CodecConfig& config, const WeightReader& fine, Arithmetic convolutions, int max_rows)
      : config_(config), fine_(fine), weights_(fine.in(convolutions)), program_(fine.module(), max_rows) {}

  void describe() {
    BufferId x = dequantise();
    const Linear pre_conv =
        fine_.conv("decoder.pre_conv.conv", config_.latent_width, config_.quantizer_width, pre_conv_taps);
    x = transformer(program_.linear("decoder.pre_conv", from(x, pre_conv)));
    for (std::size_t i = 0; i < config_.latent_strides.size(); ++i) {
      x = upsample(concat("decoder.upsample.", i), x, config_.latent_strides[i]);
    }
    program_.finish(vocoder(x));

    std::vector<Program>& programs = weights_.module().programs;
    Program primer = programs.front();
    primer.operations.erase(std::ranges::find(primer.operations, transformer_name, &Operation::name),
                            primer.operations.end());
    primer.result = {};
    programs.push_back(std::move(primer));
  }

 private:
  TableId codebook(const std::string& name) {
    const std::vector<float> usage = codebook_usage(weights_, name + "._codebook", config_.codebook_size);
    const Shape shape{config_.codebook_size, config_.quantizer_width / 2};
    return add_table(weights_.module(), {weights_.tensor(name + "._codebook.embedding_sum", shape), usage});
  }

  // The projection of the sum of some codebooks' rows.
  Linear quantizer(const std::string& name, int first_code, int codes) {
    EmbedSum sum;
    for (int i = 0; i < codes; ++i) sum.terms.push_back({codebook(concat(name, ".vq.layers.", i)), first_code + i});
    const int width = config_.quantizer_width;
    return from(program_.embed_sum(name + ".vq", sum), fine_.conv(name + ".output_proj", width, width / 2, 1, false));
  }

  BufferId dequantise() {
    const std::string name = "decoder.quantizer";
    const BufferId x = program_.linear(name + ".rvq_first", quantizer(name + ".rvq_first", 0, 1));
    return program_.linear(name, onto(x, quantizer(name + ".rvq_rest", 1, config_.codebooks - 1)));
  }

  BufferId transformer(BufferId x) {
    const std::string name = transformer_name;
    const TransformerConfig& shape = config_.transformer;
    x = program_.linear(name + ".input_proj",
                        from(x, fine_.biased(name + ".input_proj", shape.width, config_.latent_width)));
    const Transformer layers(fine_, name, shape,
                             {.layer_scales = true, .kept_positions = shape.window - 1 + max_chunk_frames});
    layers.apply(program_, x);
    return program_.linear(
        name, from(x, fine_.biased(name + ".output_proj", config_.latent_width, shape.width), layers.final_norm()));
  }

  BufferId upsample(const std::string& name, BufferId x, int stride) {
    const int width = config_.latent_width;
    x = program_.linear(name + ".0", from(x, weights_.transposed_conv(name + ".0.conv", width, width, stride, 1)),
                        stride);

    const std::string block = name + ".1";
    DepthwiseConv conv{.input = x, .taps = conv_taps, .bias = weights_.vector(block + ".dwconv.conv.bias", width)};
    conv.weight.resize(std::size_t{conv_taps} * width);
    for (std::ptrdiff_t tap = 0; tap < conv_taps; ++tap) {
      weights_.tensor(block + ".dwconv.conv.weight", {width, 1, conv_taps})
          .read(tap, std::span(conv.weight).subspan(tap * width, width), conv_taps);
    }
    BufferId y = program_.depthwise_conv(block + ".dwconv", conv);

    const LayerNorm norm = weights_.layer_norm(block + ".norm", width, convnext_epsilon);
    const Linear widen = weights_.biased(block + ".pwconv1", convnext_expansion * width, width);
    y = program_.linear(block + ".act", then(from(y, widen, norm), Activation::Gelu));
    Linear narrow = weights_.biased(block + ".pwconv2", width, convnext_expansion * width);
    narrow.scale = weights_.vector(block + ".gamma", width);
    return program_.linear(block, onto(x, from(y, narrow)));
  }

  [[nodiscard]] Snake snake(const std::string& name, int width) const {
    Snake snake{weights_.vector(name + ".alpha", width), weights_.vector(name + ".beta", width)};
    for (float& alpha : snake.frequency) alpha = std::exp(alpha);
    for (float& beta : snake.gain) beta = 1 / (std::exp(beta) + 1e-9F);
    return snake;
  }

  void residual_unit(const std::string& name, BufferId x, int width, int dilation) {
    Linear wide = from(x, weights_.conv(name + ".conv1.conv", width, width, conv_taps), snake(name + ".act1", width));
    wide.dilation = dilation;
    const BufferId y = program_.linear(name + ".conv1", wide);
    program_.linear(
        name, onto(x, from(y, weights_.conv(name + ".conv2.conv", width, width, 1), snake(name + ".act2", width))));
  }

  BufferId vocoder(BufferId x) {
    int index = 0;
    const auto next_name = [&] { return concat("decoder.decoder.", index++); };
    int width = config_.decoder_width;
    const std::string first = next_name();
    x = program_.linear(first, from(x, weights_.conv(first + ".conv", width, config_.latent_width, conv_taps)));

    for (const int stride : config_.decoder_strides) {
      const std::string block = next_name() + ".block.";
      const Linear up = weights_.transposed_conv(block + "1.conv", width / 2, width, stride, 2);
      x = program_.linear(block + "1", from(x, up, snake(block + "0", width)), stride);
      width /= 2;
      int unit = 2;
      for (const int dilation : unit_dilations) residual_unit(concat(block, unit++), x, width, dilation);
    }

    const Snake activation = snake(next_name(), width);
    const std::string last = next_name();
    return program_.linear(
        last, then(from(x, weights_.conv(last + ".conv", 1, width, conv_taps), activation), Activation::Clamp));
  }

  const CodecConfig& config_;
  WeightReader fine_;
  WeightReader weights_;
  ProgramBuilder program_;
};

}  // namespace

std::vector<float> codebook_usage(const WeightReader& weights, const std::string& name, int size) {
  std::vector<float> usage = weights.vector(name + ".cluster_usage", size);
  for (float& count : usage) count = std::max(count, 1e-5F);
  return usage;
}

Module describe_codec(const CodecConfig& config, const TensorSet& file, Precision precision, int max_rows, bool int8) {
  Module module{.codes_per_frame = config.codebooks};
  const bool exact = precision == Precision::F32;
  const WeightReader fine(file, module, exact ? Arithmetic::Float32 : Arithmetic::HalfWeights);
  const Arithmetic usual = exact ? Arithmetic::Float32 : Arithmetic::Bits16;
  CodecDescription(config, fine, int8 ? Arithmetic::Int8 : usual, max_rows).describe();
  return module;
}

int vocoder_reach(const CodecConfig& config) {
  constexpr double history = conv_taps - 1;
  double steps_per_frame = 1;
  double frames = 0;
  for (const int stride : config.latent_strides) frames += history / (steps_per_frame *= stride);
  frames += history / steps_per_frame;
  for (const int stride : config.decoder_strides) {
    frames += 1 / steps_per_frame;
    steps_per_frame *= stride;
    for (const int dilation : unit_dilations) frames += history * dilation / steps_per_frame;
  }
  return static_cast<int>(std::ceil(frames + history / steps_per_frame));
}

}  // namespace quaver
