#pragma once

#include <filesystem>
#include <list>

namespace quaver {

// A file or folder that must not outlive this object, even when the process is ended by a signal.
class ScratchPath {
 public:
  explicit ScratchPath(const std::filesystem::path& path);
  ScratchPath(const ScratchPath&) = delete;
  ScratchPath& operator=(const ScratchPath&) = delete;
  ~ScratchPath();

  [[nodiscard]] const std::filesystem::path& path() const { return *entry_; }

  // Leaves it in place after all.
  void keep();

  // For a process that is about to end without running destructors. Any thread may call it, but not a signal handler.
  static void remove_all();

 private:
  std::list<std::filesystem::path>::iterator entry_;
};

// A folder under the system's temporary directory, which is removed as a ScratchPath is.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// A hidden scratch file or folder, in which something is written before it gets its name. It is locked while it lives,
// so a later process can tell one that a kill has left, and removes those when it first makes a draft in their folder.
class Draft {
 public:
  enum class Kind { File, Folder };

  // Throws nothing: after a failure the descriptor is negative, and errno has the reason.
  Draft(const std::filesystem::path& folder, Kind kind);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const std::filesystem::path& path() const { return scratch_.path(); }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  static bool is_draft(const std::filesystem::path& path);
  static void remove_abandoned(const std::filesystem::path& folder);

 private:
  ScratchPath scratch_;
  int descriptor_ = -1;
};

}  // namespace quaver
