// A seed gives the same bytes however its stream is scheduled.

#include <gtest/gtest.h>

#include <thread>
#include <utility>

#include "speech/rig.h"

namespace quaver {
namespace {

struct Line {
  std::string text;
  Request request;
};

// Prompts of every form and of several lengths, for the endless model (0) and the wide one (1).
std::vector<Line> mixed_lines() {
  const std::string long_text =
      "Many small boats wait by the quay. Nobody knows who owns them, or why they never sail.";
  std::vector<Line> lines = {
      {"Hello.", {}},
      {long_text + long_text, {.voice = "vivian", .language = "en"}},
      {"The ferry leaves at dawn.", {.layout = Layout::Streaming, .live = true}},
      {"晴れです。", {.voice = "dylan", .talker = {.sample = false}, .speed = 1.5F, .sample_rate = 16000}},
      {long_text, {.model = 1, .instruct = "Speak slowly, as if to a child.", .predictor = {.top_p = 0.8F}}},
      {"Hello.", {.model = 1, .layout = Layout::Streaming, .live = true}},
  };
  for (int index = 0; Line & line : lines) {
    line.request.seed = ++index;
    line.request.max_frames = 4 + 2 * index;
  }
  return lines;
}

SynthesizerOptions two_models() { return {.model = endless_model(), .more_models = {wide_model()}}; }

// Each line from a synthesizer that has one model, and does nothing else.
std::vector<Speech> alone(const std::vector<Line>& lines) {
  const Rig rigs[] = {Rig({.model = endless_model(), .prefix_cache = false}),
                      Rig({.model = wide_model(), .prefix_cache = false})};
  std::vector<Speech> speeches;
  for (Line line : lines) {
    const Rig& rig = rigs[std::exchange(line.request.model, 0).value_or(0)];
    speeches.push_back(hear(rig->speak(line.text, line.request)));
  }
  return speeches;
}

// Holds the engine until it has them all.
std::vector<Stream> start_together(Rig& rig, const std::vector<Line>& lines) {
  rig.hold_after(0);
  std::vector<Stream> streams;
  for (const Line& line : lines) streams.push_back(rig->speak(line.text, line.request));
  return streams;
}

void expect_batched_equals_alone(Rig& rig) {
  const std::vector<Line> lines = mixed_lines();
  const std::vector<Speech> expected = alone(lines);
  std::vector<Stream> streams = start_together(rig, lines);
  rig.resume();
  for (std::size_t i = 0; i < lines.size(); ++i) EXPECT_TRUE(hear(streams[i]).is_same_as(expected[i])) << "line " << i;
  EXPECT_GT(rig.work().largest_batch, 1);
}

TEST(Sameness, BatchedEqualsAloneWithTwoModelsOnOneCodec) {
  Rig rig(two_models());
  expect_batched_equals_alone(rig);
  EXPECT_EQ(rig.work().modules, 3);
}

TEST(Sameness, AnyThreadCount) {
  SynthesizerOptions options = two_models();
  for (const int threads : {3, 16, 64}) {
    SCOPED_TRACE(threads);
    options.threads = threads;
    Rig rig(options);
    expect_batched_equals_alone(rig);
  }
}

TEST(Sameness, SeveralStepsInFlight) {
  Rig rig(two_models(), {.queue_depth = 3});
  expect_batched_equals_alone(rig);
  EXPECT_GE(rig.work().deepest_queue, 3);
}

TEST(Sameness, StepsQueuedPastTheEndTokenChangeNothing) {
  const Request request{.layout = Layout::Streaming, .seed = 1};
  const char* text = "The ferry leaves at dawn.";
  const Speech expected = hear(Rig({.model = echo_model()})->speak(text, request));
  EXPECT_EQ(expected.stop_reason, StopReason::Finished);
  const Rig rig({.model = echo_model(), .max_streams = 1}, {.queue_depth = 3});
  for (int turn = 0; turn < 2; ++turn) EXPECT_TRUE(hear(rig->speak(text, request)).is_same_as(expected));
}

TEST(Sameness, CancelledNeighboursLeaveNoTrace) {
  const std::vector<Line> lines = mixed_lines();
  const std::vector<Speech> expected = alone(lines);
  Rig rig(two_models(), {.queue_depth = 3});
  std::vector<Stream> streams = start_together(rig, lines);
  // Each is cancelled at another point, and said again in the slot and pages that come free.
  for (const int i : {1, 4, 3}) {
    rig.await_hold();
    streams[i] = rig->speak(lines[i].text, lines[i].request);
    rig.hold_after(3);
  }
  rig.resume();
  for (std::size_t i = 0; i < lines.size(); ++i) EXPECT_TRUE(hear(streams[i]).is_same_as(expected[i])) << "line " << i;
}

TEST(Sameness, CallersOnManyThreads) {
  const std::vector<Line> lines = mixed_lines();
  const std::vector<Speech> expected = alone(lines);
  SynthesizerOptions options = two_models();
  options.max_streams = 3;
  options.calibrate = true;
  const Rig rig(options, {.queue_depth = 2});
  std::vector<std::jthread> callers;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    callers.emplace_back([&, i] {
      Stream dropped = rig->speak(lines[i].text, lines[i].request);
      EXPECT_TRUE(dropped.read());
      dropped.cancel();
      EXPECT_TRUE(hear(rig->speak(lines[i].text, lines[i].request)).is_same_as(expected[i])) << "line " << i;
    });
  }
}

TEST(Sameness, ThePrefixCacheSavesRowsAndChangesNothing) {
  Request request = frames_of(3);
  request.instruct = "Speak slowly, as if to a child.";  // several pages
  request.layout = Layout::Streaming;
  Request other_voice = request;
  other_voice.voice = "serena";

  const Rig cached({.model = wide_model()});
  const Rig plain({.model = wide_model(), .prefix_cache = false});
  const auto prompt_rows = [&](const char* text, const Request& asked) {
    EXPECT_TRUE(hear(cached->speak(text, asked)).is_same_as(hear(plain->speak(text, asked)))) << text;
    return std::pair(cached->take_profile().prefill.rows, plain->take_profile().prefill.rows);
  };
  const int all = prompt_rows("One.", request).second;
  EXPECT_GT(all, 32);
  EXPECT_EQ(prompt_rows("Two.", request), std::pair(1, all));
  EXPECT_EQ(prompt_rows("Three.", other_voice), std::pair(all, all));
  EXPECT_EQ(prompt_rows("Four.", request), std::pair(1, all));

  // Enough other headers push it out, and its pages are used again.
  for (char letter = 'a'; letter < 'z'; ++letter) {
    other_voice.instruct = request.instruct + letter;
    hear(cached->speak("Five.", other_voice));
  }
  EXPECT_GT(cached->take_profile().prefill.rows, 0);
  EXPECT_EQ(prompt_rows("Six.", request), std::pair(all, all));
}

TEST(Sameness, ADrawnSeedCanBeGivenAgain) {
  const Rig rig({.model = endless_model()});
  Stream first = rig->speak("Hello.", {.max_frames = 3});
  const Speech speech = hear(first);
  EXPECT_TRUE(hear(rig->speak("Hello.", {.seed = first.seed(), .max_frames = 3})).is_same_as(speech));
  EXPECT_NE(hear(rig->speak("Hello.", {.seed = first.seed() + 1, .max_frames = 3})).codes, speech.codes);
}

TEST(Sameness, DecodingAStreamsCodesGivesItsSamples) {
  const Rig rig({.model = endless_model()});
  const Speech speech = hear(rig->speak("Hello.", frames_of(20)));
  EXPECT_TRUE(hear(rig->decode(speech.codes)).is_same_as(speech));
}

}  // namespace
}  // namespace quaver
