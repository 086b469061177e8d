#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/disk_cache.h"

namespace quaver {

class GgufFile;

// Qwen's byte-level BPE. It is safe to use from several threads at once.
class Tokenizer {
 public:
  // Reads vocab.json and merges.txt.
  explicit Tokenizer(const std::filesystem::path& folder, const DiskCache& cache = DiskCache());
  Tokenizer(const GgufFile& file, const DiskCache& cache);
  Tokenizer(const Tokenizer&) = delete;
  Tokenizer& operator=(const Tokenizer&) = delete;
  ~Tokenizer();

  // The strings of control tokens are ordinary text here. Throws InvalidArgument if `text` is not UTF-8.
  [[nodiscard]] std::vector<std::int32_t> encode(std::string_view text) const;
  [[nodiscard]] std::string token_bytes(std::int32_t id) const;
  // One more than the largest id in the vocabulary.
  [[nodiscard]] int size() const;

 private:
  struct Tables;
  std::unique_ptr<const Tables> tables_;
};

}  // namespace quaver
