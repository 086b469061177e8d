#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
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

// A program that runs beside this one, and shares its standard error. One thread may write while another reads.
class Dialogue {
 public:
  // Throws Io if it cannot be started.
  explicit Dialogue(std::vector<std::string> arguments);
  ~Dialogue();  // kills it

  // What a program that has ended cannot take is dropped, provided that SIGPIPE is ignored.
  void write(std::string_view text);
  // Nothing at the end of its output.
  std::optional<std::string> read_line();
  // Waits for it to end.
  bool succeeds();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace quaver
