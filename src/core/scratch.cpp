#include "core/scratch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <random>
#include <set>
#include <string_view>
#include <system_error>

#include "core/fail.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = ".quaver-";
// A draft is empty in the moment before it is locked.
constexpr auto empty_draft_age = std::chrono::minutes(1);

std::mutex scratch_mutex;
std::list<fs::path> scratch_paths;

void remove_quietly(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// Listing a folder for each of its files would be quadratic.
bool is_first_draft_in(const fs::path& folder) {
  static std::set<fs::path> folders;
  const std::scoped_lock lock(scratch_mutex);
  return folders.insert(folder).second;
}

}  // namespace

ScratchPath::ScratchPath(const fs::path& path) {
  const std::scoped_lock lock(scratch_mutex);
  entry_ = scratch_paths.insert(scratch_paths.end(), path);
}

ScratchPath::~ScratchPath() {
  const std::scoped_lock lock(scratch_mutex);
  remove_quietly(*entry_);
  scratch_paths.erase(entry_);
}

void ScratchPath::keep() {
  const std::scoped_lock lock(scratch_mutex);
  entry_->clear();
}

void ScratchPath::remove_all() {
  const std::scoped_lock lock(scratch_mutex);
  for (const fs::path& path : scratch_paths) remove_quietly(path);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "quaver-XXXXXX";
  const std::scoped_lock lock(scratch_mutex);
  if (mkdtemp(name.data()) == nullptr) {
    fail(ErrorCode::Io, "cannot create ", name, ": ", std::generic_category().message(errno));
  }
  path_ = scratch_paths.emplace_back(name);
}

TemporaryFolder::~TemporaryFolder() {
  const std::scoped_lock lock(scratch_mutex);
  remove_quietly(path_);
  scratch_paths.remove(path_);
}

Draft::Draft(const fs::path& folder, Kind kind) : scratch_(folder / concat(draft_prefix, std::random_device()())) {
  if (is_first_draft_in(folder)) remove_abandoned(folder);
  if (kind == Kind::File) {
    descriptor_ = open(path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } else if (mkdir(path().c_str(), 0777) == 0) {
    descriptor_ = open(path().c_str(), O_RDONLY | O_CLOEXEC);
  }
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

Draft::~Draft() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Draft::is_draft(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with(draft_prefix) && name.size() > draft_prefix.size() &&
         name.find_first_not_of("0123456789", draft_prefix.size()) == std::string::npos;
}

void Draft::remove_abandoned(const fs::path& folder) {
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone); entry != fs::directory_iterator(); entry.increment(gone)) {
    const fs::path& path = entry->path();
    if (!is_draft(path)) continue;
    const bool is_old = fs::last_write_time(path, gone) < fs::file_time_type::clock::now() - empty_draft_age;
    if (!is_old && fs::is_empty(path, gone)) continue;
    const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_SH | LOCK_NB) == 0) remove_quietly(path);
    close(descriptor);
  }
}

}  // namespace quaver
