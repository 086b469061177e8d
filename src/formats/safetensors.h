#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "formats/tensor_set.h"

namespace quaver {

// A mapped .safetensors file. Opening it checks the header and every byte range; all failures are BadModel.
class SafetensorsFile : public TensorSet {
 public:
  explicit SafetensorsFile(const std::filesystem::path& path);

  // As JSON.
  [[nodiscard]] const std::string& metadata() const { return metadata_; }

 private:
  std::string metadata_ = "{}";
};

struct TensorSpec {
  std::string name;
  NumberType type = NumberType::F32;
  Shape shape;
};

// Writes the tensors in the order given, a piece at a time: `fill` gets a tensor's index in `tensors` and the index of
// the piece's first element. A piece holds whole rows, a row being the last dimension.
using FillTensor = std::function<void(std::size_t tensor, std::int64_t first, std::span<float> values)>;
void write_safetensors(const std::filesystem::path& path, std::span<const TensorSpec> tensors, const FillTensor& fill);

}  // namespace quaver
