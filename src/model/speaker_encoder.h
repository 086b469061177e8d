#pragma once

#include "model/config.h"
#include "model/encoder_network.h"

namespace quaver {

// ECAPA-TDNN: samples in, one vector as wide as the talker out.
class SpeakerEncoder {
 public:
  // Checks the tensors' shapes, and reads little else.
  SpeakerEncoder(const ModelConfig& config, TensorSet tensors);

  [[nodiscard]] const EncoderNetwork& network() const { return network_; }
  std::vector<float> encode(std::span<const float> samples, Backend& backend, const Pause& pause);

 private:
  struct Signal;
  struct Layer {
    ProgramId program;
    int outputs = 0;
    int reach = 0;  // steps to either side
  };
  struct Block {
    Layer enter;
    std::vector<Layer> groups;
    Layer leave;
    Layer squeeze;
    Layer excite;
  };

  Layer layer(const std::string& name, int outputs, int inputs, int taps = 1, int dilation = 1);

  Signal conv(const Layer& layer, const Signal& x);
  Signal tdnn(const Layer& layer, const Signal& x);
  void apply(const Block& block, Signal& x);
  Signal attend(const Signal& x, const Pause& pause);

  EncoderNetwork network_;
  Layer first_;
  std::vector<Block> blocks_;
  Layer join_;
  // One matrix in the checkpoint. Two thirds of its inputs are the same at every step, and are multiplied once.
  Layer attend_to_steps_;
  Layer attend_to_moments_;
  Layer scores_;
  Layer last_;
};

}  // namespace quaver
