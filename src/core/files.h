#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "quaver/error.h"

namespace quaver {

// A whole file, mapped read-only.
class MappedFile {
 public:
  // Throws an Error with `code` if the file cannot be read.
  MappedFile(const std::filesystem::path& path, ErrorCode code);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // As it was when it was mapped. It differs after any change, even one that puts the size and the time back.
  [[nodiscard]] const std::string& version() const { return version_; }
  // Takes the file's pages out of this process's resident memory. They come back if they are read again.
  void release() const;

 private:
  std::filesystem::path path_;
  std::string version_;
  std::span<std::byte> bytes_;
};

// Neither file stays in this process's resident memory.
bool same_bytes(const MappedFile& first, const MappedFile& second);

}  // namespace quaver
