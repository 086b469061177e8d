#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <string_view>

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
  // Whether the name is one that an output has before commit().
  static bool is_draft(const std::filesystem::path& path);

 private:
  // Throws with the reason in errno.
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::optional<ScratchPath> draft_;
  int descriptor_ = -1;
  bool is_standard_output_ = false;
};

}  // namespace quaver
