#include "convert/convert.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <future>
#include <limits>
#include <list>
#include <memory>

#include "convert/plan.h"
#include "core/fail.h"
#include "core/numbers.h"
#include "core/scratch.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;
using convert::PlannedFile;
using convert::PlannedTensor;

// A piece stays in the processor's cache from reading to writing.
constexpr std::int64_t piece_values = 1 << 16;
// Mapped pages count as the process's memory until they are released.
constexpr std::int64_t release_bytes = 16 << 20;

// The largest magnitude that stays finite, itself or as its block's scale.
float largest(NumberType type) {
  constexpr float half = 65504;
  if (type == NumberType::F16) return half;
  if (type == NumberType::Q8) return half * 127;
  if (type == NumberType::Q4) return half * 8;
  return type == NumberType::Bf16 ? from_bfloat16(0x7F7F) : std::numeric_limits<float>::max();
}

void check_values(const PlannedTensor& tensor, std::span<const float> values) {
  const float most = largest(tensor.type);
  const auto is_wild = [most](float value) { return !(std::fabs(value) <= most); };
  if (std::ranges::count_if(values, is_wild) == 0) return;
  fail(ErrorCode::BadModel, "tensor ", tensor.official, " cannot be ", format_of(tensor.type).name, ": it holds ",
       *std::ranges::find_if(values, is_wild));
}

void check(const std::error_code& error, const fs::path& path) {
  if (error) fail(ErrorCode::Io, "cannot write ", path, ": ", error.message());
}

class FileWriter {
 public:
  FileWriter(const fs::path& path, const PlannedFile& plan, const ConvertOptions& options)
      : plan_(plan), options_(options), file_(std::fopen(path.c_str(), "wb")) {
    require(file_ != nullptr);
  }

  void write() {
    put(plan_.header.bytes());
    for (const PlannedTensor& tensor : plan_.tensors) total_values_ += element_count(tensor.source.shape);
    for (const PlannedTensor& tensor : plan_.tensors) write(tensor);
    require(std::fflush(file_.get()) == 0);
    if (saving_.valid()) saving_.get();
    save();
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::ignore = std::fclose(file); }
  };

  void require(bool succeeded) const {
    if (!succeeded) check({errno, std::generic_category()}, options_.out / plan_.name);
  }
  void put(std::string_view bytes) const {
    require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
  }
  void save() const { require(fsync(fileno(file_.get())) == 0); }

  void write(const PlannedTensor& tensor) {
    const std::int64_t count = element_count(tensor.source.shape);
    const std::int64_t width = tensor.source.shape.back();
    for (std::int64_t first = 0; first < count; first += piece_values) {
      values_.resize(std::min(count - first, piece_values));
      tensor.source.read(first, values_);
      for (std::int64_t i = 0; !tensor.divisors.empty() && i < std::ssize(values_); ++i) {
        values_[i] /= tensor.divisors[(first + i) / width];
      }
      check_values(tensor, values_);
      encoded_.resize(stored_bytes(tensor.type, std::ssize(values_)));
      format_of(tensor.type).encode(values_, reinterpret_cast<std::byte*>(encoded_.data()));
      put(encoded_);
      advance(tensor.source);
    }
    const std::uint64_t bytes = stored_bytes(tensor.type, count);
    put(std::string(round_up(bytes, GgufHeader::alignment) - bytes, '\0'));
  }

  void advance(const Tensor& source) {
    done_values_ += std::ssize(values_);
    if (stored_bytes(source.type, done_values_ - released_values_) < release_bytes) return;
    released_values_ = done_values_;
    source.file->release();
    // The disk works while the next pieces are rounded, and has little left to do at the end.
    if (saving_.valid() && saving_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) saving_.get();
    if (!saving_.valid()) saving_ = std::async(std::launch::async, [this] { save(); });
    if (options_.on_progress)
      options_.on_progress(plan_.name, static_cast<double>(done_values_) / static_cast<double>(total_values_));
  }

  const PlannedFile& plan_;
  const ConvertOptions& options_;
  std::unique_ptr<std::FILE, Close> file_;
  std::future<void> saving_;
  std::vector<float> values_;
  std::string encoded_;
  std::int64_t total_values_ = 0;
  std::int64_t done_values_ = 0;
  std::int64_t released_values_ = 0;
};

[[noreturn]] void refuse_to_replace(const fs::path& path) {
  fail(ErrorCode::Io, path, " exists already, and is left as it is; remove it, or write to another folder");
}

// `out` if it exists, or else the nearest folder above it that does, which is on the same file system.
fs::path nearest_folder(fs::path out) {
  for (std::error_code ignored; !exists(out, ignored) && out.has_relative_path();) out = out.parent_path();
  return out;
}

// Unlike a rename, a link replaces nothing. Some file systems, such as FAT, have no links.
void promote(const fs::path& drafts, const fs::path& out, const std::vector<Conversion::File>& files) {
  std::error_code error;
  create_directories(out, error);
  check(error, out);
  std::list<ScratchPath> promoted;
  for (const auto& [path, was_there] : files) {
    if (was_there) continue;
    create_hard_link(drafts / path.filename(), path, error);
    if (error == std::errc::file_exists) refuse_to_replace(path);
    if (error) rename(drafts / path.filename(), path, error);
    check(error, path);
    promoted.emplace_back(path);
  }
  for (ScratchPath& path : promoted) path.keep();
}

}  // namespace

Conversion convert_model(const ConvertOptions& options) {
  if (options.out.empty()) fail(ErrorCode::InvalidArgument, "the folder to write to has an empty name");
  const convert::Plan plan = convert::make_plan(options);
  Conversion result{.config = plan.config};
  for (const PlannedFile& file : plan.files) {
    const fs::path path = options.out / file.name;
    std::error_code unreadable;
    result.files.push_back({path, exists(symlink_status(path, unreadable))});
    if (result.files.back().was_there && !file.is_shared) refuse_to_replace(path);
  }

  const Draft drafts(nearest_folder(absolute(options.out)), Draft::Kind::Folder);
  if (drafts.descriptor() < 0) check({errno, std::generic_category()}, options.out);
  for (std::size_t i = 0; i < plan.files.size(); ++i) {
    const fs::path draft = drafts.path() / plan.files[i].name;
    FileWriter(draft, plan.files[i], options).write();
    const auto& [path, was_there] = result.files[i];
    if (was_there && !same_bytes(MappedFile(draft, ErrorCode::Io), MappedFile(path, ErrorCode::Io)))
      refuse_to_replace(path);
  }
  promote(drafts.path(), options.out, result.files);
  return result;
}

}  // namespace quaver
