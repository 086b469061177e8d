#include "destinations.h"

#include "core/fail.h"

namespace quaver::cli {
namespace {

namespace fs = std::filesystem;

fs::path destination(const fs::path& path) { return path == "-" ? "/dev/stdout" : path; }

}  // namespace

void check_output(const OutputFile& file, const fs::path& path, const fs::path& input) {
  std::error_code missing;
  if (fs::is_regular_file(input, missing) && fs::equivalent(destination(path), input, missing)) {
    fail(ErrorCode::InvalidArgument, path, " is the input; write the output somewhere else");
  }
  if (file.is_terminal()) {
    fail(ErrorCode::InvalidArgument, "will not write binary data to a terminal; name a file, or use a pipe");
  }
}

bool is_pipe(const fs::path& path) {
  std::error_code missing;
  const fs::file_status status = fs::status(destination(path), missing);
  return fs::is_fifo(status) || fs::is_socket(status);
}

bool is_plain_file(const fs::path& path) {
  // Opening a FIFO to ask would wait for its reader, and then end its stream.
  return !is_pipe(path) && !OutputFile(path).is_streamed();
}

void Destinations::check(const fs::path& path) {
  if (!is_plain_file(path)) fail(ErrorCode::InvalidArgument, path, " is a pipe or a device; expected a file");
  std::list<OutputFile> trial;
  open(path, trial);
}

OutputFile& Destinations::open(const fs::path& path, std::list<OutputFile>& files) {
  OutputFile& file = files.emplace_back(path);
  check_output(file, path, input_);
  // Standard output has an empty target. Other devices, such as /dev/null, may be shared.
  if ((!file.is_streamed() || file.is_standard_output()) && !taken_.insert(file.target()).second) {
    fail(ErrorCode::InvalidArgument, path, " is named for two outputs");
  }
  return file;
}

}  // namespace quaver::cli
