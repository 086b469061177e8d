#include "hub/hub.h"

#include "core/scratch.h"
#include "hub/mock_hub.h"
#include "hub/names.h"
#include "hub/settings.h"
#include "support/testing.h"

namespace quaver {
namespace {

// An empty home and working folder, with no hub variable but the mock's address.
class Hub : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME", "HF_TOKEN",
                             "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN",
                             "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_HUB_DOWNLOAD_TIMEOUT"}) {
      unsetenv(name);
    }
    setenv("HOME", home_.path().c_str(), 1);
    setenv("HF_ENDPOINT", (hub_.url() + "/").c_str(), 1);
    current_path(home_.path());
  }
  void TearDown() override { current_path(start_); }

  static HubSettings after_setting(const char* name, const char* value) {
    setenv(name, value, 1);
    return hub_settings_from_environment();
  }
  static auto locating(const std::string& name) {
    return [=] { return locate_model(name, ModelFiles::All, {}); };
  }

  const std::filesystem::path start_ = std::filesystem::current_path();
  TemporaryFolder home_;
  MockHub hub_{{{"config.json", "{}"}, {"model.safetensors", "weights"}}};
};

TEST_F(Hub, KnowsShortNamesInAnyCase) {
  EXPECT_EQ(hub_id("0.6b"), "Qwen/Qwen3-TTS-12Hz-0.6B-CustomVoice");
  EXPECT_EQ(hub_id("1.7B"), "Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice");
  EXPECT_EQ(hub_id("VoiceDesign"), "Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign");
  for (const std::string name :
       {"0.6B-CustomVoice", "1.7B-CustomVoice", "1.7B-VoiceDesign", "0.6B-Base", "1.7B-Base"}) {
    EXPECT_EQ(hub_id(name), "Qwen/Qwen3-TTS-12Hz-" + name);
  }
  EXPECT_THAT(locating("3b"), fails_with(ErrorCode::BadModel, "0.6b, 1.7b, 0.6b-customvoice"));
}

TEST_F(Hub, PrefersAFolder) {
  for (const char* name : {"0.6b", "owner/name"}) {
    std::filesystem::create_directories(name);
    EXPECT_EQ(locating(name)(), name);
  }
  EXPECT_TRUE(hub_.requests().empty());
}

TEST_F(Hub, NeverAsksForAMissingPath) {
  write_file("models/file", "");
  for (const char* name : {"./x", "../x-y/z", "/absent/x", "~/x", "a/b/c", "a/", "a/..", "a b/c", "models/tpyo"}) {
    EXPECT_THAT(locating(name), fails_with(ErrorCode::BadModel, "no model folder")) << name;
  }
  EXPECT_THAT(locating("models/file"), fails_with(ErrorCode::BadModel, "is a file"));
  EXPECT_TRUE(hub_.requests().empty());
}

TEST_F(Hub, DownloadsAnIdIntoTheDefaultCache) {
  EXPECT_EQ(locating("owner/name")(),
            home_.path() / ".cache/huggingface/hub/models--owner--name/snapshots" / MockHub::commit);
}

TEST_F(Hub, PlacesTheCacheByTheMostSpecificVariable) {
  EXPECT_EQ(after_setting("XDG_CACHE_HOME", "/xdg").cache, "/xdg/huggingface/hub");
  EXPECT_EQ(after_setting("HF_HOME", "~/hf").cache, home_.path() / "hf/hub");
  EXPECT_EQ(after_setting("HUGGINGFACE_HUB_CACHE", "/old").cache, "/old");
  unsetenv("HOME");
  EXPECT_EQ(after_setting("HF_HUB_CACHE", "/new").cache, "/new");
  EXPECT_THAT([] { after_setting("HF_HUB_CACHE", "~/new"); }, fails_with(ErrorCode::Io, "HOME is not set"));
}

TEST_F(Hub, TakesTheTokenFromItsVariableOrElseItsFile) {
  write_file(".cache/huggingface/token", "stored\r\n");
  write_file("./other", "elsewhere");
  EXPECT_EQ(after_setting("HF_TOKEN", "").token, "stored");
  EXPECT_EQ(after_setting("HF_TOKEN_PATH", "~/other").token, "elsewhere");
  EXPECT_EQ(after_setting("HF_TOKEN", " given\n").token, "given");
  EXPECT_EQ(after_setting("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1").token, "");
}

TEST_F(Hub, ReadsTheOfflineSwitchAndTheTimeout) {
  for (const char* yes : {"1", "ON", "Yes", "true"}) EXPECT_TRUE(after_setting("HF_HUB_OFFLINE", yes).offline) << yes;
  EXPECT_FALSE(after_setting("HF_HUB_OFFLINE", "0").offline);
  EXPECT_EQ(after_setting("HF_HUB_DOWNLOAD_TIMEOUT", "90").stall_timeout.count(), 90);
  EXPECT_THAT([] { after_setting("HF_HUB_DOWNLOAD_TIMEOUT", "soon"); }, fails_with(ErrorCode::InvalidArgument, "soon"));
}

}  // namespace
}  // namespace quaver
