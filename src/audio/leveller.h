#pragma once

#include <span>
#include <vector>

#include "audio/onset.h"
#include "audio/stage.h"

namespace quaver {

// The mean power of the 10 ms hops that hold speech.
struct Loudness {
  double power = 0;  // summed
  int hops = 0;

  void add(double decibels);
  [[nodiscard]] double decibels() const;
};

// Draws one utterance toward the loudness of its voice's earlier ones, and adds it to them. It holds nothing back.
class Leveller final : public ShaperStage {
 public:
  Leveller(int sample_rate, Loudness& voice);

  void write(std::span<const float> samples, std::vector<float>& out) override;
  void flush(std::vector<float>& /*out*/) override {}

 private:
  [[nodiscard]] double wanted_decibels() const;
  void end_hop();

  int hop_samples_;
  Loudness* voice_;
  Loudness earlier_;
  Loudness own_;
  Level hop_;
  double loudest_ = -200;
  double gain_decibels_ = 0;
  float last_gain_ = 1;  // a hop glides from this
  float gain_ = 1;       // to this
};

}  // namespace quaver
