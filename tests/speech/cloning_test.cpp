// Which checkpoint a voice picks, and what is kept of a reference.

#include <cmath>
#include <cstdlib>
#include <set>
#include <thread>
#include <tuple>

#include "core/fail.h"
#include "core/random.h"
#include "core/scratch.h"
#include "quaver/voice.h"
#include "speech/rig.h"
#include "support/testing.h"

namespace quaver {
namespace {

std::shared_ptr<const Reference> recording(int kind, const char* text = "The ferry leaves at dawn.") {
  Reference reference{.samples = std::vector<float>(2 * reference_sample_rate + 1000 * kind), .text = text};
  for (float at = 0; float& sample : reference.samples) {
    sample = 0.3F * std::sin(0.02F * static_cast<float>(kind + 1) * at) * std::sin(0.001F * at);
    ++at;
  }
  return std::make_shared<const Reference>(std::move(reference));
}

Request clone_of(std::shared_ptr<const Reference> reference, Layout layout = Layout::Whole) {
  Request request = frames_of(6);
  request.reference = std::move(reference);
  request.layout = layout;
  return request;
}

TEST(Cloning, TheCodecGoesOnFromTheReferenceAndNoneOfItIsHeard) {
  Rig rig({.model = base_model()});
  const std::shared_ptr<const Reference> encoded = rig->prepare(clone_of(recording(0)));
  std::vector<std::int32_t> codes = encoded->encodings.at(0).codes;
  EXPECT_EQ(codes.size() / codes_per_frame, 32) << "2 s, and half a second of silence";

  const Work before = rig.work();
  const Speech speech = hear(rig->speak("Hello.", clone_of(recording(0))));
  EXPECT_EQ(rig.work().codec_rows - before.codec_rows, 6) << "its state is kept";
  codes.insert(codes.end(), speech.codes.begin(), speech.codes.end());
  const std::vector<float> whole = hear(rig->decode(codes)).samples;
  ASSERT_EQ(speech.samples.size(), 6 * samples_per_frame);
  EXPECT_TRUE(std::equal(speech.samples.rbegin(), speech.samples.rend(), whole.rbegin()));
}

TEST(Cloning, ManyAtOnceEqualTheirSoloRunsWithoutCaches) {
  // More than the codec keeps states for.
  std::vector<Request> requests;
  requests.reserve(20);
  for (int i = 0; i < 20; ++i) {
    requests.push_back(
        clone_of(recording(i, i == 3 ? "" : "The ferry leaves."), i % 2 == 0 ? Layout::Whole : Layout::Streaming));
  }
  const Rig solo({.model = base_model(), .max_streams = 1, .prefix_cache = false});
  std::vector<Speech> expected;
  for (Request& request : requests) {
    request.reference = solo->prepare(request);
    expected.push_back(hear(solo->speak("Hello.", request)));
  }
  EXPECT_FALSE(expected[0].is_same_as(expected[2]));

  const Rig rig({.model = base_model()}, {.queue_depth = 2});
  std::vector<Stream> streams;
  for (int round = 0; round < 2; ++round) {
    for (const Request& request : requests) streams.push_back(rig->speak("Hello.", request));
  }
  for (std::size_t i = 0; i < streams.size(); ++i) {
    EXPECT_TRUE(hear(streams[i]).is_same_as(expected[i % requests.size()])) << i;
  }
}

TEST(Cloning, ALongTextGoesInShortPassagesWithTheSamplingThatWasAskedFor) {
  std::set<std::tuple<float, int, float>> settings;
  int most_rows = 0;
  const auto watch = [&](Stage stage, Step& step) {
    for (const Span& span : stage == Stage::Talker ? step.spans : std::vector<Span>()) {
      settings.emplace(span.sampling.temperature, span.sampling.top_k, span.sampling.top_p);
      most_rows = std::max(most_rows, span.position + span.rows);
    }
  };
  {
    const Rig rig({.model = base_model()}, {.after_step = watch});
    const Request request{.talker = {.temperature = 0.25F, .top_k = 7, .top_p = 0.5F},
                          .max_frames = 8,
                          .reference = recording(0),
                          .buffered = true};
    const std::string text = join(std::vector<std::string>(50, "The ferry leaves the northern harbour."), " ");
    EXPECT_EQ(hear(rig->speak(text, request)).frames(), 8);
  }
  EXPECT_THAT(settings, testing::ElementsAre(std::tuple(0.25F, 7, 0.5F)));
  EXPECT_GT(most_rows, 100) << "a passage's text all comes before its first frame";
  EXPECT_LT(most_rows, 400);
}

TEST(Cloning, LiveTextIsTakenInWholeSentences) {
  const Rig rig({.model = base_model()});
  const Request request{.seed = 1, .max_frames = 4, .reference = recording(0)};
  Stream stream = rig->open(request);
  for (const char* fragment : {"The ferry ", "leaves at ", "dawn."}) stream.write(fragment);
  stream.finish();
  EXPECT_TRUE(hear(stream).is_same_as(hear(rig->speak("The ferry leaves at dawn.", request))));
}

TEST(Cloning, ASpeakerVectorStandsForItsRecording) {
  const Rig rig({.model = base_model()});
  Request request = clone_of(recording(0));
  request.speaker_vector_only = true;
  Reference vector{.speaker_vector = rig->prepare(request)->encodings.at(0).speaker_vector};
  const Speech speech = hear(rig->speak("Hello.", request));
  EXPECT_TRUE(hear(rig->speak("Hello.", clone_of(std::make_shared<Reference>(vector)))).is_same_as(speech));
  EXPECT_FALSE(hear(rig->speak("Hello.", clone_of(recording(0)))).is_same_as(speech));

  vector.speaker_vector.pop_back();
  EXPECT_THAT([&] { (void)rig->speak("Hello.", clone_of(std::make_shared<Reference>(vector))); },
              fails_with(ErrorCode::InvalidArgument, "speaker vector of"));
}

TEST(Cloning, AnEncodingIsUsedOnlyIfItIsThisModelsAndSound) {
  const Rig rig({.model = base_model()});
  Reference reference = *Rig({.model = base_model()})->prepare(clone_of(recording(0)));
  reference.encodings[0].codes[5] = 1'000'000;
  EXPECT_THAT([&] { (void)rig->speak("Hello.", clone_of(std::make_shared<Reference>(reference))); },
              fails_with(ErrorCode::InvalidArgument, "codes run from"));
  reference.encodings[0].encoders = "another";
  EXPECT_EQ(hear(rig->speak("Hello.", clone_of(std::make_shared<Reference>(reference)))).frames(), 6);
}

TEST(Cloning, ASynthesizerMayBeDestroyedWhileItEncodes) {
  Rig rig({.model = base_model()});
  std::vector<Stream> streams;
  streams.reserve(4);
  for (int i = 0; i < 4; ++i) streams.push_back(rig->speak("Hello.", clone_of(recording(i))));
  rig.destroy_synthesizer();
  EXPECT_EQ(hear(streams.back()).stop_reason, StopReason::Cancelled);
}

TEST(Design, TheFirstSpeechBecomesTheReferenceForTheRest) {
  const std::string first =
      "The ferry leaves the northern harbour at dawn, so bring a warm coat and enough bread for two days.";
  const Request request{.instruct = "A calm voice.", .layout = Layout::Streaming, .seed = 1, .trim_silence = false};
  const Rig rig({.model = design_model()});
  const Speech opening = hear(rig->speak(first, request));
  const Speech all = hear(rig->speak(first + R"(<break time="0ms"/>The northern harbour at dawn.)", request));
  EXPECT_EQ(all.stop_reason, StopReason::Finished);

  Request rest = request;
  rest.seed = random_bits(1, 1);
  rest.reference = std::make_shared<Reference>(Reference{.text = first, .encodings = {{.codes = opening.codes}}});
  Stream stream = rig->speak("The northern harbour at dawn.", rest);
  EXPECT_TRUE(hear(stream, opening).is_same_as(all));
}

TEST(Casting, TheVoicePicksAmongNamedModelsWhichAreNeverSwapped) {
  const auto say = [](const Rig& rig, const Request& request) { return hear(rig->speak("Hello.", request)); };
  Request described = frames_of(3);
  described.instruct = "A calm voice.";
  const Rig all({.model = base_model(), .more_models = {wide_model(), design_model()}});
  const Rig wide({.model = wide_model()});
  const Rig base({.model = base_model()});
  EXPECT_TRUE(say(all, frames_of(3)).is_same_as(say(wide, frames_of(3))));
  EXPECT_TRUE(say(all, described).is_same_as(say(Rig({.model = design_model()}), described)));
  EXPECT_TRUE(say(all, clone_of(recording(0))).is_same_as(say(base, clone_of(recording(0)))));
  const Speech by_default = say(wide, described);
  described.voice = "ryan";
  EXPECT_TRUE(say(all, described).is_same_as(by_default));

  EXPECT_THAT([&] { say(wide, clone_of(recording(0))); }, fails_with(ErrorCode::InvalidArgument, "0.6b-base"));
  EXPECT_THAT([&] { say(base, frames_of(3)); }, fails_with(ErrorCode::InvalidArgument, "reference audio"));
}

TEST(Casting, IdleModelsAreUnloadedAndComeBackAsTheyAreNeeded) {
  Rig rig({.model = base_model(), .more_models = {endless_model()}, .unload_after_seconds = 0.01});
  const Speech clone = hear(rig->speak("Hello.", clone_of(recording(0))));
  const Speech preset = hear(rig->speak("Hello.", frames_of(3)));
  for (int round = 0; round < 2; ++round) {
    while (rig.work().modules > 0) std::this_thread::yield();
    Stream stream = rig->speak("Hello.", frames_of(3));
    EXPECT_TRUE(hear(stream).is_same_as(preset));
    EXPECT_EQ(rig.work().modules, 2);
    EXPECT_TRUE(hear(rig->speak("Hello.", clone_of(recording(0)))).is_same_as(clone));
    EXPECT_EQ(rig.work().modules, 3);
  }
}

// A folder that has a default model's name stands for it.
TEST(Casting, AnotherKindOfCheckpointIsLoadedBesideRunningStreams) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  setenv("HF_HUB_CACHE", folder.path().c_str(), 1);
  fs::create_directory_symlink(endless_model().name, "0.6b");
  {
    Rig rig({.downloads_on_demand = false});
    const Request clone = clone_of(recording(0));
    EXPECT_THAT([&] { (void)rig->speak("Hello.", clone); },
                fails_with(ErrorCode::BadModel, "quaver pull --model 0.6b-base"));
    fs::create_directory_symlink(base_model().name, "0.6b-base");
    Stream running = rig->speak("Hello.", frames_of(60));
    EXPECT_TRUE(
        hear(rig->speak("Hello.", clone)).is_same_as(hear(Rig({.model = base_model()})->speak("Hello.", clone))));
    EXPECT_TRUE(hear(running).is_same_as(hear(rig->speak("Hello.", frames_of(60)))));
    EXPECT_EQ(rig.work().modules, 3) << "the codec is shared";
  }
  fs::current_path(before);
}

}  // namespace
}  // namespace quaver
