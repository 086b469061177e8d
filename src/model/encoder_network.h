#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "model/weight_reader.h"
#include "program/backend.h"
#include "program/builder.h"

namespace quaver {

// Called often, wherever the work can be interrupted.
using Pause = std::function<void()>;

// What both encoders are made of: short float32 programs, each from rows of floats to rows of floats, with plain code
// between them. Channels are padded with zeros to a multiple of block_size.
class EncoderNetwork {
 public:
  explicit EncoderNetwork(TensorSet tensors);
  EncoderNetwork(const EncoderNetwork&) = delete;
  EncoderNetwork& operator=(const EncoderNetwork&) = delete;
  ~EncoderNetwork() = default;

  [[nodiscard]] const WeightReader& weights() const { return weights_; }
  [[nodiscard]] Linear conv(const std::string& name, int outputs, int inputs, int taps, bool biased = true);
  // Takes the values from `first` on of each of a tensor's rows as one output's weights.
  [[nodiscard]] Linear columns(const Tensor& tensor, int first, int inputs, std::vector<float> bias = {});
  ProgramId add(int steps, int width, const std::function<BufferId(ProgramBuilder&, BufferId input)>& record);
  ProgramId add(const Linear& linear, int stride = 1);

  // Mixes the size and a row of every matrix into `hash`.
  [[nodiscard]] std::uint64_t fingerprint(std::uint64_t hash) const;

  // Begins a recording. The first time, that loads the weights, and the back end must be the same from then on.
  void start(Backend& backend, const Pause& pause);
  // Carries on from the program's last run, after filling the last row of `input` with zeros.
  std::vector<float> run(ProgramId program, std::span<const float> input);

 private:
  Linear padded(Linear linear);

  TensorSet tensors_;
  Module module_;
  WeightReader weights_;
  std::deque<std::vector<float>> padded_weights_;

  Backend* backend_ = nullptr;
  Pause pause_;
  Step step_;
  std::vector<int> positions_;  // by program, which is also its slot
};

}  // namespace quaver
