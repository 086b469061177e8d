// How streams stop, pause and fail.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "core/scratch.h"
#include "formats/safetensors.h"
#include "speech/rig.h"

namespace quaver {
namespace {

constexpr std::uint64_t victim = 13;  // a seed

void expect_failure(const Speech& speech, ErrorCode code) {
  EXPECT_EQ(speech.stop_reason, StopReason::Failed);
  ASSERT_TRUE(speech.error);
  EXPECT_EQ(speech.error->code(), code) << speech.error->what();
  EXPECT_TRUE(std::ranges::all_of(speech.samples, [](float sample) { return std::isfinite(sample); }));
}

// Puts `value` in the victim's fifth frame of audio.
Plant spoil_audio(float value) {
  return {.after_step = [value, slot = -1](Stage stage, Step& step) mutable {
    for (int row = 0; const Span& span : step.spans) {
      if (stage == Stage::Talker && span.starts && span.sampling.seed == victim) slot = span.slot;
      if (stage == Stage::Codec && span.slot == slot && span.position <= 4 && 4 < span.position + span.rows) {
        step.values[(row + 4 - span.position) * samples_per_frame + 7] = value;
        slot = -1;
      }
      row += span.rows;
    }
  }};
}

Plant spoil_logits(Stage spoilt) {
  return {.after_step = [spoilt](Stage stage, Step& step) {
    for (Span& span : step.spans) {
      if (stage == spoilt && span.sampling.seed == victim && span.frame == 4) span.status = SlotStatus::Failed;
    }
  }};
}

// A copy of the endless model, in which the embedding of a one-token `word` starts with NaNs.
ModelSource model_that_chokes_on(std::string_view word, const std::filesystem::path& folder) {
  std::filesystem::copy(endless_model().name, folder, std::filesystem::copy_options::recursive);
  const SafetensorsFile weights(folder / "model.safetensors");
  const Tensor& table = weights.tensors().at("talker.model.text_embedding.weight");
  const std::byte* row =
      table.data + stored_bytes(table.type, tokenize(endless_model(), word).at(0).id * table.shape[1]);
  std::fstream file(folder / "model.safetensors", std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(reinterpret_cast<const char*>(row) - table.file->text().data()) << "\xFF\xFF\xFF\xFF";
  return {.name = folder};
}

TEST(Stopping, TheFrameLimitIsNeverSuccessUnlessItWasTheAim) {
  const Rig endless({.model = endless_model()}, {.queue_depth = 3});
  const Speech cut = hear(endless->speak("Hello.", {.raw = true, .max_frames = 5}));
  EXPECT_EQ(cut.stop_reason, StopReason::FrameLimit);
  EXPECT_EQ(cut.samples.size(), 5 * samples_per_frame);
  const Speech exact = hear(endless->speak("Hello.", frames_of(5)));
  EXPECT_EQ(exact.stop_reason, StopReason::Finished);
  EXPECT_EQ(exact.frames(), 5);
}

TEST(Stopping, TheFrameLimitCountsEveryUtterance) {
  const Rig rig({.model = echo_model()});
  const int first = static_cast<int>(echo_of({"The ferry leaves."}).size());
  const int all = first + static_cast<int>(echo_of({"The dawn."}).size());
  for (const int limit : {first - 1, first, first + 1, all - 1, all, all + 1}) {
    Stream stream = rig->open({.max_frames = limit});
    stream.write("The ferry leaves. The dawn.");
    stream.finish();
    const Speech speech = hear(stream);
    EXPECT_EQ(speech.frames(), std::min(limit, all));
    EXPECT_EQ(speech.stop_reason, limit < all ? StopReason::FrameLimit : StopReason::Finished) << limit;
  }
}

TEST(Stopping, ARunawayIsBoundedByItsText) {
  const Rig rig({.model = endless_model()});
  const Speech speech = hear(rig->speak("The"));
  EXPECT_EQ(speech.stop_reason, StopReason::FrameLimit);
  EXPECT_LT(speech.frames(), 100);
}

TEST(Stopping, ACancelFreesTheSlotWithinTwoFrames) {
  for (const int queue_depth : {1, 3}) {
    Rig rig({.model = endless_model(), .max_streams = 1}, {.queue_depth = queue_depth});
    rig.hold_after(3);
    Stream stream = rig->speak("Hello.", frames_of(300, victim));
    Stream next = rig->speak("Hello.", frames_of(2));
    rig.await_hold();
    EXPECT_EQ(rig->load().waiting, 1);
    stream.cancel();
    EXPECT_EQ(stream.stop_reason(), StopReason::Cancelled);
    EXPECT_FALSE(stream.read());
    rig.resume();
    EXPECT_EQ(hear(next).stop_reason, StopReason::Finished);
    EXPECT_LE(rig.work().frames[victim], 3 + 2);
    EXPECT_EQ(rig->load().running, 0);
  }
}

TEST(Stopping, ACancelReleasesAWaitingReader) {
  const Rig rig({.model = echo_model()});
  Stream stream = rig->open({.language = "en", .trim_silence = false});
  stream.write("The ferry ");
  ASSERT_TRUE(stream.read());
  const std::jthread canceller([&] { stream.cancel(); });
  EXPECT_EQ(hear(stream).stop_reason, StopReason::Cancelled);
}

TEST(Stopping, StreamsOutliveTheirSynthesizer) {
  Rig rig({.model = endless_model(), .max_streams = 1});
  Stream finished = rig->speak("Hello.", frames_of(2));
  Stream running = rig->speak("Hello.", frames_of(300));
  Stream waiting = rig->speak("Hello.", frames_of(2));
  Stream unwritten = rig->open({});
  ASSERT_TRUE(running.read());
  const std::jthread reader([&] { EXPECT_EQ(hear(waiting).stop_reason, StopReason::Cancelled); });
  rig.destroy_synthesizer();

  const Speech speech = hear(finished);
  EXPECT_EQ(speech.stop_reason, StopReason::Finished);
  EXPECT_EQ(speech.frames(), 2);
  EXPECT_EQ(hear(running).stop_reason, StopReason::Cancelled);
  unwritten.write("Hello.");
  unwritten.finish();
  EXPECT_EQ(hear(unwritten).stop_reason, StopReason::Cancelled);
}

TEST(Waiting, AnUnreadStreamPausesAlone) {
  Rig rig({.model = endless_model()});
  Stream unread = rig->speak("Hello.", frames_of(75, victim));
  const Speech other = hear(rig->speak("Hello.", frames_of(75)));
  EXPECT_EQ(other.frames(), 75);
  EXPECT_LE(rig.work().frames[victim], 64);
  const Speech resumed = hear(unread);
  EXPECT_EQ(resumed.frames(), 75);
  EXPECT_EQ(resumed.stop_reason, StopReason::Finished);
}

TEST(Waiting, TooLongForASlotIsOverloaded) {
  const Rig rig({.model = echo_model(), .max_streams = 1});
  Stream occupant = rig->open({.language = "en", .trim_silence = false});
  occupant.write("The ferry ");
  ASSERT_TRUE(occupant.read());
  Stream patient = rig->speak("Hello.", {.layout = Layout::Streaming});
  expect_failure(hear(rig->speak("Hello.", {.max_wait_seconds = 0.01})), ErrorCode::Overloaded);
  occupant.finish();
  EXPECT_EQ(hear(occupant).stop_reason, StopReason::Finished);
  EXPECT_EQ(hear(patient).stop_reason, StopReason::Finished);
}

TEST(Waiting, ASlowMachineHoldsSpeechBackAndWarnsOnce) {
  int warnings = 0;
  Rig rig({.model = endless_model(), .on_warning = [&](const std::string&) { ++warnings; }}, {.step_seconds = 0.05});
  Request request = frames_of(12);
  request.live = true;
  for (int turn = 0; turn < 2; ++turn) {
    rig.hold_after(5);
    Stream stream = rig->speak("Hello.", request);
    rig.await_hold();
    EXPECT_FALSE(stream.try_read());
    rig.resume();
    EXPECT_EQ(hear(stream).frames(), 12);
    EXPECT_EQ(warnings, 1);
  }
}

TEST(Failing, AValueThatIsNotANumberFailsOnlyItsStream) {
  const Speech expected = hear(Rig({.model = endless_model()})->speak("Hello.", frames_of(8)));
  for (const Plant& plant :
       {spoil_audio(NAN), spoil_audio(INFINITY), spoil_logits(Stage::Talker), spoil_logits(Stage::Predictor)}) {
    Rig rig({.model = endless_model()}, plant);
    rig.hold_after(0);
    Stream spoilt = rig->speak("Hello.", frames_of(8, victim));
    Stream neighbour = rig->speak("Hello.", frames_of(8));
    rig.resume();
    expect_failure(hear(spoilt), ErrorCode::Numerics);
    EXPECT_FALSE(spoilt.read());
    EXPECT_TRUE(hear(neighbour).is_same_as(expected));
    EXPECT_TRUE(hear(rig->speak("Hello.", frames_of(8))).is_same_as(expected));
  }
}

TEST(Failing, WhatAFailedStreamLeftInItsPagesHarmsNoLaterOne) {
  const TemporaryFolder folder;
  const Rig rig({.model = model_that_chokes_on(" dawn", folder.path())});
  Request request = frames_of(12);
  request.layout = Layout::Streaming;
  const Speech expected = hear(Rig({.model = endless_model()})->speak("Hello.", request));
  for (const Layout layout : {Layout::Streaming, Layout::Whole}) {
    expect_failure(hear(rig->speak("The ferry dawn, and many more words.", {.layout = layout})), ErrorCode::Numerics);
    EXPECT_TRUE(hear(rig->speak("Hello.", request)).is_same_as(expected));
  }
}

TEST(Failing, TheAudioBeforeAFailureComesFirstAndTheFailureWakesTheReader) {
  Rig rig({.model = endless_model(), .max_streams = 1}, spoil_audio(NAN));
  std::atomic<int> wakes = 0;
  Stream stream = rig->speak("Hello.", frames_of(8, victim));
  stream.on_ready([&] { ++wakes; });
  hear(rig->speak("Hello.", frames_of(1)));  // which waits for the only slot
  rig.destroy_synthesizer();

  wakes = 0;
  EXPECT_TRUE(stream.try_read());
  EXPECT_EQ(stream.stop_reason(), std::nullopt);
  EXPECT_EQ(wakes, 1);
  expect_failure(hear(stream), ErrorCode::Numerics);
}

TEST(Failing, ABackEndThatThrowsFailsTheStreamsInFlight) {
  const Speech expected = hear(Rig({.model = endless_model()})->speak("Hello.", frames_of(8)));
  for (const int queue_depth : {1, 3}) {
    const auto break_down = [](Stage, const Step& step) {
      if (step.spans[0].sampling.seed == victim && step.spans[0].frame == 3) throw std::runtime_error("no memory");
    };
    const Rig rig({.model = endless_model(), .max_streams = 1}, {.queue_depth = queue_depth, .after_step = break_down});
    Stream broken = rig->speak("Hello.", frames_of(8, victim));
    Stream next = rig->speak("Hello.", frames_of(8));
    expect_failure(hear(broken), ErrorCode::Device);
    EXPECT_TRUE(hear(next).is_same_as(expected));
  }
}

TEST(Trimming, LeadingSilenceGoesUnlessItIsAskedFor) {
  constexpr int silence = samples_per_frame * 3 / 2;
  const auto start_with_silence = [](Stage stage, Step& step) {
    if (stage != Stage::Codec) return;
    for (int at = step.spans[0].position * samples_per_frame; float& sample : step.values) {
      sample = at < silence ? 0 : 0.5F * std::cos(0.1F * static_cast<float>(at));
      ++at;
    }
  };
  const Rig rig({.model = endless_model()}, {.after_step = start_with_silence});
  const Speech kept = hear(rig->speak("Hello.", {.max_frames = 4, .trim_silence = false}));
  ASSERT_EQ(kept.samples.size(), 4 * samples_per_frame);
  EXPECT_EQ(hear(rig->speak("Hello.", {.raw = true, .max_frames = 4})).samples, kept.samples);

  const Speech trimmed = hear(rig->speak("Hello.", {.max_frames = 4}));
  EXPECT_EQ(trimmed.frames(), 4);
  const auto sound = std::ssize(kept.samples) - silence;
  ASSERT_GE(std::ssize(trimmed.samples), sound);
  EXPECT_LE(std::ssize(trimmed.samples), sound + 480);  // 20 ms
  EXPECT_TRUE(std::equal(kept.samples.end() - sound, kept.samples.end(), trimmed.samples.end() - sound));
}

}  // namespace
}  // namespace quaver
