#pragma once

#include <filesystem>
#include <list>
#include <set>
#include <utility>

#include "core/output_file.h"

namespace quaver::cli {

// Refuses a file, opened at `path`, that would replace `input` or is a terminal.
void check_output(const OutputFile& file, const std::filesystem::path& path, const std::filesystem::path& input);

// Whether writing there feeds a FIFO or a socket.
bool is_pipe(const std::filesystem::path& path);

// Whether writing there replaces a file, and does not feed a pipe, a device or standard output.
bool is_plain_file(const std::filesystem::path& path);

// Keeps outputs from overwriting the input or each other.
class Destinations {
 public:
  explicit Destinations(std::filesystem::path input) : input_(std::move(input)) {}

  // Opens `path` as the last of `files`.
  OutputFile& open(const std::filesystem::path& path, std::list<OutputFile>& files);
  // For a plain file that will be written later.
  void check(const std::filesystem::path& path);

 private:
  std::filesystem::path input_;
  std::set<std::filesystem::path> taken_;
};

}  // namespace quaver::cli
