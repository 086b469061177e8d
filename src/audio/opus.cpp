#include <ogg/ogg.h>
#include <opus.h>

#include <algorithm>
#include <array>
#include <utility>

#include "audio/codecs.h"
#include "audio/framed_encoder.h"
#include "audio/pcm.h"
#include "core/fail.h"

namespace quaver {
namespace {

constexpr int frames_per_second = 50;
constexpr double lookahead_seconds = 0.0065;
constexpr int granules_per_second = 48000;  // Ogg Opus counts at this rate, whatever the input's
constexpr int serial_number = 1;            // fixed, so that a seed gives the same bytes

int check_opus(int result) {
  if (result < 0) fail(ErrorCode::Io, "the Opus encoder failed (", opus_strerror(result), ")");
  return result;
}

class OggStream {
 public:
  OggStream() {
    if (ogg_stream_init(&state_, serial_number) != 0) throw std::bad_alloc();
  }
  OggStream(const OggStream&) = delete;
  OggStream& operator=(const OggStream&) = delete;
  ~OggStream() { ogg_stream_clear(&state_); }

  enum class After { More, EndPage, EndStream };

  // Returns the pages that are complete.
  std::string add(std::string bytes, std::int64_t granule, After after) {
    ogg_packet packet{.packet = reinterpret_cast<unsigned char*>(bytes.data()),
                      .bytes = std::ssize(bytes),
                      .e_o_s = after == After::EndStream,
                      .granulepos = granule};
    if (ogg_stream_packetin(&state_, &packet) != 0) throw std::bad_alloc();
    std::string pages;
    for (ogg_page page; (after == After::More ? ogg_stream_pageout : ogg_stream_flush)(&state_, &page) != 0;) {
      pages.append(page.header, page.header + page.header_len).append(page.body, page.body + page.body_len);
    }
    return pages;
  }

 private:
  ogg_stream_state state_{};
};

class OggOpusEncoder final : public FramedEncoder {
 public:
  OggOpusEncoder(int sample_rate, Delivery delivery)
      : FramedEncoder(sample_rate / frames_per_second),
        granules_per_sample_(granules_per_second / sample_rate),
        after_frame_(delivery == Delivery::Stream ? OggStream::After::EndPage : OggStream::After::More) {
    int error = OPUS_OK;
    opus_.reset(opus_encoder_create(sample_rate, 1, OPUS_APPLICATION_AUDIO, &error));
    check_opus(error);
    check_opus(opus_encoder_ctl(opus_.get(), OPUS_SET_BITRATE(std::min(3 * sample_rate, 48000))));
    check_opus(opus_encoder_ctl(opus_.get(), OPUS_SET_COMPLEXITY(5)));
    check_opus(opus_encoder_ctl(opus_.get(), OPUS_GET_LOOKAHEAD(&lookahead_samples_)));

    // RFC 7845, section 5.
    std::string head = "OpusHead";
    head += little_endian(1, 1);                                          // version
    head += little_endian(1, 1);                                          // channels
    head += little_endian(lookahead_samples_ * granules_per_sample_, 2);  // to skip
    head += little_endian(sample_rate, 4);                                // of the input
    head += little_endian(0, 3);                                          // gain, and channel mapping
    const std::string vendor = opus_get_version_string();
    const std::string tags = "OpusTags" + little_endian(vendor.size(), 4) + vendor + little_endian(0, 4);
    unsent_header_ = ogg_.add(head, 0, OggStream::After::EndPage);
    unsent_header_ += ogg_.add(tags, 0, OggStream::After::EndPage);
  }

 private:
  [[nodiscard]] std::size_t lookahead_samples() const override { return lookahead_samples_; }

  std::string encode_frame(std::span<std::int16_t> frame, std::size_t used_samples, bool is_last) override {
    std::array<unsigned char, 1500> packet;
    const int size = check_opus(
        opus_encode(opus_.get(), frame.data(), static_cast<int>(frame.size()), packet.data(), packet.size()));
    granule_ += static_cast<std::int64_t>(used_samples) * granules_per_sample_;
    return std::exchange(unsent_header_, {}) + ogg_.add({packet.begin(), packet.begin() + size}, granule_,
                                                        is_last ? OggStream::After::EndStream : after_frame_);
  }

  std::int64_t granules_per_sample_;
  OggStream::After after_frame_;
  std::unique_ptr<OpusEncoder, void (*)(OpusEncoder*)> opus_{nullptr, opus_encoder_destroy};
  opus_int32 lookahead_samples_ = 0;
  OggStream ogg_;
  std::string unsent_header_;
  std::int64_t granule_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_opus_encoder(int sample_rate, Delivery delivery) {
  return std::make_unique<OggOpusEncoder>(sample_rate, delivery);
}

double opus_delay_seconds(int /*sample_rate*/) { return 1.0 / frames_per_second + lookahead_seconds; }

}  // namespace quaver
