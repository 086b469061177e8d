#pragma once

// The calls that differ between Linux and macOS.

#include <spawn.h>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace quaver {

// The smaller of the affinity mask and the control group's quota.
int usable_cores();

std::string processor_name();

// Empty if it is not set.
std::string environment_variable(const char* name);

// Differs after every restart of the machine. Empty if it is not known.
std::string boot_id();

// Whether an Arm processor has the 8-bit dot product.
bool has_arm_dot_product();

std::size_t peak_resident_bytes();

// An open file's number, size, and times of writing and of any change.
std::string file_version(int descriptor);

void prefer_huge_pages(std::span<const std::byte> memory);

// These two give -1 on failure, and descriptors that other programs do not inherit.
int open_nameless_file();
std::array<int, 2> open_pipe();

// Has a child keep only its standard files. Returns what that adds to its flags.
int close_other_files(posix_spawn_file_actions_t& actions);

// Takes the limit on open files as high as it goes. The usual one is there for select(), which is not used.
void allow_many_sockets();

// Waits on thousands of sockets, to a fraction of a millisecond.
class SocketWatcher {
 public:
  struct Socket {
    int descriptor = -1;
    bool reads = false;
    bool writes = false;
  };

  SocketWatcher();
  SocketWatcher(const SocketWatcher&) = delete;
  SocketWatcher& operator=(const SocketWatcher&) = delete;
  ~SocketWatcher();

  // A socket that neither reads nor writes is forgotten.
  [[nodiscard]] bool watch(const Socket& socket) const;
  // For less than a second. It gives a few of those that are ready, so that a flood does not hold up the caller.
  [[nodiscard]] std::vector<Socket> wait(double seconds) const;

 private:
  int queue_;
};

// Page-aligned zeroed memory that becomes resident as it is touched, on huge pages where it is large enough.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t size);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  template <class Element = std::byte>
  [[nodiscard]] Element* data() const {
    return static_cast<Element*>(address_);
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  // Loses the contents if it has to grow.
  void reserve(std::size_t size) {
    if (size > size_) *this = Pages(size);
  }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace quaver
