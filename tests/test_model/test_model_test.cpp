#include "test_model/test_model.h"

#include <map>

#include "core/scratch.h"
#include "formats/json_file.h"
#include "support/testing.h"
#include "test_model/text_files.h"
#include "test_model/weights.h"
#include "text/tokenizer.h"

namespace quaver::test_model {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Listing = std::map<std::string, std::string>;  // the type and shape of each tensor

std::string contents(const fs::path& path) { return std::string(MappedFile(path, ErrorCode::Io).text()); }

class TestModel : public testing::Test {
 protected:
  fs::path make(const std::string& name, const TestModelOptions& options = {}) {
    make_test_model(folder.path() / name, options);
    return folder.path() / name;
  }

  TemporaryFolder folder;
};

TEST_F(TestModel, TheSeedDecidesTheWeights) {
  const fs::path first = make("first");
  const fs::path again = make("again");
  const fs::path other = make("other", {.seed = 1});
  for (const char* name : {"model.safetensors", "speech_tokenizer/model.safetensors"}) {
    EXPECT_TRUE(contents(first / name) == contents(again / name)) << name;
    EXPECT_FALSE(contents(first / name) == contents(other / name)) << name;
  }
}

TEST_F(TestModel, HasOutlierChannelsAndNoBiasOrScaleThatCouldBeLeftOut) {
  const fs::path model = make("model", {.size = "tiny-wide", .type = "base"});
  for (const char* file_name : {"model.safetensors", "speech_tokenizer/model.safetensors"}) {
    const SafetensorsFile file(model / file_name);
    int with_outliers = 0;
    for (const auto& [name, tensor] : file.tensors()) {
      if (tensor.shape.size() != 1 || name.ends_with("initialized")) continue;
      const std::vector<float> values = tensor.values();
      EXPECT_THAT(values, testing::Each(testing::Not(testing::AnyOf(0.0F, 1.0F)))) << name;
      if (!name.ends_with("_layernorm.weight") || name.starts_with("encoder")) continue;
      EXPECT_GT(std::ranges::max(values), 5) << name;
      ++with_outliers;
    }
    EXPECT_GE(with_outliers, 4);
  }
}

TEST_F(TestModel, TheBenchTextHas26Tokens) { EXPECT_EQ(Tokenizer(make("model")).encode(bench_text).size(), 26); }

TEST_F(TestModel, LeavesAFolderInUseAlone) {
  write_file(folder.path() / "used/config.json", "mine");
  EXPECT_THAT([&] { make("used"); }, fails_with(ErrorCode::Io, "not an empty folder"));
  EXPECT_EQ(contents(folder.path() / "used/config.json"), "mine");
}

TEST_F(TestModel, LeavesNothingOnFailure) {
  const auto expect_refusal = [&](const TestModelOptions& options, ErrorCode code, const char* words) {
    EXPECT_THAT([&] { make("new/model", options); }, fails_with(code, words));
    EXPECT_TRUE(fs::is_empty(folder.path()));
  };
  expect_refusal({.size = "tiny-ish"}, ErrorCode::InvalidArgument, "tiny, tiny-wide, 0.6b or 1.7b");
  expect_refusal({.type = "singer"}, ErrorCode::InvalidArgument, "custom_voice, voice_design or base");
  expect_refusal({.tokenizer_dir = folder.path()}, ErrorCode::InvalidArgument, "needs the size 0.6b or 1.7b");
  expect_refusal({.size = "0.6b", .tokenizer_dir = folder.path()}, ErrorCode::Io, "vocab.json");
}

Listing listing_of(const RandomTensors& tensors) {
  Listing listing;
  for (const TensorSpec& spec : tensors.specs()) {
    listing[spec.name] = concat(spec.type == NumberType::F32 ? "F32" : "BF16", "\t", join(spec.shape, ","));
  }
  return listing;
}

Listing published_listing(const fs::path& folder) {
  std::ifstream file(folder / (fs::exists(folder / "tensors.tsv") ? "tensors.tsv" : "tensors.derived.tsv"));
  Listing listing;
  for (std::string name; std::getline(file, name, '\t');) std::getline(file, listing[name]);
  listing.erase("name");  // the heading
  return listing;
}

class Published : public testing::Test {
 protected:
  void SetUp() override {
    if (published_metadata().empty()) GTEST_SKIP() << "needs the published configs: set QUAVER_PUBLISHED_METADATA";
  }

  const std::map<std::string, TestModelOptions> models = {
      {"Qwen3-TTS-12Hz-0.6B-Base", {"0.6b", "base"}},
      {"Qwen3-TTS-12Hz-0.6B-CustomVoice", {"0.6b", "custom_voice"}},
      {"Qwen3-TTS-12Hz-1.7B-Base", {"1.7b", "base"}},
      {"Qwen3-TTS-12Hz-1.7B-CustomVoice", {"1.7b", "custom_voice"}},
      {"Qwen3-TTS-12Hz-1.7B-VoiceDesign", {"1.7b", "voice_design"}}};
};

TEST_F(Published, TensorsAreThoseOfTheFullSizes) {
  for (const auto& [name, options] : models) {
    SCOPED_TRACE(name);
    const Blueprint plan = make_blueprint(options);
    EXPECT_THAT(listing_of(model_weights(plan, Ending::Never)),
                testing::ContainerEq(published_listing(published_metadata() / name)));
    EXPECT_THAT(listing_of(codec_weights(plan)),
                testing::ContainerEq(published_listing(published_metadata() / "Qwen3-TTS-Tokenizer-12Hz")));
  }
}

// Reading the published files and writing them out again must give the test model's files, and every value in those
// must be the published one.
TEST_F(Published, ConfigsAreThoseOfTheFullSizes) {
  for (const auto& [name, options] : models) {
    SCOPED_TRACE(name);
    const fs::path folder = published_metadata() / name;
    Blueprint plan = make_blueprint(options);
    const TextFiles ours = config_files(plan);
    plan.model = read_model_config(folder);
    plan.codec = read_codec_config(folder / "speech_tokenizer");
    EXPECT_EQ(config_files(plan), ours);

    for (const auto& [file, text] : ours) {
      const json published = json::parse(contents(folder / file)).flatten();
      const json values = json::parse(text).flatten();
      for (const auto& [key, value] : values.items()) {
        // The published files leave the speaker encoder's sizes to the official defaults, and name their spare tokens.
        const bool defaulted = key.starts_with("/speaker_encoder_config") && !published.contains(key);
        const bool spare = key.starts_with("/added_tokens_decoder") &&
                           (key.ends_with("special") || value.dump().starts_with("\"<|reserved"));
        if (defaulted || spare) continue;
        EXPECT_TRUE(published.contains(key) && published[key] == value) << file << key << " is not " << value.dump();
      }
    }
  }
}

}  // namespace
}  // namespace quaver::test_model
