#include <lame/lame.h>

#include <mutex>

#include "audio/codecs.h"
#include "audio/pcm.h"
#include "core/fail.h"

namespace quaver {
namespace {

constexpr int spare_bytes = 7200;  // what lame.h asks for beyond 1.25 bytes a sample

int frame_samples(int sample_rate) { return sample_rate < 32000 ? 576 : 1152; }

// A constant rate lets a player work out the length of a stream that has no tag. Each leaves a frame room for the tag.
int kilobits_per_second(int sample_rate) {
  if (sample_rate < 16000) return 32;
  return sample_rate < 32000 ? 64 : 96;
}

int check_lame(int result) {
  if (result < 0) fail(ErrorCode::Io, "the MP3 encoder failed with code ", result);
  return result;
}

class Mp3Encoder final : public Encoder {
 public:
  Mp3Encoder(int sample_rate, Delivery delivery) {
    // LAME fills tables that all encoders share.
    static std::mutex starting;
    const std::scoped_lock lock(starting);
    lame_.reset(lame_init());
    if (!lame_) throw std::bad_alloc();
    lame_set_num_channels(lame_.get(), 1);
    lame_set_mode(lame_.get(), MONO);
    lame_set_in_samplerate(lame_.get(), sample_rate);
    lame_set_out_samplerate(lame_.get(), sample_rate);
    lame_set_brate(lame_.get(), kilobits_per_second(sample_rate));
    lame_set_quality(lame_.get(), 5);
    // With the reservoir, a frame is complete only once later frames have used its spare bits.
    lame_set_disable_reservoir(lame_.get(), delivery == Delivery::Stream);
    lame_set_bWriteVbrTag(lame_.get(), delivery == Delivery::File);
    check_lame(lame_init_params(lame_.get()));
  }

  std::string encode(std::span<const float> samples) override {
    const std::vector<std::int16_t> levels = to_int16(samples);
    return collect(levels.size() * 5 / 4 + spare_bytes, [&](unsigned char* bytes, int room) {
      return lame_encode_buffer(lame_.get(), levels.data(), nullptr, static_cast<int>(levels.size()), bytes, room);
    });
  }

  std::string finish() override {
    return collect(spare_bytes,
                   [&](unsigned char* bytes, int room) { return lame_encode_flush(lame_.get(), bytes, room); });
  }

  // The tag says how much of the first and last frames is padding.
  [[nodiscard]] std::string final_header() const override {
    return collect(spare_bytes, [&](unsigned char* bytes, int room) {
      return static_cast<int>(lame_get_lametag_frame(lame_.get(), bytes, room));
    });
  }

 private:
  template <class Fill>
  static std::string collect(std::size_t room, Fill fill) {
    std::string bytes(room, '\0');
    bytes.resize(check_lame(fill(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(room))));
    return bytes;
  }

  std::unique_ptr<lame_global_flags, int (*)(lame_t)> lame_{nullptr, lame_close};
};

}  // namespace

std::unique_ptr<Encoder> make_mp3_encoder(int sample_rate, Delivery delivery) {
  return std::make_unique<Mp3Encoder>(sample_rate, delivery);
}

double mp3_delay_seconds(int sample_rate) {
  // LAME looks ahead of the frame that it waits for, and the filter banks at both ends delay the sound.
  constexpr int lookahead_samples = 224;
  constexpr int filter_samples = 1105;
  return static_cast<double>(frame_samples(sample_rate) + lookahead_samples + filter_samples) / sample_rate;
}

}  // namespace quaver
