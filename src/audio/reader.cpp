#include "audio/reader.h"

#include <sndfile.h>
#include <soxr.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "audio/convert.h"
#include "audio/cut_short.h"
#include "core/fail.h"
#include "core/files.h"

namespace quaver {
namespace {

constexpr int lowest_rate = 4000;
constexpr int most_channels = 32;
constexpr std::size_t most_piped_bytes = 256 << 20;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::InvalidArgument, parts...);
}

// libsndfile over bytes in memory.
class SoundFile {
 public:
  explicit SoundFile(std::string_view bytes) : bytes_(bytes) {
    SF_VIRTUAL_IO io{.get_filelen = length, .seek = seek, .read = read, .tell = tell};
    // The reason for a failure to open is kept in a global.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    file_.reset(sf_open_virtual(&io, SFM_READ, &info_, this));
    if (!file_) error_ = sf_error(nullptr);
  }
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;

  [[nodiscard]] SNDFILE* get() const { return file_.get(); }
  [[nodiscard]] const SF_INFO& info() const { return info_; }
  [[nodiscard]] bool is_unknown_format() const { return error_ == SF_ERR_UNRECOGNISED_FORMAT; }

  // libsndfile does not complain of a file that ends early, or of a gap in an Ogg stream.
  [[nodiscard]] bool promised_more_than(std::size_t frames) const {
    if (info_.frames != SF_COUNT_MAX && std::cmp_less(frames + info_.samplerate / 10, info_.frames)) return true;
    SF_CHUNK_INFO chunk{.id = "data", .id_size = 4};
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(get(), &chunk);
    return found != nullptr && sf_get_chunk_size(found, &chunk) == 0 && chunk.datalen < unknown_file_size &&
           chunk.datalen > bytes_.size();
  }

 private:
  static SoundFile& of(void* self) { return *static_cast<SoundFile*>(self); }
  static sf_count_t length(void* self) { return std::ssize(of(self).bytes_); }
  static sf_count_t tell(void* self) { return of(self).position_; }
  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : length(self);
    return of(self).position_ = base + std::clamp(offset, -base, length(self) - base);
  }
  static sf_count_t read(void* out, sf_count_t count, void* self) {
    count = static_cast<sf_count_t>(of(self).bytes_.copy(static_cast<char*>(out), count, tell(self)));
    of(self).position_ += count;
    return count;
  }

  std::string_view bytes_;
  sf_count_t position_ = 0;
  SF_INFO info_{};
  int error_ = 0;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr, sf_close};
};

std::vector<float> read_mono(const SoundFile& file, const std::string& origin, double max_seconds) {
  const SF_INFO& info = file.info();
  const auto most_frames = static_cast<std::size_t>(max_seconds * info.samplerate);
  constexpr int block_frames = 4096;
  std::vector<float> block(static_cast<std::size_t>(block_frames) * info.channels);
  std::vector<float> mono;
  while (true) {
    const sf_count_t frames = sf_readf_float(file.get(), block.data(), block_frames);
    if (sf_error(file.get()) != 0) refuse(origin, " is damaged or cut short: its audio cannot be decoded");
    if (frames <= 0) break;
    for (auto frame = block.begin(); frame != block.begin() + frames * info.channels; frame += info.channels) {
      mono.push_back(std::accumulate(frame, frame + info.channels, 0.0F) / static_cast<float>(info.channels));
    }
    if (mono.size() > most_frames) refuse(origin, " is too long: the limit is ", max_seconds, " s");
  }
  if (file.promised_more_than(mono.size())) refuse(origin, " is damaged or cut short: some of its audio is missing");
  if (mono.empty()) refuse(origin, " holds no audio");
  if (!std::ranges::all_of(mono, [](float sample) { return std::isfinite(sample); })) {
    refuse(origin, " is damaged: some of its samples are not numbers");
  }
  return mono;
}

std::vector<float> resample(const std::vector<float>& samples, int rate, int target_rate) {
  const double ratio = static_cast<double>(target_rate) / rate;
  std::vector<float> out(static_cast<std::size_t>(std::ceil(static_cast<double>(samples.size()) * ratio)));
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  const soxr_error_t error = soxr_oneshot(rate, target_rate, 1, samples.data(), samples.size(), nullptr, out.data(),
                                          out.size(), nullptr, nullptr, &quality, nullptr);
  if (error != nullptr) refuse("cannot change the sample rate (", error, ")");
  return out;
}

}  // namespace

std::vector<float> read_audio(std::string_view bytes, const std::string& origin, const AudioTarget& target) {
  if (bytes.empty()) refuse(origin, " is empty");
  if (is_cut_short(bytes)) refuse(origin, " is damaged or cut short: some of its audio is missing");
  const std::optional<std::string> converted = convert_to_au(bytes, origin, target.max_seconds);
  const SoundFile file(converted ? *converted : bytes);
  if (file.is_unknown_format()) refuse(origin, " is not audio in a known format: use WAV, FLAC, MP3, Ogg, M4A or WebM");
  if (file.get() == nullptr) refuse(origin, " is damaged or cut short: its header cannot be read");
  const int rate = file.info().samplerate;
  if (rate < lowest_rate || rate > highest_input_rate) {
    refuse(origin, " has a sample rate of ", rate, "; expected ", lowest_rate, " to ", highest_input_rate);
  }
  if (file.info().channels > most_channels) refuse(origin, " has more than ", most_channels, " channels");
  const std::vector<float> mono = read_mono(file, origin, target.max_seconds);
  return rate == target.sample_rate ? mono : resample(mono, rate, target.sample_rate);
}

std::vector<float> read_audio_file(const std::filesystem::path& path, const AudioTarget& target) {
  std::error_code unreadable;
  if (!is_fifo(path, unreadable))
    return read_audio(MappedFile(path, ErrorCode::InvalidArgument).text(), concat(path), target);
  std::ifstream pipe(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; pipe.read(block.data(), block.size()).gcount() > 0;) {
    if (bytes.append(block.data(), pipe.gcount()).size() > most_piped_bytes) refuse(path, " is too long");
  }
  return read_audio(bytes, concat(path), target);
}

}  // namespace quaver
