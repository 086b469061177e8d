#pragma once

// What a book's run keeps for the next. docs/books.md describes the files.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/voice.h"

namespace quaver {

// A name for `bytes` that nothing else has: 32 hexadecimal digits.
std::string key_of(std::string_view bytes);

// Where the job of the book in this file lives by default. Empty if the user has no cache.
std::filesystem::path default_job_folder(const std::filesystem::path& book);
// Removes from the default folders whatever no run has used for 30 days.
void expire_jobs();

// Every file appears whole or not at all, so the process may be killed at any time.
class BookJob {
 public:
  // Creates the folder if need be, and refuses one that holds anything else. `seed` replaces the job's own.
  BookJob(std::filesystem::path folder, std::optional<std::uint64_t> seed);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] bool is_new() const { return is_new_; }

  struct Segment {
    std::uint32_t take = 0;     // how many seeds have been given up
    std::uint32_t samples = 0;  // 0 if it is yet to be made
  };

  // Counts as a use.
  [[nodiscard]] Segment find(const std::string& key) const;
  [[nodiscard]] std::vector<float> read(const std::string& key) const;
  // With no samples, it records the take that is to be made.
  void write(const std::string& key, std::uint32_t take, std::span<const float> samples) const;

  // The text and codes that a designed voice goes on from; null if there are none.
  [[nodiscard]] std::shared_ptr<const Reference> read_voice(const std::string& key) const;
  void write_voice(const std::string& key, const std::string& text, const std::vector<std::int32_t>& codes) const;

 private:
  std::filesystem::path folder_;
  std::uint64_t seed_ = 0;
  bool is_new_ = true;
};

}  // namespace quaver
