#include <cmath>
#include <set>

#include "core/random.h"
#include "core/scratch.h"
#include "quaver/encoder.h"
#include "speech/reference_encoder.h"
#include "speech/rig.h"
#include "support/testing.h"
#include "test_model/test_model.h"

namespace quaver {
namespace {

std::vector<float> noise(std::size_t length) {
  std::vector<float> samples(length);
  for (std::size_t i = 0; i < length; ++i) samples[i] = random_uniform(length, i) - 0.5F;
  return samples;
}

class Encoders : public testing::Test {
 protected:
  ModelSource new_model(const std::string& size = "tiny", std::uint64_t seed = 0) {
    const std::filesystem::path path = folder_.path() / std::to_string(++models_);
    make_test_model(path, {.size = size, .type = "base", .seed = seed});
    return {.name = path};
  }

  static ReferenceEncoder open(const ModelSource& source, int threads = 1) {
    return {Checkpoint(source, ModelFiles::All), threads};
  }

 private:
  TemporaryFolder folder_;
  int models_ = 0;
};

TEST_F(Encoders, HaveAFingerprintThatFollowsTheWeightsOfBoth) {
  const ModelSource first = new_model();
  const ModelSource tuned = new_model("tiny", 1);
  const ModelSource mixed{.name = first.name, .codec_dir = tuned.name + "/speech_tokenizer"};
  std::set<std::string> all;
  for (const ModelSource& source : {first, tuned, mixed, new_model("tiny-wide")})
    all.insert(open(source).fingerprint());
  EXPECT_EQ(all.size(), 4);
  // Saved voices hold it, so a change here makes each of them be encoded again.
  EXPECT_EQ(open(first).fingerprint(), "986d2d06985a8b2d");
}

TEST_F(Encoders, KeepNothingOfEarlierOrAbandonedWork) {
  const ModelSource model = new_model();
  const std::vector<float> clip = noise(20'001);
  const ReferenceEncoding fresh = open(model).encode(clip, true, {}, /*raw=*/true);
  ASSERT_EQ(fresh.codes.size(), 11 * codes_per_frame);
  EXPECT_EQ(fresh.codes, encode_samples(model, clip));

  ReferenceEncoder used = open(model, 3);
  const auto abandon = [] { throw Error(ErrorCode::Overloaded, "stopping"); };
  for (int round = 0; round < 2; ++round) {  // while loading, then while running
    EXPECT_THAT([&] { used.encode(clip, true, abandon); }, fails_with(ErrorCode::Overloaded, "stopping"));
    used.encode(noise(30'000), true, {});
  }
  const ReferenceEncoding again = used.encode(clip, true, [] {}, /*raw=*/true);
  EXPECT_EQ(again.codes, fresh.codes);
  EXPECT_EQ(again.speaker_vector, fresh.speaker_vector);
}

TEST_F(Encoders, ReplaceOnlyTheirOwnEncoding) {
  const ModelSource model = new_model();
  Reference reference = encode_reference(model, {.samples = noise(4000), .encodings = {{.encoders = "other"}}});
  ASSERT_EQ(reference.encodings.size(), 2);
  EXPECT_TRUE(reference.encodings[1].codes.empty());

  reference.text = "Hello.";
  reference = encode_reference(model, reference);
  ASSERT_EQ(reference.encodings.size(), 2);
  EXPECT_EQ(reference.encodings[0].encoders, "other");
  EXPECT_FALSE(reference.encodings[1].codes.empty());
}

TEST_F(Encoders, RefuseWhatTheyCannotEncode) {
  ReferenceEncoder encoder = open(new_model());
  const auto expect_refusal = [](ReferenceEncoder& by, const std::vector<float>& samples, const char* words) {
    EXPECT_THAT([&] { by.encode(samples, true, {}); }, fails_with(ErrorCode::InvalidArgument, words));
  };
  EXPECT_EQ(encoder.encode(noise(1280), false, {}).speaker_vector.size(), 64);
  expect_refusal(encoder, noise(1279), "needs 1280");
  expect_refusal(encoder, std::vector<float>(2000, NAN), "not finite");
  expect_refusal(encoder, std::vector<float>(max_encoded_seconds * reference_sample_rate + 1), "longer than");

  ReferenceEncoder presets = open(endless_model());
  expect_refusal(presets, noise(2000), "Base model");
  EXPECT_EQ(presets.codes(noise(1)).size(), codes_per_frame);
}

}  // namespace
}  // namespace quaver
