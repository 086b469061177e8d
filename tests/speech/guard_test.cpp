// Faults planted in the model's output.

#include "engine/guard.h"

#include <cmath>
#include <set>

#include "core/process.h"
#include "core/random.h"
#include "quaver/voice.h"
#include "speech/prompter.h"
#include "speech/rig.h"
#include "support/testing.h"

namespace quaver {
namespace {

constexpr std::uint64_t seed = 13;
constexpr const char* long_sentence =
    "The ferry leaves the northern harbour at dawn, so bring a warm coat, something to read, "
    "and enough bread for two days, and a lamp, and a map of the islands, and your boots.";

using Spoil = std::function<void(int frame, std::span<float> samples)>;

// Spoils the audio of the first try, or of every try.
Plant spoil(const Spoil& change, bool always = false) {
  return {.after_step = [=, slots = std::set<int>()](Stage stage, Step& step) mutable {
    for (std::size_t row = 0; const Span& span : step.spans) {
      if (stage == Stage::Talker && span.starts) {
        slots.erase(span.slot);
        if (always || span.sampling.seed == seed) slots.insert(span.slot);
      }
      for (int i = 0; stage == Stage::Codec && i < span.rows; ++i, ++row) {
        if (!slots.contains(span.slot)) continue;
        change(span.position + i, std::span(step.values).subspan(row * samples_per_frame, samples_per_frame));
      }
    }
  }};
}

Spoil hold_from(int first_frame, float value) {
  return [=](int frame, std::span<float> samples) {
    if (frame >= first_frame) std::ranges::fill(samples, value);
  };
}

Request request(bool buffered) { return {.layout = Layout::Streaming, .seed = seed, .buffered = buffered}; }

void expect_bad_speech(const Speech& speech, const char* cause) {
  EXPECT_EQ(speech.stop_reason, StopReason::Failed);
  ASSERT_TRUE(speech.error);
  EXPECT_EQ(speech.error->code(), ErrorCode::BadSpeech);
  EXPECT_THAT(speech.error->what(), testing::HasSubstr(cause));
}

TEST(Guards, AnUtteranceThatWasNotSentIsMadeAgain) {
  std::optional<Speech> first;
  for (const Spoil& change : {hold_from(5, 0), hold_from(5, 1), hold_from(5, NAN)}) {
    const Speech speech = hear(Rig({.model = echo_model()}, spoil(change))->speak(long_sentence, request(true)));
    EXPECT_EQ(speech.stop_reason, StopReason::Finished);
    EXPECT_EQ(speech.first_codes(), echo_of({long_sentence}));
    if (!first) first = speech;
    EXPECT_TRUE(speech.is_same_as(*first)) << "the second seed follows from the first";
  }
  // Silence is not sent until there is sound after it.
  Request live = request(false);
  live.live = true;
  EXPECT_EQ(hear(Rig({.model = echo_model()}, spoil(hold_from(0, 0)))->speak(long_sentence, live)).codes, first->codes);
}

TEST(Guards, OneThatWasSentIsStoppedAndReportedAfterTheRest) {
  for (const bool live : {false, true}) {
    const Rig rig({.model = echo_model()}, spoil(hold_from(5, 0)));
    Stream stream = rig->open({.seed = seed, .live = live});
    stream.write(long_sentence);
    stream.write(" The dawn.");
    stream.finish();
    const Speech speech = hear(stream);
    expect_bad_speech(speech, "utterance 1 fell silent");
    ASSERT_EQ(speech.starts.size(), 2);
    EXPECT_LT(speech.starts[1].seconds, 5 * 0.08 + (live ? 2 : 0.5));
  }
}

TEST(Guards, AFaultInEveryTryIsReportedAndAStuckValueIsNeverSent) {
  Rig rig({.model = echo_model()}, spoil(hold_from(5, 1), /*always=*/true));
  const Speech stuck = hear(rig->speak(long_sentence, request(true)));
  expect_bad_speech(stuck, "stuck at one sample value on try 3");
  EXPECT_EQ(stuck.frames(), 5);
  EXPECT_EQ(rig.work().frames.size(), 3);

  expect_bad_speech(hear(Rig({.model = echo_model()})->speak(long_sentence, {.layout = Layout::Whole})),
                    "far too early");
}

TEST(Guards, ALoopIsStoppedLongBeforeTheFrameCap) {
  const auto loop = [](Stage stage, Step& step) {
    if (stage == Stage::Predictor) step.drawn[0] = step.spans[0].frame % 7;
  };
  const Speech speech = hear(Rig({.model = endless_model()}, {.after_step = loop})->speak("The ferry leaves"));
  expect_bad_speech(speech, "loop");
  EXPECT_LT(speech.frames(), 60);
}

TEST(Guards, PassSpokenAudio) {
  constexpr int tokens = 42;  // of the sentence, in the published vocabulary, near enough
  for (const auto& [voice, words_a_minute, gain] :
       {std::tuple("en", "175", 1.0F), std::tuple("en", "400", 1.0F), std::tuple("en+whisper", "80", 0.1F)}) {
    ProcessResult spoken;
    try {
      spoken = run_process({"espeak-ng", "--stdout", "-v", voice, "-s", words_a_minute, long_sentence},
                           {.max_output_bytes = 1 << 24});
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
    std::vector<float> samples = decode_recording(spoken.output, "espeak-ng's speech");
    for (float& sample : samples) sample *= gain;
    Guard guard;
    for (std::size_t frame = 0; frame < samples.size() / samples_per_frame; ++frame) {
      const auto heard = std::span(samples).subspan(frame * samples_per_frame, samples_per_frame);
      ASSERT_EQ(guard.check_frame(static_cast<std::int32_t>(frame), heard, tokens), Fault::None) << voice << frame;
    }
    EXPECT_EQ(guard.check_end(tokens), Fault::None) << voice;
    EXPECT_LT(std::ssize(samples) / samples_per_frame, frame_cap({}, {.max_frames = 8191}, tokens));
  }
}

TEST(Guards, PassQuietSlowAndRepetitiveSpeechWithLongPauses) {
  constexpr int tokens = 40;
  for (const float loudness : {0.5F, 0.004F}) {
    Guard guard;
    std::vector<float> samples(samples_per_frame);
    for (int frame = 0; frame < 12 * tokens; ++frame) {
      const bool pausing = frame % 100 < 45;
      for (int i = 0; i < samples_per_frame; ++i)
        samples[i] = pausing ? 0 : loudness * std::sin(0.3F * static_cast<float>(i));
      // A word said four times over, to the very code.
      const auto code = static_cast<std::int32_t>(pausing ? 0 : 1 + random_bits(frame / 100, frame % 13) % 2000);
      ASSERT_EQ(guard.check_frame(code, samples, tokens), Fault::None) << frame;
    }
    EXPECT_EQ(guard.check_end(tokens), Fault::None);
  }
}

}  // namespace
}  // namespace quaver
