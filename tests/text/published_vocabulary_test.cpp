#include "core/scratch.h"
#include "formats/json_file.h"
#include "support/testing.h"
#include "text/tokenizer.h"

namespace quaver {
namespace {

// The file's ids are those of official_encoder() in tools/compare_tokenizer.py.
TEST(PublishedVocabulary, GivesTheOfficialIds) {
  if (published_metadata().empty()) GTEST_SKIP() << "needs the published vocabulary: set QUAVER_PUBLISHED_METADATA";
  const TemporaryFolder cache;
  const Tokenizer tokenizer(published_metadata() / "text-tokenizer", DiskCache(cache.path()));
  EXPECT_FALSE(std::filesystem::is_empty(cache.path() / "packed"));
  EXPECT_EQ(tokenizer.size(), 151'643);
  EXPECT_EQ(tokenizer.token_bytes(77'091), "assistant");

  const nlohmann::json cases =
      read_json_file(QUAVER_TESTS_DIR "/text/official_ids.json", [](const nlohmann::json& json) { return json; });
  ASSERT_FALSE(cases.empty());
  for (const nlohmann::json& entry : cases) {
    EXPECT_EQ(tokenizer.encode(entry.at("text").get<std::string>()), entry.at("ids").get<std::vector<std::int32_t>>())
        << entry.at("text");
  }
}

}  // namespace
}  // namespace quaver
