#include "model/speaker_encoder.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "model/mel.h"

namespace quaver {
namespace {

constexpr int block_count = 3;
constexpr int group_count = 8;
constexpr std::size_t least_steps = 5;  // for the widest reflection

}  // namespace

struct SpeakerEncoder::Signal {
  int width = 0;
  std::vector<float> values;

  [[nodiscard]] int steps() const { return static_cast<int>(values.size() / width); }
  float* operator[](std::ptrdiff_t step) { return &values[step * width]; }
  const float* operator[](std::ptrdiff_t step) const { return &values[step * width]; }

  // Steps beyond the ends are reflected, and channels beyond the last are zero.
  [[nodiscard]] Signal part(int first_step, int step_count, int first_channel, int channels) const {
    Signal part{channels, std::vector<float>(std::size_t{1} * step_count * channels)};
    for (int step = 0; step < step_count; ++step) {
      std::copy_n((*this)[reflect(first_step + step, steps())] + first_channel,
                  std::min(channels, width - first_channel), part[step]);
    }
    return part;
  }

  void place(int first_channel, const Signal& part) {
    for (int step = 0; step < part.steps(); ++step) std::copy_n(part[step], part.width, (*this)[step] + first_channel);
  }

  // One step: each channel's mean over time, then each one's deviation. The weights need not add up to one.
  template <class Weight>
  [[nodiscard]] Signal moments(const Weight& weight, const Pause& pause) const {
    std::vector<double> total(width);
    std::vector<double> sum(width);
    std::vector<double> squares(width);
    for (int step = 0; step < steps(); ++step) {
      for (int i = 0; i < width; ++i) {
        const double share = weight(step, i);
        const double value = (*this)[step][i];
        total[i] += share;
        sum[i] += share * value;
        squares[i] += share * value * value;
      }
      pause();
    }
    Signal both{2 * width, std::vector<float>(std::size_t{2} * width)};
    for (int i = 0; i < width; ++i) {
      const double mean = sum[i] / total[i];
      both.values[i] = static_cast<float>(mean);
      both.values[width + i] = static_cast<float>(std::sqrt(std::max(squares[i] / total[i] - mean * mean, 1e-12)));
    }
    return both;
  }

  [[nodiscard]] Signal moments() const {
    return moments([](int, int) { return 1; }, [] {});
  }
};

SpeakerEncoder::SpeakerEncoder(const ModelConfig& config, TensorSet tensors) : network_(std::move(tensors)) {
  const auto [width, bottleneck] = config.speaker_encoder;
  first_ = layer("blocks.0.conv", width, mel_bands, 5);
  for (int index = 1; index <= block_count; ++index) {
    const std::string name = concat("blocks.", index);
    Block& block = blocks_.emplace_back(Block{.enter = layer(name + ".tdnn1.conv", width, width),
                                              .leave = layer(name + ".tdnn2.conv", width, width),
                                              .squeeze = layer(name + ".se_block.conv1", bottleneck, width),
                                              .excite = layer(name + ".se_block.conv2", width, bottleneck)});
    for (int group = 0; group < group_count - 1; ++group) {
      block.groups.push_back(layer(concat(name, ".res2net_block.blocks.", group, ".conv"), width / group_count,
                                   width / group_count, 3, index + 1));
    }
  }
  const int joined = block_count * width;
  join_ = layer("mfa.conv", joined, joined);
  const std::string name = "speaker_encoder.asp.tdnn.conv";
  const Tensor& attention = network_.weights().tensor(name + ".weight", {bottleneck, std::int64_t{3} * joined, 1});
  const std::vector<float> bias = network_.weights().vector(name + ".bias", bottleneck);
  attend_to_steps_ = {network_.add(network_.columns(attention, 0, joined)), bottleneck};
  attend_to_moments_ = {network_.add(network_.columns(attention, joined, 2 * joined, bias)), bottleneck};
  scores_ = layer("asp.conv", joined, bottleneck);
  last_ = layer("fc", config.talker.width, 2 * joined);
}

SpeakerEncoder::Layer SpeakerEncoder::layer(const std::string& name, int outputs, int inputs, int taps, int dilation) {
  Linear linear = network_.conv("speaker_encoder." + name, outputs, inputs, taps);
  linear.dilation = dilation;
  return {network_.add(linear), outputs, dilation * (taps - 1) / 2};
}

// A centred convolution is a causal one whose first results are dropped.
SpeakerEncoder::Signal SpeakerEncoder::conv(const Layer& layer, const Signal& x) {
  const int inputs = round_up(x.width, block_size);
  const int outputs = round_up(layer.outputs, block_size);
  if (layer.reach == 0 && inputs == x.width && outputs == layer.outputs)
    return {outputs, network_.run(layer.program, x.values)};
  const Signal padded = x.part(-layer.reach, x.steps() + 2 * layer.reach, 0, inputs);
  return Signal{outputs, network_.run(layer.program, padded.values)}.part(2 * layer.reach, x.steps(), 0, layer.outputs);
}

SpeakerEncoder::Signal SpeakerEncoder::tdnn(const Layer& layer, const Signal& x) {
  Signal y = conv(layer, x);
  for (float& value : y.values) value = std::max(value, 0.0F);
  return y;
}

void SpeakerEncoder::apply(const Block& block, Signal& x) {
  Signal y = tdnn(block.enter, x);
  const int width = x.width / group_count;
  Signal previous;
  for (int group = 1; group < group_count; ++group) {
    Signal input = y.part(0, y.steps(), group * width, width);
    for (std::size_t i = 0; i < previous.values.size(); ++i) input.values[i] += previous.values[i];
    previous = tdnn(block.groups[group - 1], input);
    y.place(group * width, previous);
  }
  y = tdnn(block.leave, y);

  Signal gate = conv(block.excite, tdnn(block.squeeze, y.moments().part(0, 1, 0, y.width)));
  for (float& value : gate.values) value = 1 / (1 + std::exp(-value));
  for (int step = 0; step < x.steps(); ++step) {
    for (int i = 0; i < x.width; ++i) x[step][i] += y[step][i] * gate.values[i];
  }
}

// Each channel's moments under a softmax over time.
SpeakerEncoder::Signal SpeakerEncoder::attend(const Signal& x, const Pause& pause) {
  const Signal overall = conv(attend_to_moments_, x.moments());
  Signal hidden = conv(attend_to_steps_, x);
  for (int step = 0; step < x.steps(); ++step) {
    for (int i = 0; i < hidden.width; ++i)
      hidden[step][i] = std::tanh(std::max(hidden[step][i] + overall.values[i], 0.0F));
  }
  const Signal scores = conv(scores_, hidden);
  Signal peaks = scores.part(0, 1, 0, x.width);
  for (int step = 1; step < x.steps(); ++step) {
    for (int i = 0; i < x.width; ++i) peaks.values[i] = std::max(peaks.values[i], scores[step][i]);
  }
  return x.moments([&](int step, int i) { return std::exp(scores[step][i] - peaks.values[i]); }, pause);
}

std::vector<float> SpeakerEncoder::encode(std::span<const float> samples, Backend& backend, const Pause& pause) {
  if (samples.size() < least_steps * mel_hop) {
    fail(ErrorCode::InvalidArgument, "the recording has ", samples.size(), " samples, but a speaker vector needs ",
         least_steps * mel_hop);
  }
  network_.start(backend, pause);
  Signal x = tdnn(first_, {mel_bands, log_mel(samples, pause)});
  Signal joined{block_count * x.width, std::vector<float>(block_count * x.values.size())};
  for (int index = 0; index < block_count; ++index) {
    apply(blocks_[index], x);
    joined.place(index * x.width, x);
  }
  joined = tdnn(join_, joined);
  const Signal vector = conv(last_, attend(joined, pause));
  if (!std::ranges::all_of(vector.values, [](float value) { return std::isfinite(value); }))
    fail(ErrorCode::BadModel, "the speaker encoder's result is not finite");
  return vector.values;
}

}  // namespace quaver
