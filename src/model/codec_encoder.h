#pragma once

#include "model/config.h"
#include "model/encoder_network.h"

namespace quaver {

// The encoding half of Mimi: samples in, codes out.
class CodecEncoder {
 public:
  // Checks the tensors' shapes, and reads little else.
  CodecEncoder(CodecConfig config, TensorSet tensors);

  [[nodiscard]] const EncoderNetwork& network() const { return network_; }
  // Gives frames x codebooks codes. The last frame may be part of one.
  std::vector<std::int32_t> encode(std::span<const float> samples, Backend& backend, const Pause& pause);

 private:
  struct Codebook {
    Tensor sums;  // an entry is its row of these over its usage
    std::vector<float> usage;
    std::vector<float> half_squares;  // of each entry's length, from its first use on
    ProgramId products;
  };
  struct Quantizer {
    ProgramId projection;
    std::vector<Codebook> codebooks;
  };

  BufferId residual_block(ProgramBuilder& program, int layer, BufferId x, int width);
  void add_convolutions();
  void add_quantizer(const std::string& kind, int codebooks);

  std::vector<float> convolve(std::span<const float> samples);
  std::vector<float> downsample(std::vector<float> x);
  std::vector<std::int32_t> take_nearest(Codebook& codebook, std::span<float> residuals);

  CodecConfig config_;
  EncoderNetwork network_;
  // Each strided convolution begins a program, because its input is padded with zeros of its own.
  std::vector<ProgramId> stages_;
  ProgramId transformer_;
  ProgramId downsample_;
  std::vector<Quantizer> quantizers_;
};

}  // namespace quaver
