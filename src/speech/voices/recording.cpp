// Reads recordings, and judges whether one can be cloned.

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "audio/reader.h"
#include "quaver/voice.h"
#include "speech/require.h"

namespace quaver {
namespace {

constexpr AudioTarget target{.sample_rate = reference_sample_rate, .max_seconds = max_reference_seconds};
constexpr std::size_t window_samples = reference_sample_rate / 50;
constexpr double least_sound_seconds = 0.25;
constexpr float largest_sample = 16;  // float files may pass full scale, but not by this much
// People speak 10 to 20 letters a second.
constexpr double fewest_letters_per_second = 3;
constexpr double most_letters_per_second = 40;
constexpr std::size_t most_text_bytes = 20'000;

// The time in which the clip is above -60 dBFS and within 30 dB of its loudest moment.
double sound_seconds(std::span<const float> samples) {
  std::vector<double> powers;
  for (; samples.size() >= window_samples; samples = samples.subspan(window_samples)) {
    const auto window = samples.first(window_samples);
    const double mean = std::accumulate(window.begin(), window.end(), 0.0) / window_samples;
    const double square = std::inner_product(window.begin(), window.end(), window.begin(), 0.0) / window_samples;
    powers.push_back(square - mean * mean);
  }
  const double floor = std::max(1e-6, std::ranges::max(powers) / 1000);
  const auto windows = std::ranges::count_if(powers, [&](double power) { return power > floor; });
  return static_cast<double>(windows) * window_samples / reference_sample_rate;
}

// How much speech a text stands for. A digit, or a character that writes a whole syllable, counts as three letters.
double spoken_letters(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto length = static_cast<std::int32_t>(text.size());
  double letters = 0;
  for (std::int32_t index = 0; index < length;) {
    UChar32 character = 0;
    U8_NEXT(bytes, index, length, character);
    require(character >= 0, "the transcript is not valid UTF-8");
    const bool wide = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH) == U_EA_WIDE;
    if (u_isalnum(character)) letters += wide || u_isdigit(character) ? 3 : 1;
  }
  return letters;
}

void check_transcript(std::string_view text, double seconds, double sound) {
  const std::string advice = fmt::format(" for the {:.1f} s recording: give exactly what it says, or no text", seconds);
  require(text.size() <= most_text_bytes, "the transcript is far too long", advice);
  const double letters = spoken_letters(text);
  require(letters <= most_letters_per_second * seconds, "the transcript is far too long", advice);
  require(letters > 0 && letters >= fewest_letters_per_second * (sound - 1), "the transcript is far too short", advice);
}

}  // namespace

std::vector<float> read_recording(const std::filesystem::path& path) { return read_audio_file(path, target); }

std::vector<float> decode_recording(std::string_view bytes, const std::string& origin) {
  return read_audio(bytes, origin, target);
}

void check_reference(const Reference& reference) {
  require(std::ranges::all_of(reference.speaker_vector, [](float value) { return std::isfinite(value); }),
          "the speaker vector has values that are not numbers");
  if (reference.samples.empty() && !reference.speaker_vector.empty()) return;

  const double seconds = static_cast<double>(reference.samples.size()) / reference_sample_rate;
  require(seconds >= min_reference_seconds,
          fmt::format("the recording is too short: {:.2f} s", std::min(seconds, 0.99)), ", and cloning needs at least ",
          min_reference_seconds, " s");
  require(seconds <= max_reference_seconds, "the recording is too long: the limit is ", max_reference_seconds, " s");
  require(std::ranges::all_of(reference.samples, [](float sample) { return std::abs(sample) <= largest_sample; }),
          "the recording is damaged: its samples should lie between -1 and 1");
  const double sound = sound_seconds(reference.samples);
  require(sound >= least_sound_seconds, "the recording is silent, or nearly so");
  if (!reference.text.empty()) check_transcript(reference.text, seconds, sound);
}

}  // namespace quaver
