#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/scratch.h"

namespace quaver {

// An output that appears whole or not at all: it is written beside its target, and takes the target's place and
// permissions in commit(). Standard output ("-"), FIFOs and devices cannot be replaced, so they get each write at once.
// All failures are Io, and the constructor finds those that can be known before writing.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // Goes back to the first byte. Not for streamed outputs.
  void rewind();
  // Unless it is durable, it does not wait for the disk.
  void commit(bool durable = true);

  // Whether a byte is out of reach once it is written.
  [[nodiscard]] bool is_streamed() const { return !draft_; }
  [[nodiscard]] bool is_standard_output() const { return is_standard_output_; }
  [[nodiscard]] bool is_terminal() const;
  // The file that commit() replaces, with links followed. Empty for streamed outputs.
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

 private:
  // Throws with the reason in errno.
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::optional<Draft> draft_;
  int descriptor_ = -1;
  bool is_standard_output_ = false;
};

}  // namespace quaver
