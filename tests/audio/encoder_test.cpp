#include "audio/encoder.h"

#include <array>
#include <cstring>

#include "audio/file_sink.h"
#include "audio/wav.h"
#include "core/scratch.h"
#include "signals.h"
#include "support/testing.h"

namespace quaver {
namespace {

using namespace std::string_literals;

constexpr std::array test_samples{0.0F, 0.5F, -1.0F, 7.0F};
const std::string levels = "\0\0\0\x40\x01\x80\xFF\x7F"s;
const std::string format_chunk = "WAVEfmt \x10\0\0\0\1\0\1\0\xC0\x5D\0\0\x80\xBB\0\0\2\0\x10\0"s;

std::string stream_in_two_pieces(const AudioFormat& format) {
  const auto encoder = format.make_encoder(24000, Delivery::Stream);
  std::string bytes = encoder->encode(std::span(test_samples).first(1));
  bytes += encoder->encode(std::span(test_samples).subspan(1));
  return bytes + encoder->finish();
}

TEST(Encoder, PcmIsRoundedAndClamped) { EXPECT_EQ(stream_in_two_pieces(*audio_format_for("a.pcm")), levels); }

TEST(Encoder, StreamedWavHasOneHeaderWithOpenSizes) {
  EXPECT_EQ(stream_in_two_pieces(*audio_format_for("a.wav")),
            "RIFF\xFF\xFF\xFF\xFF" + format_chunk + "data\xFF\xFF\xFF\xFF" + levels);
}

TEST(Encoder, WavFileHasExactSizes) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.wav";
  const auto saved = [&](std::span<const float> audio) {
    OutputFile file(path);
    FileSink sink(file, *audio_format_for(path), 24000);
    if (!audio.empty()) sink.write(audio);
    sink.finish();
    file.commit();
    return std::string(MappedFile(path, ErrorCode::Io).text());
  };
  EXPECT_EQ(saved(test_samples), "RIFF\x2C\0\0\0"s + format_chunk + "data\x08\0\0\0"s + levels);
  EXPECT_EQ(saved({}), "RIFF\x24\0\0\0"s + format_chunk + "data\0\0\0\0"s);
}

TEST(Encoder, FloatWavCountsItsSamples) {
  EXPECT_EQ(wav_header(SampleType::Float32, 24000, 3),
            "RIFF\x3E\0\0\0WAVEfmt \x12\0\0\0\3\0\1\0\xC0\x5D\0\0\0\x77\1\0\4\0\x20\0\0\0"
            "fact\4\0\0\0\3\0\0\0data\x0C\0\0\0"s);
}

TEST(Encoder, WavFileStopsAtFourGigabytes) {
  constexpr std::uint64_t samples_in_four_gigabytes = 1ULL << 31;
  EXPECT_NO_THROW(wav_header(SampleType::Int16, 24000, samples_in_four_gigabytes - 100));
  EXPECT_THAT([] { wav_header(SampleType::Int16, 24000, samples_in_four_gigabytes - 10); },
              fails_with(ErrorCode::Io, "4 GB"));
}

TEST(Encoder, ExtensionChoosesTheFormat) {
  for (const char* name : {"a.wav", "A.WAV", "-", "/dev/null", "a.b/c"}) EXPECT_EQ(audio_format_for(name)->name, "wav");
  for (const char* name : {"a.pcm", "a.raw"}) EXPECT_EQ(audio_format_for(name)->name, "pcm");
  for (const char* name : {"a.opus", "a.ogg"}) EXPECT_EQ(audio_format_for(name)->name, "opus");
  EXPECT_EQ(audio_format_for("a.wma"), nullptr);
  EXPECT_EQ(find_audio_format("ogg"), nullptr);
}

TEST(Encoder, RefusesARateThatItsFormatLacks) {
  EXPECT_THAT([] { return find_audio_format("opus")->make_encoder(44100, Delivery::Stream); },
              fails_with(ErrorCode::InvalidArgument, "it takes 8000, 12000, 16000, 24000, 48000"));
}

TEST(Encoder, TelephoneLawsHaveTheStandardCodes) {
  EXPECT_EQ(stream_in_two_pieces(*find_audio_format("mulaw")), "\xFF\x8F\0\x80"s);
  EXPECT_EQ(stream_in_two_pieces(*find_audio_format("alaw")), "\xD5\xA5\x2A\xAA"s);
}

TEST(Encoder, BytesDoNotDependOnHowTheInputIsCut) {
  const std::vector<float> sound = joined({tone(0.2, -10), noise(0.1, -30)});
  for (const AudioFormat& format : audio_formats()) {
    for (const Delivery delivery : {Delivery::Stream, Delivery::File}) {
      const auto encode = [&](std::size_t piece) {
        const auto encoder = format.make_encoder(test_rate, delivery);
        std::string bytes = encoder->encode({});
        in_pieces(sound, piece, [&](std::span<const float> part) { bytes += encoder->encode(part); });
        bytes += encoder->finish();
        return bytes + encoder->final_header();
      };
      EXPECT_TRUE(encode(7) == encode(sound.size())) << format.name;
    }
  }
}

// Each gives the seconds of input that a decoder can make from the start of a stream.

double mp3_seconds(const std::string& bytes, int rate) {
  const int bits_per_second = rate < 16000 ? 32000 : rate < 32000 ? 64000 : 96000;
  return 8.0 * static_cast<double>(bytes.size()) / bits_per_second - 1105.0 / rate;
}

double opus_seconds(const std::string& bytes, int /*rate*/) {
  if (bytes.empty()) return 0;
  std::int64_t granule = 0;
  std::uint16_t skipped = 0;
  std::memcpy(&granule, &bytes[bytes.rfind("OggS") + 6], sizeof granule);
  std::memcpy(&skipped, &bytes[bytes.find("OpusHead") + 10], sizeof skipped);
  return static_cast<double>(granule - skipped) / 48000;
}

double aac_seconds(const std::string& bytes, int rate) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  int frames = 0;
  for (std::size_t at = 0; at < bytes.size(); ++frames)
    at += (byte(at + 3) & 3) << 11 | byte(at + 4) << 3 | byte(at + 5) >> 5;
  return (1024.0 * frames - 1600) / rate;
}

TEST(Encoder, StatesHowMuchItHoldsBack) {
  const std::vector<float> sound = noise(0.5, -20);
  for (const auto& codec : {std::pair{"mp3", &mp3_seconds}, {"opus", &opus_seconds}, {"aac", &aac_seconds}}) {
    const AudioFormat& format = *find_audio_format(codec.first);
    for (const int rate : format.rates) {
      const auto encoder = format.make_encoder(rate, Delivery::Stream);
      std::string bytes;
      double written = 0;
      double most_held = 0;
      in_pieces(sound, 7, [&](std::span<const float> part) {
        bytes += encoder->encode(part);
        written += static_cast<double>(part.size()) / rate;
        most_held = std::max(most_held, written - codec.second(bytes, rate));
      });
      EXPECT_NEAR(most_held, format.delay_seconds(rate), 0.001) << format.name << " at " << rate;
    }
  }
}

}  // namespace
}  // namespace quaver
