#include "text/tokenizer.h"

#include <algorithm>
#include <future>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/random.h"
#include "core/scratch.h"
#include "support/testing.h"
#include "text/utf16.h"

namespace quaver {
namespace {

using testing::ElementsAre;
using Merges = std::vector<std::pair<std::string, std::string>>;

std::string spell(std::string_view bytes) {
  icu::UnicodeString spelling;
  for (const unsigned char byte : bytes) {
    spelling.append(byte <= 32 ? 256 + byte : byte == 173 ? 323 : byte >= 127 && byte <= 160 ? 162 + byte : byte);
  }
  return to_utf8(spelling);
}

// A vocabulary in which each byte's id is its value.
class SmallVocabulary : public testing::Test {
 protected:
  void write(const Merges& merges) {
    for (int byte = 0; byte < 256; ++byte) tokens_[spell(std::string(1, static_cast<char>(byte)))] = byte;
    std::string lines;
    for (const auto& [left, right] : merges) {
      tokens_.emplace(spell(left + right), tokens_.size());
      lines += spell(left) + " " + spell(right) + "\n";
    }
    write_file(folder_.path() / "vocab.json", tokens_.dump());
    write_file(folder_.path() / "merges.txt", lines);
  }

  [[nodiscard]] std::vector<std::string> split(std::string_view text) const {
    const Tokenizer tokenizer(folder_.path());
    std::vector<std::string> tokens;
    for (const std::int32_t id : tokenizer.encode(text)) tokens.push_back(tokenizer.token_bytes(id));
    return tokens;
  }

  auto loading(const char* file, const std::string& contents) {
    write_file(folder_.path() / file, contents);
    return [this] { const Tokenizer tokenizer(folder_.path()); };
  }

  TemporaryFolder folder_;
  nlohmann::json tokens_;
};

TEST_F(SmallVocabulary, MergesByRankAndThenFromTheLeft) {
  write({{"b", "c"}, {"a", "b"}, {"a", "a"}});
  EXPECT_THAT(split("abc"), ElementsAre("a", "bc"));
  EXPECT_THAT(split("aaa"), ElementsAre("aa", "a"));
  EXPECT_THAT(split(""), ElementsAre());
  EXPECT_EQ(Tokenizer(folder_.path()).size(), 259);
}

TEST_F(SmallVocabulary, MergesOnlyWithinAPiece) {
  write({{"1", "2"}, {"S", "a"}, {"'", "S"}, {" ", " "}, {" ", "a"}, {"a", "."}, {".", "\n"}});
  EXPECT_THAT(split("12"), ElementsAre("1", "2"));
  EXPECT_THAT(split("'Sa"), ElementsAre("'S", "a"));
  EXPECT_THAT(split("   a.\n"), ElementsAre("  ", " a", ".\n"));
}

TEST_F(SmallVocabulary, ComposesCharacters) {
  write({{"\xC3", "\xA9"}});
  EXPECT_THAT(split("e\u0301"), ElementsAre("é"));
}

TEST_F(SmallVocabulary, AgreesWithMergingOnePairAtATime) {
  std::uint64_t counter = 0;
  const auto draw = [&](std::size_t count) { return random_bits(7, counter++) % count; };
  std::vector<std::string> known = {"a", "b", "c"};
  Merges merges;
  while (merges.size() < 60) {
    const std::string left = known[draw(known.size())];
    const std::string right = known[draw(known.size())];
    if (left.size() + right.size() > 5 || std::ranges::count(known, left + right) != 0) continue;
    merges.emplace_back(left, right);
    known.push_back(left + right);
  }
  write(merges);

  for (int trial = 0; trial < 200; ++trial) {
    std::vector<std::string> expected(1 + draw(40));
    for (std::string& letter : expected) letter = known[draw(3)];
    const std::string word = join(expected, "");
    for (auto merge = merges.begin(); merge != merges.end();) {
      const std::array pair = {merge->first, merge->second};
      const auto found = std::ranges::search(expected, pair).begin();
      ++merge;
      if (found == expected.end()) continue;
      *found += found[1];
      expected.erase(found + 1);
      merge = merges.begin();
    }
    ASSERT_EQ(split(word), expected) << word;
  }
}

TEST_F(SmallVocabulary, TakesVeryLongRuns) {
  write({{"a", "a"}, {" ", " "}, {"!", "!"}, {"\n", "\n"}});
  const Tokenizer tokenizer(folder_.path());
  for (const char byte : {'a', ' ', '!', '\n'})
    EXPECT_EQ(tokenizer.encode(std::string(1'000'000, byte)).size(), 500'000);
}

TEST_F(SmallVocabulary, IsSharedBetweenThreads) {
  write({{"a", "b"}});
  const Tokenizer tokenizer(folder_.path());
  const std::string text = join(std::vector<std::string>(5000, "ab, я"));
  auto other = std::async(std::launch::async, [&] { return tokenizer.encode(text); });
  const std::vector<std::int32_t> ids = tokenizer.encode(text);
  EXPECT_EQ(other.get(), ids);
}

TEST_F(SmallVocabulary, RefusesInvalidTextAndUnknownIds) {
  write({});
  const Tokenizer tokenizer(folder_.path());
  EXPECT_THAT([&] { return tokenizer.encode("ab\xFF"); }, fails_with(ErrorCode::InvalidArgument, "not valid UTF-8"));
  EXPECT_THAT([&] { return tokenizer.token_bytes(256); }, fails_with(ErrorCode::InvalidArgument, "256"));
  EXPECT_THAT([&] { return tokenizer.token_bytes(-1); }, fails_with(ErrorCode::InvalidArgument, "-1"));
}

TEST_F(SmallVocabulary, ToleratesAVersionLineAndCrLf) {
  write({{"a", "b"}, {"#", "#"}});
  write_file(folder_.path() / "merges.txt", "#version: 0.2\r\na b\r\n# #");
  EXPECT_THAT(split("ab##"), ElementsAre("ab", "##"));
}

TEST_F(SmallVocabulary, RefusesDamagedTokens) {
  write({});
  for (const char* json : {"", "7", "[1]", R"({"a":0,)", R"({"a":-1})", R"({"a":"0"})", R"({"a":{"b":0}})"}) {
    EXPECT_THAT(loading("vocab.json", json), fails_with(ErrorCode::BadModel, "JSON object")) << json;
  }
  EXPECT_THAT(loading("vocab.json", "{}"), fails_with(ErrorCode::BadModel, "no token for the byte 0"));
  EXPECT_THAT(loading("vocab.json", R"({"a":0,"b":0})"), fails_with(ErrorCode::BadModel, "two tokens"));
  EXPECT_THAT(loading("vocab.json", R"({"a":99999999999})"), fails_with(ErrorCode::BadModel, "at most"));
  EXPECT_THAT(loading("vocab.json", R"({"語":0})"), fails_with(ErrorCode::BadModel, "alphabet"));
  EXPECT_THAT([&] { Tokenizer{folder_.path() / "absent"}; }, fails_with(ErrorCode::BadModel, "vocab.json"));
}

TEST_F(SmallVocabulary, RefusesDamagedMerges) {
  Merges merges;
  for (char right = '!'; right <= '~'; ++right) merges.emplace_back("a", std::string(1, right));
  write(merges);
  for (const std::string line : {"ab", "b c", "a b c", "a ", "a \xFF"}) {
    EXPECT_THAT(loading("merges.txt", "a b\n" + line), fails_with(ErrorCode::BadModel, "line 2")) << line;
  }
  EXPECT_THAT(loading("merges.txt", "a b\n"), fails_with(ErrorCode::BadModel, "cut short"));
}

}  // namespace
}  // namespace quaver
