#include "core/process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "core/fail.h"
#include "core/system.h"

extern char** environ;

namespace quaver {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::size_t max_error_bytes = 4096;

void check(bool succeeded) {
  if (!succeeded) fail(ErrorCode::Io, "cannot run a program: ", std::generic_category().message(errno));
}

template <class Call>
auto uninterrupted(const Call& call) {
  for (;;) {
    if (const auto result = call(); result >= 0 || errno != EINTR) return result;
  }
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) { check(number >= 0); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }
  operator int() const { return number_; }

 private:
  int number_;
};

// Kills the process unless it has been waited for.
class Child {
 public:
  Child(std::vector<std::string>& arguments, const std::array<int, 3>& standard_files) {
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int file = 0; file < 3; ++file) posix_spawn_file_actions_adddup2(&actions, standard_files.at(file), file);
    // A server's sockets would otherwise stay open for as long as the child runs.
    const int flags = close_other_files(actions);
    // The caller may block signals to wait for them, which would keep Ctrl-C from the child.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, static_cast<short>(flags | POSIX_SPAWN_SETSIGMASK));
    const int error = posix_spawnp(&id_, pointers[0], &actions, &attributes, pointers.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT) fail(ErrorCode::Io, "this needs the program ", arguments[0], ", which is not installed");
    if (error != 0) fail(ErrorCode::Io, "cannot run ", arguments[0], ": ", std::generic_category().message(error));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ != 0 && kill(id_, SIGKILL) == 0) succeeds();
  }

  bool succeeds() {
    int status = 0;
    const pid_t id = std::exchange(id_, 0);
    return uninterrupted([&] { return waitpid(id, &status, 0); }) == id && WIFEXITED(status) &&
           WEXITSTATUS(status) == 0;
  }

 private:
  pid_t id_ = 0;
};

struct Pipe {
  Pipe() {
    const std::array<int, 2> ends = open_pipe();
    reader.emplace(ends[0]);
    writer.emplace(ends[1]);
  }
  std::optional<Descriptor> reader;
  std::optional<Descriptor> writer;
};

// Appends what is ready. At the pipe's end, takes it out of the poll.
void take(pollfd& pipe, std::string& out) {
  if (pipe.revents == 0) return;
  std::array<char, 1 << 16> block;
  const ssize_t count = uninterrupted([&] { return read(pipe.fd, block.data(), block.size()); });
  check(count >= 0);
  out.append(block.data(), count);
  if (count == 0) pipe.fd = -1;
}

}  // namespace

ProcessResult run_process(std::vector<std::string> arguments, const ProcessOptions& options) {
  // A file takes all the input at once, and raises no SIGPIPE if the child leaves some unread.
  const Descriptor input(open_nameless_file());
  check(pwrite(input, options.input.data(), options.input.size(), 0) == std::ssize(options.input));
  Pipe output;
  Pipe errors;
  const Clock::time_point start = Clock::now();
  Child child(arguments, {input, *output.writer, *errors.writer});
  output.writer.reset();
  errors.writer.reset();

  ProcessResult result;
  std::array<pollfd, 2> pipes = {{{*output.reader, POLLIN, 0}, {*errors.reader, POLLIN, 0}}};
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    int wait_ms = -1;
    if (options.time_limit) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(start + *options.time_limit - Clock::now());
      wait_ms = static_cast<int>(left.count());
      if (wait_ms <= 0) fail(ErrorCode::InvalidArgument, arguments[0], " took too long, and was stopped");
    }
    check(uninterrupted([&] { return poll(pipes.data(), pipes.size(), wait_ms); }) >= 0);
    take(pipes[0], result.output);
    take(pipes[1], result.errors);
    result.errors.resize(std::min(result.errors.size(), max_error_bytes));
    if (result.output.size() > options.max_output_bytes) {
      fail(ErrorCode::InvalidArgument, arguments[0], " made too much output, and was stopped");
    }
  }
  result.succeeded = child.succeeds();
  return result;
}

struct Dialogue::Parts {
  Pipe input;
  Pipe output;
  std::optional<Child> child;
};

Dialogue::Dialogue(std::vector<std::string> arguments) : parts_(std::make_unique<Parts>()) {
  auto& [input, output, child] = *parts_;
  child.emplace(arguments, std::array<int, 3>{*input.reader, *output.writer, STDERR_FILENO});
  input.reader.reset();
  output.writer.reset();
}

Dialogue::~Dialogue() = default;

void Dialogue::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = uninterrupted([&] { return ::write(*parts_->input.writer, text.data(), text.size()); });
    if (count < 0) return;
    text.remove_prefix(count);
  }
}

std::optional<std::string> Dialogue::read_line() {
  std::string line;
  for (char byte = 0; uninterrupted([&] { return read(*parts_->output.reader, &byte, 1); }) == 1; line += byte) {
    if (byte == '\n') return line;
  }
  return std::nullopt;
}

bool Dialogue::succeeds() { return parts_->child->succeeds(); }

}  // namespace quaver
