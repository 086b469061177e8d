#include "core/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "core/fail.h"
#include "core/system.h"

namespace quaver {

MappedFile::MappedFile(const std::filesystem::path& path, ErrorCode code) : path_(path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) fail(code, "cannot read ", path, ": ", error.message());
  if (size == 0) return;

  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* address = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  error.assign(errno, std::generic_category());
  if (file >= 0) {
    version_ = file_version(file);
    close(file);
  }
  if (address == MAP_FAILED) fail(code, "cannot read ", path, ": ", error.message());
  bytes_ = {static_cast<std::byte*>(address), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

std::string_view MappedFile::text() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }

void MappedFile::release() const { madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED); }

bool same_bytes(const MappedFile& first, const MappedFile& second) {
  constexpr std::size_t piece = 16 << 20;
  bool same = first.bytes().size() == second.bytes().size();
  for (std::size_t at = 0; same && at < first.bytes().size(); at += piece) {
    same = first.text().substr(at, piece) == second.text().substr(at, piece);
    first.release();
    second.release();
  }
  return same;
}

}  // namespace quaver
