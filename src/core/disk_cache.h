#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/files.h"

namespace quaver {

// QUAVER_CACHE_DIR, or Quaver's folder in the user's cache. Empty if there is none, or it is turned off.
std::filesystem::path cache_folder();

// Keeps bytes that take long to derive from files, and maps them in later processes. An entry is never changed, only
// replaced, and is checked from end to end after each restart of the machine and each write to it.
class DiskCache {
 public:
  struct Key {
    std::vector<const MappedFile*> sources;
    std::string recipe;  // all else that the bytes depend on, apart from Quaver's own code
  };
  struct Entry {
    std::shared_ptr<const MappedFile> file;
    std::span<const std::byte> bytes;  // page-aligned
  };
  using Append = std::function<void(std::span<const std::byte>)>;

  // With an empty folder it keeps nothing.
  explicit DiskCache(const std::filesystem::path& folder = {}, std::uint64_t most_bytes = 10'000'000'000,
                     std::string build = this_build());

  // Has `make` write the entry, of about `size` bytes, unless it is there. Gives nothing if it cannot be kept.
  [[nodiscard]] std::optional<Entry> fetch(const Key& key, std::uint64_t size,
                                           const std::function<void(const Append&)>& make) const;

 private:
  // A digest of the source code that decides what entries hold.
  static std::string this_build();
  [[nodiscard]] bool make_room(std::uint64_t size) const;

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
  std::string build_;
};

}  // namespace quaver
