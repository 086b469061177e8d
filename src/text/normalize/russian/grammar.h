#pragma once

// Declension of Russian nouns, adjectives and numerals.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quaver::normalize::russian {

enum Case : std::uint8_t { Nominative, Genitive, Dative, Accusative, Instrumental, Prepositional };
constexpr int case_count = 6;

constexpr bool is_direct(Case grammatical_case) {
  return grammatical_case == Nominative || grammatical_case == Accusative;
}

// The plural shows no gender, so it counts as a fourth.
enum Gender : std::uint8_t { Masculine, Feminine, Neuter, Plural };
constexpr int gender_count = 4;

struct Form {
  Case grammatical_case = Nominative;
  Gender gender = Masculine;
  bool animate = false;  // matters only in the accusative
};

constexpr std::size_t letter_bytes = 2;
std::string_view last_letters(std::string_view word, std::size_t count);

// A list is words with one space between them.
std::vector<std::string_view> words_of(std::string_view list);
bool is_listed(std::string_view list, std::string_view word);
bool starts_with_any(std::string_view word, std::string_view list);

// What a number asks of its noun: 1 and 21 рубль, 2 and 34 рубля, 5 and 12 рублей, 1,5 рубля, and 2000 рублей, whose
// noun follows "тысячи" and stays in the genitive.
enum class Count : std::uint8_t { One, Few, Many, Fraction, Thousands };

Count count_of(std::uint64_t number);

// The form of a noun of `gender` after a number in `grammatical_case`.
Form counted_form(Count count, Case grammatical_case, Gender gender);

struct NounForms {
  Gender gender = Masculine;
  std::array<std::string, case_count> singular, plural;
  std::string after_number;  // the genitive plural there: "лет", not "годов"
};

NounForms forms_of_noun(std::string_view noun);

// A phrase is in its dictionary form: any adjectives, a noun, then words that do not change ("морская миля в час").
Gender gender_of(std::string_view phrase);
std::string decline(std::string_view phrase, Case grammatical_case, bool plural = false);
std::string decline_counted(std::string_view phrase, Count count, Case grammatical_case);

std::string decline_adjective(std::string_view adjective, Form form);

// Of up to 18 digits.
std::string cardinal(std::uint64_t number, Form form = {});
std::string ordinal(std::uint64_t number, Form form = {});

// The number as the first part of a word: "двадцатипяти" in "двадцатипятиэтажный".
std::string combining_form(std::uint64_t number);

}  // namespace quaver::normalize::russian
