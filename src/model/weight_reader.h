#pragma once

#include <string>
#include <vector>

#include "formats/tensor_set.h"
#include "program/program.h"

namespace quaver {

// Enters a checkpoint's tensors in a module, checking their shapes. Names are given without ".weight" or ".bias".
class WeightReader {
 public:
  struct Projection {
    std::string name;
    int outputs = 0;
  };

  WeightReader(const TensorSet& file, Module& module, Arithmetic arithmetic)
      : file_(file), module_(module), arithmetic_(arithmetic) {}

  [[nodiscard]] Module& module() const { return module_; }
  [[nodiscard]] WeightReader in(Arithmetic arithmetic) const { return {file_, module_, arithmetic}; }

  // Several projections of one input, as one matrix.
  [[nodiscard]] MatrixId stack(const std::vector<Projection>& projections, int inputs, bool gated = false) const;
  // These three return a Linear with its matrix and its bias.
  [[nodiscard]] Linear biased(const std::string& name, int outputs, int inputs) const;
  [[nodiscard]] Linear conv(const std::string& name, int outputs, int inputs, int taps, bool biased = true) const;
  // Its kernel is taps x stride long, and its matrix gives `stride` steps side by side.
  [[nodiscard]] Linear transposed_conv(const std::string& name, int outputs, int inputs, int stride, int taps) const;

  [[nodiscard]] TableId table(const std::string& name, int rows, int width) const;
  [[nodiscard]] RmsNorm rms_norm(const std::string& name, int width, float epsilon) const;
  [[nodiscard]] LayerNorm layer_norm(const std::string& name, int width, float epsilon) const {
    return {vector(name + ".weight", width), vector(name + ".bias", width), epsilon};
  }
  // By its full name.
  [[nodiscard]] const Tensor& tensor(const std::string& name, const Shape& shape) const {
    return file_.get(name, shape);
  }
  [[nodiscard]] std::vector<float> vector(const std::string& name, int size) const {
    return tensor(name, {size}).values();
  }

 private:
  const TensorSet& file_;
  Module& module_;
  Arithmetic arithmetic_;
};

// The same operation, reading `input`.
inline Linear from(BufferId input, Linear linear, InputTransform transform = {}) {
  linear.input = input;
  linear.transform = std::move(transform);
  return linear;
}

// The same operation, added to `output`.
inline Linear onto(BufferId output, Linear linear) {
  linear.output = output;
  linear.accumulate = true;
  return linear;
}

inline Linear then(Linear linear, Activation activation) {
  linear.activation = activation;
  return linear;
}

}  // namespace quaver
