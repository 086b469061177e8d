#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/disk_cache.h"

namespace quaver {

class GgufFile;

struct Merge {
  std::pair<std::int32_t, std::int32_t> parts;
  std::int32_t rank = 0;  // the lowest is applied first
  std::int32_t merged = 0;
};

// A checkpoint's vocab.json and merges.txt, or a GGUF file's two lists. The tables are flat, so that they can be cached
// as they are.
class Vocabulary {
 public:
  // All failures are BadModel.
  explicit Vocabulary(const std::filesystem::path& folder);
  explicit Vocabulary(const GgufFile& file);
  // What `read` makes of these files, which it is spared if the cache has that already.
  static Vocabulary cached(const DiskCache& cache, const std::vector<const MappedFile*>& sources,
                           const std::function<Vocabulary()>& read);

  [[nodiscard]] int size() const { return static_cast<int>(spans_.size()); }
  // Empty if no token has this id.
  [[nodiscard]] std::string_view bytes(std::int32_t id) const;
  [[nodiscard]] std::int32_t byte_id(char byte) const { return byte_ids_[static_cast<unsigned char>(byte)]; }
  // Null if these two tokens do not merge.
  [[nodiscard]] const Merge* find_merge(std::int32_t left, std::int32_t right) const;

 private:
  class TokenIndex;
  struct Span {
    std::uint32_t start = 0;
    std::uint32_t length = 0;
  };

  Vocabulary() = default;
  void read_tokens(const std::filesystem::path& path);
  void read_merges(const std::filesystem::path& path, const TokenIndex& index);
  void set_token(std::size_t id, std::string_view bytes);
  void find_byte_ids(const std::filesystem::path& path, const TokenIndex& index);
  // False unless the line is two tokens that join into a third.
  bool add_merge(std::string_view line, std::int32_t rank, const TokenIndex& index);
  void restore_dropped_merges(const TokenIndex& index);
  void finish_merges(const std::filesystem::path& path);

  std::string pool_;         // every token's bytes
  std::vector<Span> spans_;  // of the pool, by id
  std::array<std::int32_t, 256> byte_ids_{};
  std::vector<Merge> merges_;  // sorted by parts
};

}  // namespace quaver
