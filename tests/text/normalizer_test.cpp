// normalizer/ has a file of cases for each language: "written → spoken", or one text that must stay as it is.

#include "text/normalize/normalizer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace quaver {
namespace {

const std::filesystem::path cases_folder = QUAVER_TESTS_DIR "/text/normalizer";

std::vector<std::string> languages() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(cases_folder)) names.push_back(file.path().stem());
  return names;
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

class Normalizer : public testing::TestWithParam<std::string> {
 protected:
  Normalizer() {
    const std::string arrow = " → ";
    std::ifstream file(cases_folder / (GetParam() + ".txt"));
    for (std::string line; std::getline(file, line);) {
      if (line.empty() || line.starts_with("# ")) continue;
      const std::size_t at = line.find(arrow);
      cases_.emplace_back(line.substr(0, at), at == std::string::npos ? line : line.substr(at + arrow.size()));
      std::ranges::copy(words_of(cases_.back().first), std::back_inserter(vocabulary_));
    }
  }

  static std::string spoken(const std::string& text) { return normalize_sentence(text, GetParam()); }

  // Words of the cases, in an order that no rule was written for. Neighbours often stay together.
  std::vector<std::string> shuffled_words(std::size_t count) {
    std::vector<std::string> words;
    for (std::size_t at = random_(); words.size() < count; at = random_() % 2 == 0 ? at + 1 : random_()) {
      words.push_back(vocabulary_[at % vocabulary_.size()]);
    }
    return words;
  }

  std::vector<std::pair<std::string, std::string>> cases_;
  std::vector<std::string> vocabulary_;
  std::mt19937 random_{7};
};

TEST_P(Normalizer, ReadsItsCases) {
  ASSERT_FALSE(cases_.empty());
  for (const auto& [written, expected] : cases_) EXPECT_EQ(spoken(written), expected) << written;
}

TEST_P(Normalizer, KeepsEveryOrdinaryWordInOrder) {
  constexpr std::array gaps = {" ", " ", " ", "", "-", "/", ".", ", "};
  const auto gap = [&] { return std::string(gaps[random_() % gaps.size()]); };
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    std::vector<std::string> ordinary;
    for (const std::string& word : shuffled_words(8)) {
      text += word + gap();
      if (random_() % 3 != 0) continue;
      ordinary.push_back(std::string(random_() % 2 == 0 ? "Zebra" : "zebra") +
                         static_cast<char>('a' + ordinary.size()));
      text += ordinary.back() + gap();
    }
    const std::string said = spoken(text);
    std::size_t at = 0;
    for (const std::string& word : ordinary) {
      at = said.find(word, at);
      ASSERT_NE(at, std::string::npos) << word << " of: " << text << "\nin: " << said;
    }
  }
}

TEST_P(Normalizer, KeepsPlainWordsWhateverFollows) {
  std::size_t released = 0;
  for (int round = 0; round < 10000; ++round) {
    std::string text;
    std::size_t plain = 0;
    for (const std::string& word : shuffled_words(6)) {
      if (plain == text.size() && is_plain_word(word, GetParam())) plain += word.size() + 1;
      text += word + ' ';
    }
    ASSERT_EQ(spoken(text).substr(0, plain), text.substr(0, plain)) << text;
    released += plain;
  }
  EXPECT_GT(released, 0U);
}

// Work that grew with the square of the length would take minutes.
TEST_P(Normalizer, TakesLongRunsOfAnything) {
  for (const std::string piece : {"1", "1,", "100 ", "1-", "a.", "a@", "-", "$", "(", "I ", "\xFF", "\xD0"}) {
    std::string text;
    while (text.size() < 50000) text += piece;
    EXPECT_TRUE(spoken(text + " zebra").ends_with("zebra")) << piece;
  }
}

INSTANTIATE_TEST_SUITE_P(Languages, Normalizer, testing::ValuesIn(languages()),
                         [](const auto& language) { return language.param; });

std::uint64_t english_value(std::string words) {
  std::map<std::string, std::uint64_t> values;
  for (const std::string& word :
       words_of("zero one two three four five six seven eight nine ten eleven twelve thirteen "
                "fourteen fifteen sixteen seventeen eighteen nineteen twenty")) {
    values.emplace(word, values.size());
  }
  for (const std::string& word : words_of("thirty forty fifty sixty seventy eighty ninety")) {
    values.emplace(word, (values.size() - 18) * 10);
  }
  const std::map<std::string, std::uint64_t> powers = {
      {"thousand", 1'000}, {"million", 1'000'000}, {"billion", 1'000'000'000}, {"trillion", 1'000'000'000'000}};
  std::ranges::replace(words, '-', ' ');
  std::uint64_t total = 0;
  std::uint64_t group = 0;
  for (const std::string& word : words_of(words)) {
    if (powers.contains(word)) {
      total += std::exchange(group, 0) * powers.at(word);
    } else if (!word.starts_with("dollar")) {
      group = word == "hundred" ? group * 100 : group + values.at(word);
    }
  }
  return total + group;
}

TEST(EnglishNormalizer, KeepsTheValueOfAnyAmount) {
  std::mt19937_64 random(7);
  for (int round = 0; round < 1000; ++round) {
    std::string digits(1, static_cast<char>('1' + random() % 9));
    for (auto more = random() % 15; more > 0; --more) digits += "0000123456789"[random() % 13];
    ASSERT_EQ(english_value(normalize_sentence("$" + digits, "english")), std::stoull(digits));
  }
}

TEST(EnglishNormalizer, HoldsBackOnlyWordsThatMayChange) {
  for (const std::string& word : words_of("I The well-known \"don't,\" (yes) no No may end. café")) {
    EXPECT_TRUE(is_plain_word(word, "english")) << word;
  }
  for (const std::string& word : words_of("5 A4 Dr. No. Jan USD $ XIV Chapter example.com a@b &")) {
    EXPECT_FALSE(is_plain_word(word, "english")) << word;
  }
}

TEST(NormalizeSentence, LeavesALanguageWithoutRulesAlone) {
  EXPECT_EQ(normalize_sentence("Dr. 5 $", "klingon"), "Dr. 5 $");
  EXPECT_TRUE(is_plain_word("5", "klingon"));
  EXPECT_EQ(normalize_sentence({}, "english"), "");
}

}  // namespace
}  // namespace quaver
