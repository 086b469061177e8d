#include "audio/shaper.h"

#include <complex>

#include "audio/onset.h"
#include "signals.h"
#include "support/testing.h"

namespace quaver {
namespace {

constexpr ShaperOptions trimming{.input_rate = test_rate, .output_rate = test_rate, .trim_silence = true};

std::vector<float> shape(const ShaperOptions& options, std::span<const float> samples, std::size_t piece = 1920) {
  Shaper shaper(options);
  std::vector<float> out;
  in_pieces(samples, piece, [&](std::span<const float> part) { shaper.write(part, out); });
  shaper.flush(out);
  return out;
}

std::int64_t onset_of(std::span<const float> samples) {
  OnsetDetector detector(test_rate);
  in_pieces(samples, 7, [&](std::span<const float> part) { detector.write(part); });
  return detector.onset().value_or(-1);
}

double trimmed_seconds(std::span<const float> samples) {
  Shaper shaper(trimming);
  std::vector<float> out;
  shaper.write(samples, out);
  shaper.flush(out);
  EXPECT_EQ(out.size() + samples_in(shaper.trimmed_seconds()), samples.size());
  return shaper.trimmed_seconds();
}

// The level of one frequency, over a tenth of a second in the middle.
double decibels_at(std::span<const float> samples, int rate, double hertz) {
  std::complex<double> sum;
  const int count = rate / 10;
  for (int i = 0; i < count; ++i) {
    sum += std::polar(1.0, 2 * std::numbers::pi * hertz * i / rate) * double{samples[samples.size() / 2 + i]};
  }
  return 20 * std::log10(std::numbers::sqrt2 * std::abs(sum) / count);
}

TEST(Onset, IsTheStartOfTheFirstOfTwoActiveWindows) {
  EXPECT_EQ(onset_of(tone(0.03, -44.9)), 0);
  EXPECT_EQ(onset_of(tone(0.029, -20)), -1);
  EXPECT_EQ(onset_of(tone(1, -45.1)), -1);
  EXPECT_EQ(onset_of(joined({noise(0.1, -80), tone(0.1, -20)})), samples_in(0.09));
}

TEST(Onset, IgnoresAnOffsetAndALoneActiveWindow) {
  EXPECT_EQ(onset_of(std::vector<float>(test_rate, 0.5F)), -1);
  EXPECT_EQ(onset_of(joined({noise(0.1, -80), tone(0.02, -44), noise(0.1, -80)})), -1);
}

TEST(Shaper, WithNothingToDoGivesItsInputAtOnce) {
  const std::vector<float> samples = joined({noise(0.1, -80), tone(0.1, 3)});
  std::vector<float> out;
  Shaper({.input_rate = test_rate, .output_rate = test_rate}).write(samples, out);
  EXPECT_EQ(out, samples);
}

TEST(Shaper, TrimsToTheOnsetAndThenHoldsNothing) {
  const std::vector<float> samples = joined({noise(0.16, -70), tone(0.02, -20)});
  Shaper shaper(trimming);
  std::vector<float> out;
  shaper.write(samples, out);
  ASSERT_EQ(out.size(), samples_in(0.03));
  EXPECT_EQ(onset_of(out), 0);
  EXPECT_EQ(out.front(), 0);
  EXPECT_TRUE(std::ranges::equal(std::span(out).last(samples_in(0.025)), std::span(samples).last(samples_in(0.025))));
}

TEST(Shaper, LeavesAStreamThatStartsAtOnce) {
  const std::vector<float> samples = joined({noise(0.1, -20), noise(0.3, -80), noise(0.1, -20)});
  EXPECT_EQ(shape(trimming, samples), samples);
}

TEST(Shaper, KeepsASoftConsonantButNotTheNoiseFloor) {
  const std::vector<float> vowel = tone(0.1, -20);
  EXPECT_DOUBLE_EQ(trimmed_seconds(joined({noise(0.2, -80), noise(0.09, -58), vowel})), 0.2);
  EXPECT_DOUBLE_EQ(trimmed_seconds(joined({noise(0.2, -80), noise(0.01, -55), noise(0.03, -80), vowel})), 0.2);
  EXPECT_DOUBLE_EQ(trimmed_seconds(joined({noise(0.09, -49), vowel})), 0);
  EXPECT_DOUBLE_EQ(trimmed_seconds(joined({noise(0.29, -58), vowel})), 0.28);
  EXPECT_DOUBLE_EQ(trimmed_seconds(joined({noise(0.1, -80), noise(0.1, -58), noise(0.1, -80), vowel})), 0.29);
}

TEST(Shaper, KeepsAQuietFirstWord) {
  const auto word = joined({noise(0.03, -60), tone(0.1, -48)});
  EXPECT_DOUBLE_EQ(trimmed_seconds(joined({noise(0.2, -80), word, noise(0.2, -80), tone(0.1, -43)})), 0.2);
}

TEST(Shaper, AQuietStreamIsKeptAndHeldForTwoSecondsAtMost) {
  EXPECT_EQ(shape(trimming, noise(0.5, -50)), noise(0.5, -50));
  const std::vector<float> silence(samples_in(2.5));
  std::vector<float> out;
  Shaper shaper(trimming);
  in_pieces(silence, 1920, [&](std::span<const float> part) { shaper.write(part, out); });
  EXPECT_EQ(out, silence);
}

TEST(Shaper, SpeedChangesTheLengthAndKeepsThePitch) {
  for (const float speed : {0.25F, 0.4F, 0.7F, 0.99F, 1.25F, 2.0F, 4.0F}) {
    const auto out = shape({.input_rate = test_rate, .output_rate = test_rate, .speed = speed}, tone(2, -12));
    EXPECT_NEAR(static_cast<double>(out.size()) * speed / samples_in(2), 1, 0.02) << speed;
    EXPECT_NEAR(decibels_at(out, test_rate, 200), -12, 0.5) << speed;
  }
  EXPECT_THAT([] { Shaper({.input_rate = test_rate, .output_rate = test_rate, .speed = 4.1F}); },
              fails_with(ErrorCode::InvalidArgument, "0.25 to 4"));
}

TEST(Shaper, RateKeepsTheLengthAndTheLevelAndDoesNotAlias) {
  for (const int rate : {8000, 11025, 16000, 22050, 44100, 48000}) {
    const auto out = shape({.input_rate = test_rate, .output_rate = rate}, tone(1, -12, 3300));
    EXPECT_EQ(out.size(), rate);
    EXPECT_NEAR(decibels_at(out, rate, 3300), -12, 0.2) << rate;
  }
  EXPECT_LT(decibels_at(shape({.input_rate = test_rate, .output_rate = 8000}, tone(1, -6, 4200)), 8000, 3800), -80);
}

TEST(Shaper, RateHoldsBackUnderTwentyMilliseconds) {
  for (const int rate : {8000, 11025, 16000, 22050, 44100, 48000}) {
    Shaper shaper({.input_rate = test_rate, .output_rate = rate});
    std::vector<float> out;
    for (int milliseconds = 1; milliseconds < 300; ++milliseconds) {
      shaper.write(tone(0.001, -12), out);
      ASSERT_LT(milliseconds - 1000.0 * static_cast<double>(out.size()) / rate, 20) << rate;
    }
  }
}

TEST(Shaper, StaysWithinFullScale) {
  const auto out = shape({.input_rate = test_rate, .output_rate = 44100, .speed = 1.5F}, tone(0.5, 20));
  EXPECT_EQ(std::ranges::max(out), 1);
  EXPECT_EQ(std::ranges::min(out), -1);
  EXPECT_GT(decibels_at(out, 44100, 200), -2);
}

TEST(Shaper, ResultDoesNotDependOnHowTheInputIsCut) {
  const auto samples = joined({noise(0.13, -75), tone(0.3, -12, 137), noise(0.1, -25), tone(0.2, -9, 241)});
  for (const float speed : {0.3F, 0.8F, 1.0F, 1.3F, 3.0F}) {
    for (const int rate : {8000, 24000, 44100, 47999}) {
      const ShaperOptions options{.input_rate = test_rate, .output_rate = rate, .speed = speed, .trim_silence = true};
      const std::vector<float> whole = shape(options, samples, samples.size());
      for (const int piece : {1, 311, 1920})
        EXPECT_TRUE(shape(options, samples, piece) == whole) << speed << ' ' << rate;
    }
  }
}

TEST(Shaper, GoesOnAfterAFlush) {
  Shaper shaper({.input_rate = test_rate, .output_rate = 16000, .speed = 2, .trim_silence = true});
  std::vector<float> out;
  shaper.flush(out);
  shaper.write(joined({noise(0.21, -80), tone(0.99, -12)}), out);
  shaper.flush(out);
  EXPECT_NEAR(out.size(), 8000, 100);
  shaper.write(joined({noise(0.2, -80), tone(0.8, -12)}), out);
  shaper.flush(out);
  EXPECT_NEAR(out.size(), 16000, 200);
}

struct Utterance {
  std::vector<float> samples;
  Join join;
};

std::vector<float> shape_all(const ShaperOptions& options, const std::vector<Utterance>& all,
                             std::size_t piece = 1920) {
  Shaper shaper(options);
  std::vector<float> out;
  for (const Utterance& utterance : all) {
    shaper.begin(utterance.join, out);
    in_pieces(utterance.samples, piece, [&](std::span<const float> part) { shaper.write(part, out); });
    shaper.flush(out);
  }
  return out;
}

double longest_silence(std::span<const float> samples, int rate = test_rate) {
  int longest = 0;
  for (int run = 0; const float sample : samples)
    longest = std::max(longest, run = std::abs(sample) < 0.01 ? run + 1 : 0);
  return static_cast<double>(longest) / rate;
}

constexpr ShaperOptions for_a_file{.input_rate = test_rate, .trim_silence = true, .passing_silence_seconds = 0};

double kept_seconds(const std::vector<float>& tail) {
  return static_cast<double>(shape(for_a_file, joined({tone(0.3, -12), tail})).size()) / test_rate - 0.3;
}

TEST(Joins, AnExactPauseHoldsAtAnySpeedAndRateAndOthersFollowTheSpeed) {
  const auto word = joined({noise(0.2, -80), tone(0.4, -12), noise(0.9, -80)});
  for (const float speed : {0.5F, 1.0F, 2.0F}) {
    for (const int rate : {8000, 24000, 44100}) {
      const ShaperOptions options{.input_rate = test_rate, .output_rate = rate, .speed = speed, .trim_silence = true};
      EXPECT_NEAR(longest_silence(shape_all(options, {{word}, {word, {0.9, true}}}), rate), 0.9, 0.025) << speed;
      EXPECT_NEAR(longest_silence(shape_all(options, {{word}, {word, {0.9}}}), rate), 0.9 / speed, 0.025) << speed;
    }
  }
  EXPECT_NEAR(longest_silence(shape_all(for_a_file, {{word}, {word, {0.05, true}}})), 0.05, 0.015);
}

TEST(Joins, ExactPausesAddUpAndMayComeFirstOrLast) {
  const auto word = tone(0.1, -12);
  const auto out = shape_all(trimming, {{word, {0.5, true}}, {{}, {0.2, true}}, {{}, {0.3, true}}, {{}, {0.4}}});
  EXPECT_EQ(out.size(), samples_in(1.1));
}

TEST(Joins, WithoutTrimmingOnlyExactPausesAreAdded) {
  const auto loud = joined({noise(0.1, -80), tone(1.5, -10), noise(0.6, -80)});
  const auto soft = tone(1.5, -30);
  EXPECT_TRUE(shape_all({.input_rate = test_rate}, {{loud}, {soft, {0.5}}, {soft, {0.25, true}}}) ==
              joined({loud, soft, std::vector<float>(samples_in(0.25)), soft}));
}

TEST(Joins, SilenceAndBreathAreCutButNotSoftEndingsOrWhispers) {
  const auto gap = noise(0.25, -80);
  const auto syllable = joined({noise(0.12, -52), noise(0.05, -80)});
  EXPECT_NEAR(kept_seconds(noise(3, -58)), 0, 0.01);
  EXPECT_NEAR(kept_seconds(joined({gap, noise(0.6, -48), gap})), 0, 0.01);
  EXPECT_NEAR(kept_seconds(joined({noise(0.06, -80), noise(0.1, -58), gap})), 0.16, 0.01);
  EXPECT_NEAR(kept_seconds(joined({gap, syllable, syllable, syllable, gap})), 0.71, 0.01);
  EXPECT_NEAR(kept_seconds(joined({gap, gap, noise(0.2, -43), gap})), 0.7, 0.01);
  const auto quiet = joined({tone(0.2, -50), gap, noise(0.5, -60)});
  EXPECT_EQ(shape(for_a_file, quiet), quiet);
}

TEST(Joins, APauseWithinAnUtteranceIsHeldAndThenGivenWhole) {
  const auto start = joined({tone(0.1, -12), noise(2, -80)});
  Shaper shaper({.input_rate = test_rate, .trim_silence = true, .passing_silence_seconds = 1.5});
  std::vector<float> out;
  shaper.write(start, out);
  EXPECT_EQ(out.size(), samples_in(1.6));
  EXPECT_DOUBLE_EQ(shaper.held_seconds(), 0.5);
  shaper.write(tone(0.1, -12), out);
  EXPECT_TRUE(out == joined({start, tone(0.1, -12)}));
}

TEST(Joins, AnUtteranceThatStopsOrStartsInMidWaveDoesNotClick) {
  auto word = tone(0.1025, -6, 100);
  word.erase(word.begin(), word.begin() + 60);
  const auto out = shape_all(trimming, {{word}, {word}, {word, {0.2}}});
  for (std::size_t i = 1; i < out.size(); ++i) ASSERT_LT(std::abs(out[i] - out[i - 1]), 0.03) << i;
}

TEST(Joins, ALaterUtteranceIsDrawnTowardTheLevelOfItsVoice) {
  const auto level_after = [](double decibels, int voice) {
    const auto out = shape_all(trimming, {{tone(1.5, -20)}, {tone(3, decibels), {.voice = voice}}});
    return decibels_at(std::span(out).last(test_rate), test_rate, 200);
  };
  EXPECT_NEAR(level_after(-22.5, 0), -22.5, 0.01);
  EXPECT_NEAR(level_after(-28, 0), -24, 0.3);
  EXPECT_NEAR(level_after(-12, 0), -16, 0.3);
  EXPECT_NEAR(level_after(-40, 0), -34, 0.01);
  EXPECT_NEAR(level_after(-28, 1), -28, 0.01);
}

TEST(Joins, LevellingNeverClipsAndDoesNotDependOnHowTheInputIsCut) {
  const auto soft_then_loud = joined({noise(0.13, -75), tone(1.5, -30), tone(0.01, -3.5), noise(0.7, -75)});
  const std::vector<Utterance> all{{tone(1.1, -10)}, {soft_then_loud, {0.4}}, {tone(0.1, -10), {0.1, true}}};
  const auto whole = shape_all(trimming, all, 100000);
  EXPECT_GT(std::ranges::max(whole), std::ranges::max(soft_then_loud));
  EXPECT_LT(std::ranges::max(whole), 0.99);
  for (const int piece : {7, 311}) EXPECT_TRUE(shape_all(trimming, all, piece) == whole);
}

}  // namespace
}  // namespace quaver
