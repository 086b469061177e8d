#include "book/job.h"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "audio/pcm.h"
#include "core/disk_cache.h"
#include "core/fail.h"
#include "core/output_file.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr const char* manifest_name = "job.json";
constexpr std::size_t key_bytes = 16;
constexpr auto lifetime = std::chrono::days(30);

fs::path jobs_folder() {
  const fs::path cache = cache_folder();
  return cache.empty() ? cache : cache / "jobs";
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void mark_used(const fs::path& path) {
  std::error_code missing;
  fs::last_write_time(path, fs::file_time_type::clock::now(), missing);
}

Json read_json(const fs::path& path) { return Json::parse(std::ifstream(path), nullptr, /*allow_exceptions=*/false); }

std::uint64_t read_seed(const fs::path& path) {
  Json manifest = read_json(path);
  if (!manifest.is_object() || manifest["quaver_job"] != format_version || !manifest["seed"].is_number_unsigned()) {
    fail(ErrorCode::InvalidArgument, path, " is not a job of format ", format_version,
         "; name another folder with --job");
  }
  return manifest["seed"];
}

}  // namespace

std::string key_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string key;
  for (const unsigned char byte : std::span(digest).first(key_bytes)) key += fmt::format("{:02x}", byte);
  return key;
}

fs::path default_job_folder(const fs::path& book) {
  const fs::path jobs = jobs_folder();
  return jobs.empty() ? jobs : jobs / key_of(fs::canonical(book).native());
}

void expire_jobs() {
  std::error_code ignored;
  const auto oldest = fs::file_time_type::clock::now() - lifetime;
  for (const fs::directory_entry& job : fs::directory_iterator(jobs_folder(), ignored)) {
    if (job.is_symlink(ignored)) continue;
    for (const fs::directory_entry& file : fs::directory_iterator(job, ignored)) {
      if (file.last_write_time(ignored) < oldest && file.path().filename() != manifest_name) fs::remove(file, ignored);
    }
    // The seed goes last, with the folder: segments are of no use without it.
    const bool has_segments = std::ranges::any_of(
        fs::directory_iterator(job, ignored), [](const auto& file) { return file.path().filename() != manifest_name; });
    const auto used = fs::last_write_time(job.path() / manifest_name, ignored);
    if (!has_segments && !ignored && used < oldest) fs::remove_all(job, ignored);
  }
}

BookJob::BookJob(fs::path folder, std::optional<std::uint64_t> seed) : folder_(std::move(folder)) {
  const fs::path manifest = folder_ / manifest_name;
  std::error_code error;
  // It holds the book's sound, which is as private as the book.
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  if (!fs::is_directory(folder_))
    fail(ErrorCode::Io, "cannot create the job's folder ", folder_, ": ", error.message());
  is_new_ = !fs::exists(manifest);
  const auto is_foreign = [](const auto& file) { return !Draft::is_draft(file.path()); };
  if (is_new_ && std::ranges::any_of(fs::directory_iterator(folder_), is_foreign)) {
    fail(ErrorCode::InvalidArgument, folder_, " holds other files; a job needs a folder of its own");
  }
  const std::uint64_t own_seed = is_new_ ? std::random_device()() : read_seed(manifest);
  seed_ = seed.value_or(own_seed);
  write_file(manifest, Json{{"quaver_job", format_version}, {"seed", seed_}}.dump() + '\n');
}

BookJob::Segment BookJob::find(const std::string& key) const {
  const fs::path path = folder_ / (key + ".segment");
  Segment segment;
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&segment), sizeof segment)) return {};
  mark_used(path);
  if (fs::file_size(path) != sizeof segment + sizeof(std::int16_t) * segment.samples) segment.samples = 0;
  return segment;
}

std::vector<float> BookJob::read(const std::string& key) const {
  std::vector<std::int16_t> levels(find(key).samples);
  std::ifstream file(folder_ / (key + ".segment"), std::ios::binary);
  file.seekg(sizeof(Segment));
  file.read(reinterpret_cast<char*>(levels.data()), static_cast<std::streamsize>(std::span(levels).size_bytes()));
  if (!file || levels.empty()) fail(ErrorCode::Io, "a segment has gone from ", folder_, "; run the command again");
  std::vector<float> samples(levels.size());
  std::ranges::transform(levels, samples.begin(), [](std::int16_t level) { return static_cast<float>(level) / 32767; });
  return samples;
}

void BookJob::write(const std::string& key, std::uint32_t take, std::span<const float> samples) const {
  write_file(folder_ / (key + ".segment"),
             little_endian(take, 4) + little_endian(samples.size(), 4) + pcm_bytes(samples, SampleType::Int16));
}

std::shared_ptr<const Reference> BookJob::read_voice(const std::string& key) const {
  const fs::path path = folder_ / (key + ".voice");
  if (!fs::exists(path)) return nullptr;
  mark_used(path);
  try {
    const Json voice = read_json(path);
    return std::make_shared<Reference>(
        Reference{.text = voice.at("text"), .encodings = {{.codes = voice.at("codes")}}});
  } catch (const Json::exception&) {
    fail(ErrorCode::Io, path, " is damaged; remove it to design the voice again");
  }
}

void BookJob::write_voice(const std::string& key, const std::string& text,
                          const std::vector<std::int32_t>& codes) const {
  write_file(folder_ / (key + ".voice"), Json{{"text", text}, {"codes", codes}}.dump() + '\n');
}

}  // namespace quaver
