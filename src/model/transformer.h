#pragma once

#include <string>
#include <vector>

#include "model/config.h"
#include "model/weight_reader.h"
#include "program/builder.h"

namespace quaver {

// The stack of layers that the talker, the code predictor and both halves of the codec all have.
class Transformer {
 public:
  struct Options {
    bool head_norms = false;
    bool layer_scales = false;
    bool classic = false;  // LayerNorm, an MLP with GELU and no gate, and no final norm
    bool bfloat16_cache = false;
    bool four_bits = false;  // for the matrices that bear it best
    int kept_positions = 0;  // 0 keeps all of them, in pages that the engine hands out
  };

  Transformer(const WeightReader& weights, const std::string& name, const TransformerConfig& config,
              const Options& options);

  // Records the layers, which update `x` in place. The final norm is left to the caller, to fuse with what follows.
  void apply(ProgramBuilder& program, BufferId x, int position_offset = 0) const;
  [[nodiscard]] const RmsNorm& final_norm() const { return final_norm_; }

 private:
  struct Layer {
    std::string name;
    Linear qkv;
    Attention attention;
    Linear output;
    Linear up;
    Linear down;
  };

  std::vector<Layer> layers_;
  RmsNorm final_norm_;
};

}  // namespace quaver
