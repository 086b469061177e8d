#include "model/codec_encoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.h"
#include "model/codec.h"
#include "model/transformer.h"

namespace quaver {
namespace {

constexpr int first_taps = 7;
constexpr int inner_taps = 3;
constexpr int last_stride = 2;
// The early stages have 64 channels for every sample, so they take a recording a few frames at a time.
constexpr std::ptrdiff_t piece_frames = 4;

// Activations are numbered too.
std::string layer_name(int layer) { return concat("encoder.encoder.layers.", layer); }

}  // namespace

CodecEncoder::CodecEncoder(CodecConfig config, TensorSet tensors)
    : config_(std::move(config)), network_(std::move(tensors)) {
  add_convolutions();
  const TransformerConfig& shape = config_.encoder.transformer;
  const Transformer layers(network_.weights(), "encoder.encoder_transformer", shape,
                           {.layer_scales = true, .classic = true});
  transformer_ = network_.add(1, shape.width, [&](ProgramBuilder& program, BufferId x) {
    layers.apply(program, x);
    return x;
  });
  downsample_ = network_.add(network_.conv("encoder.downsample.conv", shape.width, shape.width, 2 * last_stride, false),
                             last_stride);
  add_quantizer("semantic", 1);
  add_quantizer("acoustic", config_.codebooks - 1);
}

BufferId CodecEncoder::residual_block(ProgramBuilder& program, int layer, BufferId x, int width) {
  const std::string name = layer_name(layer);
  const Linear narrow = network_.conv(name + ".block.1.conv", width / 2, width, inner_taps);
  const BufferId y = program.linear(name + ".block.1", from(x, narrow, Elu()));
  return program.linear(name, onto(x, from(y, network_.conv(name + ".block.3.conv", width, width / 2, 1), Elu())));
}

void CodecEncoder::add_convolutions() {
  const WeightReader& weights = network_.weights();
  int width = config_.encoder.filters;
  // With one input channel, the taps take the place of channels.
  stages_.push_back(network_.add(1, first_taps, [&](ProgramBuilder& program, BufferId x) {
    const std::string name = layer_name(0);
    const Linear first = network_.columns(weights.tensor(name + ".conv.weight", {width, 1, first_taps}), 0, first_taps,
                                          weights.vector(name + ".conv.bias", width));
    return residual_block(program, 1, program.linear(name, from(x, first)), width);
  }));

  int layer = 3;
  for (const int stride : config_.encoder.strides) {
    stages_.push_back(network_.add(stride, width, [&](ProgramBuilder& program, BufferId x) {
      const Linear down = network_.conv(layer_name(layer) + ".conv", 2 * width, width, 2 * stride);
      x = program.strided_conv(layer_name(layer), from(x, down, Elu()), stride);
      width *= 2;
      if (stages_.size() < config_.encoder.strides.size()) return residual_block(program, layer + 1, x, width);
      const std::string name = layer_name(layer + 2);
      const Linear last = network_.conv(name + ".conv", config_.encoder.transformer.width, width, inner_taps);
      return program.linear(name, from(x, last, Elu()));
    }));
    layer += 3;
  }
}

void CodecEncoder::add_quantizer(const std::string& kind, int codebooks) {
  const std::string name = "encoder.quantizer." + kind + "_residual_vector_quantizer";
  const int width = config_.encoder.codebook_width;
  const Linear projection = network_.conv(name + ".input_proj", width, config_.encoder.transformer.width, 1, false);
  Quantizer& quantizer = quantizers_.emplace_back(Quantizer{network_.add(projection)});
  for (int index = 0; index < codebooks; ++index) {
    const std::string codebook = concat(name, ".layers.", index, ".codebook");
    const Tensor& sums = network_.weights().tensor(codebook + ".embed_sum", {config_.codebook_size, width});
    quantizer.codebooks.push_back({.sums = sums,
                                   .usage = codebook_usage(network_.weights(), codebook, config_.codebook_size),
                                   .products = network_.add(network_.columns(sums, 0, width))});
  }
}

std::vector<float> CodecEncoder::convolve(std::span<const float> samples) {
  const std::ptrdiff_t piece = piece_frames * config_.samples_per_frame;
  std::vector<float> joined;
  for (std::ptrdiff_t first = 0; first < std::ssize(samples); first += piece) {
    const std::ptrdiff_t count = std::min(piece, std::ssize(samples) - first);
    std::vector<float> x(count * block_size);
    for (std::ptrdiff_t step = 0; step < count; ++step) {
      const auto known = std::min<std::ptrdiff_t>(first_taps, first + step + 1);
      std::copy_n(&samples[first + step + 1 - known], known, &x[step * block_size + first_taps - known]);
    }
    for (const ProgramId stage : std::span(stages_).first(stages_.size() - 1)) x = network_.run(stage, x);
    joined.insert(joined.end(), x.begin(), x.end());
  }
  return network_.run(stages_.back(), joined);
}

// Here the padding at both ends repeats the edge.
std::vector<float> CodecEncoder::downsample(std::vector<float> x) {
  const int width = config_.encoder.transformer.width;
  const std::vector<float> first(x.begin(), x.begin() + width);
  const std::vector<float> last(x.end() - width, x.end());
  if (x.size() / width % last_stride != 0) x.insert(x.end(), last.begin(), last.end());
  for (int step = 0; step < last_stride; ++step) x.insert(x.begin(), first.begin(), first.end());
  x = network_.run(downsample_, x);
  x.erase(x.begin(), x.begin() + width);
  return x;
}

// The nearest entry e is the one with the greatest e.x - e.e / 2. It is taken away from each residual x.
std::vector<std::int32_t> CodecEncoder::take_nearest(Codebook& codebook, std::span<float> residuals) {
  const int size = config_.codebook_size;
  std::vector<float> entry(config_.encoder.codebook_width);
  const auto read_entry = [&](int code) {
    codebook.sums.read(code * std::ssize(entry), entry);
    for (float& value : entry) value /= codebook.usage[code];
  };
  for (auto code = static_cast<int>(codebook.half_squares.size()); code < size; ++code) {
    read_entry(code);
    codebook.half_squares.push_back(std::transform_reduce(entry.begin(), entry.end(), entry.begin(), 0.0F) / 2);
  }

  std::vector<float> products = network_.run(codebook.products, residuals);
  const std::size_t width = round_up<std::size_t>(entry.size(), block_size);
  std::vector<std::int32_t> codes;
  for (std::size_t frame = 0; frame < residuals.size() / width; ++frame) {
    const std::span scores = std::span(products).subspan(frame * round_up(size, block_size), size);
    for (int code = 0; code < size; ++code)
      scores[code] = scores[code] / codebook.usage[code] - codebook.half_squares[code];
    const auto best = std::ranges::max_element(scores);
    if (!std::isfinite(*best)) fail(ErrorCode::BadModel, "the codec encoder's result is not finite");
    read_entry(codes.emplace_back(best - scores.begin()));
    for (std::size_t i = 0; i < entry.size(); ++i) residuals[frame * width + i] -= entry[i];
  }
  return codes;
}

std::vector<std::int32_t> CodecEncoder::encode(std::span<const float> samples, Backend& backend, const Pause& pause) {
  if (samples.empty()) return {};
  network_.start(backend, pause);
  const std::vector<float> latents = downsample(network_.run(transformer_, convolve(samples)));
  std::vector<std::int32_t> codes(latents.size() / config_.encoder.transformer.width * config_.codebooks);
  int column = 0;
  for (Quantizer& quantizer : quantizers_) {
    std::vector<float> residuals = network_.run(quantizer.projection, latents);
    for (Codebook& codebook : quantizer.codebooks) {
      const std::vector<std::int32_t> nearest = take_nearest(codebook, residuals);
      for (std::size_t frame = 0; frame < nearest.size(); ++frame)
        codes[frame * config_.codebooks + column] = nearest[frame];
      ++column;
    }
  }
  return codes;
}

}  // namespace quaver
