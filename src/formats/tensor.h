#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/files.h"
#include "formats/number_type.h"

namespace quaver {

using Shape = std::vector<std::int64_t>;

std::int64_t element_count(const Shape& shape);
// Whether such a tensor is whole blocks in each row, and at most `most` bytes. The shape may be a damaged file's.
bool fits(NumberType type, const Shape& shape, std::uint64_t most);

// A row-major tensor inside a mapped file, which it keeps open.
struct Tensor {
  NumberType type = NumberType::F32;
  Shape shape;
  const std::byte* data = nullptr;  // not necessarily aligned
  std::shared_ptr<const MappedFile> file;

  // Converts every `stride`th element from `first` onward.
  void read(std::int64_t first, std::span<float> out, std::int64_t stride = 1) const;
  [[nodiscard]] std::vector<float> values() const;
  [[nodiscard]] std::span<const std::byte> bytes() const { return {data, stored_bytes(type, element_count(shape))}; }
};

}  // namespace quaver
