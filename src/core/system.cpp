#include "core/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/event.h>
#include <sys/sysctl.h>
#else
#include <poll.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "core/fail.h"

namespace quaver {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

constexpr int most_ready_sockets = 64;

#ifdef __APPLE__

namespace {

// Zero if this machine has no such value.
template <class Value>
Value system_value(const char* name) {
  Value value{};
  std::size_t size = sizeof value;
  sysctlbyname(name, &value, &size, nullptr, 0);
  return value;
}

int open_socket_queue() { return kqueue(); }
rlim_t most_open_files() { return system_value<int>("kern.maxfilesperproc"); }
std::array<timespec, 2> times_of(const struct stat& file) { return {file.st_mtimespec, file.st_ctimespec}; }

}  // namespace

// The fast cores alone, as every step would wait for the slow ones.
int usable_cores() {
  const int fast = system_value<int>("hw.perflevel0.logicalcpu");
  return std::max(1, fast > 0 ? fast : system_value<int>("hw.logicalcpu"));
}

std::string processor_name() { return system_value<std::array<char, 256>>("machdep.cpu.brand_string").data(); }

std::string boot_id() { return system_value<std::array<char, 256>>("kern.bootsessionuuid").data(); }

bool has_arm_dot_product() { return system_value<int>("hw.optional.arm.FEAT_DotProd") != 0; }

std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void prefer_huge_pages(std::span<const std::byte> /*memory*/) {}

int open_nameless_file() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) return -1;
  const int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
  std::fclose(file);
  return descriptor;
}

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return {-1, -1};
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

int close_other_files(posix_spawn_file_actions_t& /*actions*/) { return POSIX_SPAWN_CLOEXEC_DEFAULT; }

bool SocketWatcher::watch(const Socket& socket) const {
  const auto filter = [&](std::int16_t kind, bool wanted) {
    struct kevent change{};
    EV_SET(&change, socket.descriptor, kind, wanted ? EV_ADD : EV_DELETE, 0, 0, nullptr);
    return kevent(queue_, &change, 1, nullptr, 0, nullptr) == 0 || !wanted;
  };
  return filter(EVFILT_READ, socket.reads) && filter(EVFILT_WRITE, socket.writes);
}

std::vector<SocketWatcher::Socket> SocketWatcher::wait(double seconds) const {
  const timespec limit{.tv_nsec = std::lround(1e9 * seconds)};
  std::array<struct kevent, most_ready_sockets> events{};
  const int count = kevent(queue_, nullptr, 0, events.data(), events.size(), &limit);
  std::vector<Socket> ready;
  for (const struct kevent& event : std::span(events).first(std::max(count, 0))) {
    ready.push_back({static_cast<int>(event.ident), event.filter == EVFILT_READ, event.filter == EVFILT_WRITE});
  }
  return ready;
}

#else

namespace {

// The rest of the first line that begins with `key`.
std::string value_in(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
  }
  return "";
}

// In cores. An unlimited group has "max" or -1 for its quota.
double quota_of(std::istream& quota_file, std::istream& period_file) {
  double quota = 0;
  double period = 0;
  quota_file >> quota;
  period_file >> period;
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

double cgroup_quota() {
  std::ifstream quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  double cores = quota_of(quota, period);
  for (std::filesystem::path group = value_in("/proc/self/cgroup", "0::");; group = group.parent_path()) {
    std::ifstream limit("/sys/fs/cgroup" / group.relative_path() / "cpu.max");
    cores = std::min(cores, quota_of(limit, limit));
    if (!group.has_relative_path()) return cores;
  }
}

int open_socket_queue() { return epoll_create1(EPOLL_CLOEXEC); }
rlim_t most_open_files() { return RLIM_INFINITY; }
std::array<timespec, 2> times_of(const struct stat& file) { return {file.st_mtim, file.st_ctim}; }

}  // namespace

int usable_cores() {
  cpu_set_t mask;
  const double allowed =
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : std::thread::hardware_concurrency();
  // Rounded down: a spinning worker would spend a fraction of a core and then get the whole process throttled.
  return std::max(1, static_cast<int>(std::min(allowed, cgroup_quota())));
}

std::string processor_name() {
  const std::string name = value_in("/proc/cpuinfo", "model name");
  return name.empty() ? "Arm part " + value_in("/proc/cpuinfo", "CPU part") : name;
}

std::string boot_id() { return value_in("/proc/sys/kernel/random/boot_id", ""); }

#ifdef __aarch64__
bool has_arm_dot_product() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#endif

std::size_t peak_resident_bytes() { return std::stoull("0" + value_in("/proc/self/status", "VmHWM")) * 1024; }

void prefer_huge_pages(std::span<const std::byte> memory) {
  madvise(const_cast<std::byte*>(memory.data()), memory.size(), MADV_HUGEPAGE);
}

int open_nameless_file() { return memfd_create("quaver", MFD_CLOEXEC); }

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  return pipe2(ends.data(), O_CLOEXEC) == 0 ? ends : std::array{-1, -1};
}

int close_other_files(posix_spawn_file_actions_t& actions) {
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  return 0;
}

bool SocketWatcher::watch(const Socket& socket) const {
  epoll_event event{.events = (socket.reads ? EPOLLIN : 0U) | (socket.writes ? EPOLLOUT : 0U),
                    .data = {.fd = socket.descriptor}};
  const auto control = [&](int operation) { return epoll_ctl(queue_, operation, socket.descriptor, &event) == 0; };
  if (event.events != 0) return control(EPOLL_CTL_MOD) || control(EPOLL_CTL_ADD);
  control(EPOLL_CTL_DEL);
  return true;
}

std::vector<SocketWatcher::Socket> SocketWatcher::wait(double seconds) const {
  // epoll_wait counts in milliseconds.
  const timespec limit{.tv_nsec = std::lround(1e9 * seconds)};
  pollfd any{.fd = queue_, .events = POLLIN};
  if (seconds > 0) ppoll(&any, 1, &limit, nullptr);

  std::array<epoll_event, most_ready_sockets> events{};
  const int count = epoll_wait(queue_, events.data(), events.size(), 0);
  std::vector<Socket> ready;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    ready.push_back(
        {event.data.fd, (event.events & (EPOLLIN | EPOLLHUP | EPOLLERR)) != 0, (event.events & EPOLLOUT) != 0});
  }
  return ready;
}

#endif

SocketWatcher::SocketWatcher() : queue_(open_socket_queue()) {
  if (queue_ < 0) fail(ErrorCode::Io, "cannot watch sockets: ", std::generic_category().message(errno));
}

SocketWatcher::~SocketWatcher() { close(queue_); }

void allow_many_sockets() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::min(limit.rlim_max, most_open_files());
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string file_version(int descriptor) {
  struct stat file{};
  fstat(descriptor, &file);
  std::string version = concat(file.st_ino, ' ', file.st_size);
  for (const timespec& time : times_of(file)) version += concat(' ', time.tv_sec, '.', time.tv_nsec);
  return version + ';';
}

Pages::Pages(std::size_t size) : size_(size) {
  if (size == 0) return;
  address_ = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address_ == MAP_FAILED) fail(ErrorCode::Device, "out of memory: cannot allocate ", size >> 20, " MiB");
  prefer_huge_pages({data(), size});
}

Pages::Pages(Pages&& other) noexcept { *this = std::move(other); }

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(address_, other.address_);
  std::swap(size_, other.size_);
  return *this;
}

Pages::~Pages() {
  if (address_ != nullptr) munmap(address_, size_);
}

}  // namespace quaver
