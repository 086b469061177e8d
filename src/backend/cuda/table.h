#pragma once

#include <cstddef>

#include "backend/cuda/kernels/arguments.h"

namespace quaver::cuda {

// Where the parts of a step's table lie in one piece of memory, so that one copy brings it to the GPU.
class TableLayout {
 public:
  TableLayout(int bucket, int codes_per_frame, int pages, int given_width);

  [[nodiscard]] std::size_t most_bytes() const { return lists_ + list_room_ * sizeof(int); }
  // Points a batch at a table in the GPU's memory.
  void place(const std::byte* table, Batch& batch) const;
  // Writes a table on the host, and returns its size. Throws if the step names a slot or a page that does not exist.
  std::size_t write(const Step& step, int slots, std::byte* table) const;

 private:
  int bucket_;
  int codes_per_frame_;
  int pages_;
  std::size_t spans_;
  std::size_t row_spans_;
  std::size_t text_ids_;
  std::size_t codes_;
  std::size_t lists_;
  std::size_t list_room_;
};

}  // namespace quaver::cuda
