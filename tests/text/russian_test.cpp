#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "text/normalize/normalizer.h"
#include "text/normalize/russian/grammar.h"
#include "text/normalize/words.h"

namespace quaver::normalize::russian {
namespace {

constexpr std::array<const char*, case_count> icu_cases = {"",          "-genitive", "-dative", "-accusative",
                                                           "-ablative", "-locative"};
constexpr std::array icu_genders = {"-masculine", "-feminine", "-neuter"};

std::string without_yo(std::string words) {
  for (std::size_t at = 0; (at = words.find("ё")) != std::string::npos;) words.replace(at, 2, "е");
  return words;
}

void for_each_form(const std::string& kind, const auto& check) {
  for (std::size_t gender = 0; gender < icu_genders.size(); ++gender) {
    for (int in = 0; in < case_count; ++in) {
      const std::string rule_set = kind + icu_genders[gender] + icu_cases[in];
      SCOPED_TRACE(rule_set);
      check(NumberWords("ru", rule_set.c_str()), Form{static_cast<Case>(in), static_cast<Gender>(gender)});
    }
  }
}

TEST(RussianNumerals, CardinalsAgreeWithIcu) {
  std::mt19937_64 random(7);
  for_each_form("%spellout-cardinal", [&](const NumberWords& icu, Form form) {
    for (std::int64_t round = 1; round < 1200; ++round) {
      const std::int64_t value = round < 1000 ? round : 2000 + static_cast<std::int64_t>(random() % 999'000'000'000);
      const std::string expected = icu(value);
      // ICU 72 leaves 20 and 30 undeclined there.
      if (form.grammatical_case == Prepositional && expected.find("дцать") != std::string::npos) continue;
      EXPECT_EQ(without_yo(cardinal(value, form)), expected);
    }
  });
}

TEST(RussianNumerals, OrdinalsAgreeWithIcu) {
  for_each_form("%spellout-ordinal", [&](const NumberWords& icu, Form form) {
    for (std::int64_t value = 1; value < 300; ++value) {
      const Case in = form.grammatical_case;
      const bool icu_72_is_wrong = value % 100 == 0 || value % 100 == 80 || (in == Dative && value % 10 == 3) ||
                                   (in == Prepositional && value % 100 == 40);
      if (icu_72_is_wrong) continue;
      EXPECT_EQ(without_yo(ordinal(value, form)), icu(value));
    }
  });
}

TEST(RussianNumerals, OrdinalsThatIcuGetsWrong) {
  EXPECT_EQ(ordinal(1900, {Prepositional}), "тысяча девятисотом");
  EXPECT_EQ(ordinal(40, {Prepositional}), "сороковом");
  EXPECT_EQ(ordinal(300, {Genitive, Feminine}), "трёхсотой");
  EXPECT_EQ(ordinal(83, {Dative}), "восемьдесят третьему");
  EXPECT_EQ(ordinal(80, {Nominative, Neuter}), "восьмидесятое");
  EXPECT_EQ(ordinal(25'000), "двадцатипятитысячный");
  EXPECT_EQ(ordinal(2'001'000), "два миллиона однотысячный");
  EXPECT_EQ(ordinal(1'000'000, {Dative}), "миллионному");
}

TEST(RussianNormalizer, ReadsARussianPhraseInAnEnglishSentence) {
  EXPECT_EQ(normalize_sentence("He said купи 2 книги and left with 2 books.", "english"),
            "He said купи две книги and left with two books.");
  EXPECT_EQ(normalize_sentence("It costs 100 рублей in Moscow.", "english"), "It costs сто рублей in Moscow.");
  EXPECT_EQ(normalize_sentence("I saw Москва 3 times.", "english"), "I saw Москва three times.");
}

TEST(RussianNormalizer, HoldsBackOnlyWordsThatMayChange) {
  for (const std::string_view word : words_of("К в с из-за «Привет», рис дом. рублей Windows")) {
    EXPECT_TRUE(is_plain_word(word, "russian")) << word;
  }
  for (const std::string_view word : words_of("21 т. ул. г-н № ХХ XIX марта Dr.")) {
    EXPECT_FALSE(is_plain_word(word, "russian")) << word;
  }
}

}  // namespace
}  // namespace quaver::normalize::russian
