#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "core/fail.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

bool is_open_as_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev && output.st_ino == file.st_ino;
}

// weakly_canonical alone stops at a link whose target does not exist yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (path.empty()) fail(ErrorCode::Io, "cannot write a file with an empty name");
  struct stat file{};
  const bool exists = path != "-" && stat(path.c_str(), &file) == 0;
  check(path == "-" || exists || errno == ENOENT);

  // /dev/stdout may lead to a regular file, which the shell has opened and which is not ours to replace.
  is_standard_output_ = path == "-" || (exists && is_open_as_standard_output(file));
  if (is_standard_output_) {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(file.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
  } else {
    // A rename would go through a read-only file.
    check(!exists || access(path.c_str(), W_OK) == 0);
    target_ = follow_links(path);
    check(draft_.emplace(target_.parent_path(), Draft::Kind::File).descriptor() >= 0);
    // The draft's own descriptor holds its lock until it has been renamed.
    descriptor_ = fcntl(draft_->descriptor(), F_DUPFD_CLOEXEC, 0);
    // File systems without permissions, such as FAT, refuse this and lose nothing by it.
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, file.st_mode & 0777);
  }
  check(descriptor_ >= 0);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::rewind() { check(lseek(descriptor_, 0, SEEK_SET) == 0); }

void OutputFile::commit(bool durable) {
  // Some file systems report a full disk only now.
  check(is_streamed() || !durable || fsync(descriptor_) == 0);
  check(close(std::exchange(descriptor_, -1)) == 0);
  if (draft_) check(std::rename(draft_->path().c_str(), target_.c_str()) == 0);
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void OutputFile::check(bool succeeded) const {
  if (succeeded) return;
  const std::string reason = std::generic_category().message(errno);
  fail(ErrorCode::Io, "cannot write ", path_ == "-" ? "to standard output" : concat(path_), ": ", reason);
}

}  // namespace quaver
