#include "core/disk_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <future>
#include <utility>

#include "core/fail.h"
#include "core/output_file.h"
#include "core/system.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::byte>;

constexpr const char* extension = ".entry";
// Written in whole huge pages, a file is held in such pages by the file systems that can, and maps in a millisecond.
constexpr std::size_t chunk_bytes = std::size_t{2} << 20;
constexpr std::uint64_t spare_disk_bytes = 500'000'000;
constexpr auto unused_entry_age = std::chrono::days(30);

// An entry is its bytes, the path of its first source, and this.
struct Trailer {
  std::uint64_t size = 0;
  std::uint64_t version = 0;  // of the sources and the build
  std::uint64_t checksum = 0;
};

std::uint64_t digest(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

// A checksum is the sum of these, so that chunks can be taken in any order.
std::uint64_t chunk_checksum(Bytes chunk, std::size_t offset) {
  return XXH3_64bits_withSeed(chunk.data(), chunk.size(), offset);
}

std::uint64_t checksum(Bytes bytes) {
  std::atomic<std::size_t> next = 0;
  const auto take_chunks = [&] {
    std::uint64_t sum = 0;
    for (std::size_t at = 0; (at = next.fetch_add(chunk_bytes)) < bytes.size();) {
      sum += chunk_checksum(bytes.subspan(at, std::min(chunk_bytes, bytes.size() - at)), at);
    }
    return sum;
  };
  std::vector<std::future<std::uint64_t>> others(
      std::min<std::size_t>(usable_cores() - 1, bytes.size() / (8 * chunk_bytes)));
  for (auto& other : others) other = std::async(take_chunks);
  std::uint64_t sum = take_chunks();
  for (auto& other : others) sum += other.get();
  return sum;
}

// An entry as it lies on the disk. One that is missing or cut short has an empty source.
struct Stored {
  explicit Stored(const fs::path& path) {
    try {
      file = std::make_shared<const MappedFile>(path, ErrorCode::Io);
    } catch (const Error&) {
      return;
    }
    const std::string_view text = file->text();
    if (text.size() < sizeof trailer) return;
    const std::size_t end = text.size() - sizeof trailer;
    std::memcpy(&trailer, &text[end], sizeof trailer);
    if (trailer.size < end) source = text.substr(trailer.size, end - trailer.size);
  }

  std::shared_ptr<const MappedFile> file;
  Trailer trailer;
  std::string_view source;
};

// An entry's time is the second of its last use, and this fraction, which shows that it has been checked since the
// machine started. Any write spoils it, and reading a whole entry would be an eighth of a warm start.
std::chrono::nanoseconds seal(const Trailer& trailer) {
  return std::chrono::nanoseconds(digest(concat(boot_id(), trailer.checksum)) % std::nano::den);
}

bool is_sealed(const fs::path& path, const Trailer& trailer) {
  const auto time = fs::last_write_time(path);
  return !boot_id().empty() && time - std::chrono::floor<std::chrono::seconds>(time) == seal(trailer);
}

void mark_used(const fs::path& path, const Trailer& trailer) {
  std::error_code read_only;
  fs::last_write_time(path, std::chrono::floor<std::chrono::seconds>(fs::file_time_type::clock::now()) + seal(trailer),
                      read_only);
}

std::optional<DiskCache::Entry> find(const fs::path& path, std::uint64_t version) {
  const Stored stored(path);
  if (stored.source.empty() || stored.trailer.version != version) return {};
  const Bytes bytes = stored.file->bytes().first(stored.trailer.size);
  prefer_huge_pages(bytes);
  if (!is_sealed(path, stored.trailer) && checksum(bytes) != stored.trailer.checksum) return {};
  mark_used(path, stored.trailer);
  return DiskCache::Entry{stored.file, bytes};
}

void store(const fs::path& path, const fs::path& source, std::uint64_t version,
           const std::function<void(const DiskCache::Append&)>& make) {
  OutputFile file(path);
  Trailer trailer{.version = version};
  std::string chunk;
  const auto write_chunk = [&] {
    trailer.checksum += chunk_checksum(std::as_bytes(std::span(chunk)), trailer.size);
    trailer.size += chunk.size();
    file.write(chunk);
    chunk.clear();
  };
  make([&](Bytes bytes) {
    while (!bytes.empty()) {
      const std::size_t taken = std::min(bytes.size(), chunk_bytes - chunk.size());
      chunk.append(reinterpret_cast<const char*>(bytes.data()), taken);
      bytes = bytes.subspan(taken);
      if (chunk.size() == chunk_bytes) write_chunk();
    }
  });
  if (!chunk.empty()) write_chunk();
  file.write(source.native());
  file.write({reinterpret_cast<const char*>(&trailer), sizeof trailer});
  // The checksum finds what a loss of power would leave.
  file.commit(/*durable=*/false);
  mark_used(path, trailer);
}

}  // namespace

fs::path cache_folder() {
  if (const fs::path chosen = environment_variable("QUAVER_CACHE_DIR"); !chosen.empty())
    return chosen == "off" ? "" : chosen;
  fs::path cache = environment_variable("XDG_CACHE_HOME");
  if (!cache.is_absolute()) cache = fs::path(environment_variable("HOME")) / ".cache";
  return cache.is_absolute() ? cache / "quaver" : "";
}

DiskCache::DiskCache(const fs::path& folder, std::uint64_t most_bytes, std::string build)
    : folder_(folder.empty() ? folder : folder / "packed"), most_bytes_(most_bytes), build_(std::move(build)) {}

std::string DiskCache::this_build() { return QUAVER_PACKING_DIGEST; }

// Removes what is stale, and then what was used longest ago. A process that has an entry mapped keeps it.
bool DiskCache::make_room(std::uint64_t size) const {
  if (size > most_bytes_) return false;
  // Weights may be private.
  if (fs::create_directories(folder_)) fs::permissions(folder_, fs::perms::owner_all);
  Draft::remove_abandoned(folder_);
  std::error_code gone;  // another process may be doing the same
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    files.emplace_back(file.last_write_time(gone), file.path());
  }
  std::ranges::sort(files, std::greater());

  const auto now = fs::file_time_type::clock::now();
  std::uint64_t kept = size;
  for (const auto& [used, path] : files) {
    if (path.extension() == extension) {
      const Stored stored(path);
      if (!fs::exists(stored.source, gone) || used < now - unused_entry_age ||
          (kept += stored.trailer.size) > most_bytes_) {
        fs::remove(path, gone);
      }
    }
  }
  return fs::space(folder_).available >= size + spare_disk_bytes;
}

std::optional<DiskCache::Entry> DiskCache::fetch(const Key& key, std::uint64_t size,
                                                 const std::function<void(const Append&)>& make) const {
  if (folder_.empty() || key.sources.empty()) return {};
  try {
    // The name leaves out what only ever moves on, so that a new entry takes the place of the one it outdates.
    std::string name = key.recipe;
    std::string versions = build_;
    for (const MappedFile* source : key.sources) {
      name += concat(fs::canonical(source->path()));
      versions += source->version();
    }
    const fs::path path = folder_ / concat(std::hex, digest(name), extension);
    const std::uint64_t version = digest(name + versions);
    if (auto entry = find(path, version)) return entry;

    fs::remove(path);
    if (!make_room(size)) return {};
    store(path, fs::canonical(key.sources.front()->path()), version, make);
    return find(path, version);
  } catch (const fs::filesystem_error&) {
    return {};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Io) throw;
    return {};
  }
}

}  // namespace quaver
