#include "audio/convert.h"

#include <mpg123.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "core/fail.h"
#include "core/process.h"

namespace quaver {
namespace {

[[noreturn]] void refuse_damaged(const std::string& origin) {
  fail(ErrorCode::InvalidArgument, origin, " is damaged or cut short: its audio cannot be decoded");
}

// ffmpeg is told the container, so it never takes the bytes for a playlist, and it has no protocol that opens a path or
// a URL. Its cache lets it seek in its input.
std::string convert_with_ffmpeg(std::string_view bytes, const std::string& container, const std::string& origin,
                                double max_seconds) {
  // clang-format off
  ProcessResult result = run_process(
      {"ffmpeg", "-nostdin", "-loglevel", "error", "-xerror", "-max_alloc", "100000000", "-threads", "1",
       "-protocol_whitelist", "cache,pipe", "-read_ahead_limit", "-1", "-f", container, "-i", "cache:pipe:0",
       "-map", "0:a:0", "-map_metadata", "-1", "-t", std::to_string(max_seconds + 1),
       "-codec:a", "pcm_f32be", "-f", "au", "pipe:1"},
      {.input = bytes,
       .time_limit = std::chrono::seconds(20 + static_cast<int>(max_seconds / 10)),
       .max_output_bytes = static_cast<std::size_t>(max_seconds + 2) * highest_input_rate * sizeof(float)});
  // clang-format on
  const auto says = [&](std::string_view words) { return result.errors.find(words) != std::string::npos; };
  if (says("matches no streams")) fail(ErrorCode::InvalidArgument, origin, " has no audio track");
  // It skips the damaged part of a WebM file, and succeeds.
  if (!result.succeeded || says("[matroska")) refuse_damaged(origin);
  return std::move(result.output);
}

// A file that states no length shows a cut only by ending in the start of a frame like those before it.
bool stops_within_a_frame(mpg123_handle* decoder, std::string_view file) {
  const auto start_at = [&](off_t offset) { return file.substr(std::min<std::size_t>(offset, file.size()), 2); };
  const std::string_view unread = start_at(mpg123_tell_stream(decoder));
  return !unread.empty() && start_at(mpg123_framepos(decoder)).starts_with(unread);
}

// Not through libsndfile, which stops at its own guess of a file's length, and lets the decoder print.
std::string convert_mp3(std::string_view bytes, const std::string& origin, double max_seconds) {
  const std::unique_ptr<mpg123_handle, void (*)(mpg123_handle*)> owner(mpg123_new(nullptr, nullptr), mpg123_delete);
  mpg123_handle* decoder = owner.get();
  mpg123_param(decoder, MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_SKIP_ID3V2, 0);
  mpg123_param(decoder, MPG123_RESYNC_LIMIT, -1, 0);  // tags may follow the audio
  mpg123_open_feed(decoder);

  std::array<std::uint32_t, 6> header = {0x2E736E64,  sizeof header, UINT32_MAX,
                                         /*float*/ 6, /*rate*/ 0,    /*channels*/ 0};
  const std::string_view file = bytes;
  std::string samples;
  std::size_t frames = 0;
  while (static_cast<double>(frames) <= (max_seconds + 1) * header[4]) {
    std::array<char, 1 << 14> block;
    std::size_t size = 0;
    const int status = mpg123_read(decoder, block.data(), block.size(), &size);
    if (size > 0) frames = samples.append(block.data(), size).size() / sizeof(float) / header[5];
    if (status == MPG123_NEW_FORMAT && samples.empty()) {
      long rate = 0;
      int channels = 0;
      mpg123_getformat(decoder, &rate, &channels, nullptr);
      header[4] = rate;
      header[5] = channels;
    } else if (status == MPG123_NEED_MORE && !bytes.empty()) {
      const std::string_view piece = bytes.substr(0, 1 << 16);
      mpg123_feed(decoder, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
      bytes.remove_prefix(piece.size());
    } else if (status != MPG123_OK) {
      const bool ended = status == MPG123_NEED_MORE || status == MPG123_DONE;
      // A file that states its length may be out by a few frames of its own.
      const bool is_short = mpg123_length(decoder) > static_cast<off_t>(frames + header[4] / 10);
      if (!ended || frames == 0 || is_short || (status == MPG123_NEED_MORE && stops_within_a_frame(decoder, file)))
        refuse_damaged(origin);
      break;
    }
  }
  return std::string(reinterpret_cast<const char*>(header.data()), sizeof header) + samples;
}

// What follows an ID3 tag, which may stand before more formats than MP3.
std::string_view without_tag(std::string_view bytes) {
  constexpr std::size_t header_bytes = 10;
  if (!bytes.starts_with("ID3") || bytes.size() < header_bytes) return bytes;
  std::size_t size = 0;
  for (const char digit : bytes.substr(6, 4)) size = size << 7 | (digit & 0x7F);
  return bytes.substr(std::min(bytes.size(), header_bytes + size));
}

}  // namespace

std::optional<std::string> convert_to_au(std::string_view bytes, const std::string& origin, double max_seconds) {
  const std::string_view body = without_tag(bytes);
  const auto has = [&](std::size_t offset, std::string_view mark) {
    return body.size() > offset && body.substr(offset).starts_with(mark);
  };
  const char* container = has(4, "ftyp")                                            ? "mov"
                          : has(0, "\x1A\x45\xDF\xA3")                              ? "matroska"
                          : has(0, "\xFF\xF1") || has(0, "\xFF\xF9")                ? "aac"
                          : has(0, "OggS") && (has(29, "FLAC") || has(28, "Speex")) ? "ogg"
                          : has(0, "caff") && !has(28, "lpcm")                      ? "caf"
                                                                                    : nullptr;
  if (container != nullptr) return convert_with_ffmpeg(body, container, origin, max_seconds);
  const bool tagged = body.size() < bytes.size() && !has(0, "fLaC") && !has(0, "RIFF");
  const bool synchronised = has(0, "\xFF") && body.size() > 1 && (body[1] & 0xE0) == 0xE0;
  return tagged || synchronised ? std::optional(convert_mp3(body, origin, max_seconds)) : std::nullopt;
}

}  // namespace quaver
