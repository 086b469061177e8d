#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quaver {

struct ProcessOptions {
  std::string_view input;  // its standard input
  std::optional<std::chrono::milliseconds> time_limit;
  std::size_t max_output_bytes = 1 << 20;
};

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;  // the first few kilobytes of its standard error
};

// Runs a program from PATH to its end, without a shell. Throws Io if it cannot be started, and InvalidArgument after
// killing one that passes a limit.
ProcessResult run_process(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace quaver
