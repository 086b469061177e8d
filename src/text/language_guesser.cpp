#include "text/language_guesser.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "text/language_facts.h"

namespace quaver {
namespace {

using Languages = unsigned;  // a bit for each

constexpr std::size_t index_of(std::string_view name) {
  return std::ranges::find(spoken_languages, name) - spoken_languages.begin();
}
constexpr std::size_t english = index_of("english");
constexpr std::size_t russian = index_of("russian");
constexpr std::size_t chinese = index_of("chinese");
constexpr std::size_t japanese = index_of("japanese");
constexpr std::size_t korean = index_of("korean");

// A common word scores 2, and a spelling 1. Other scripts score more, as they borrow Latin words more than they lend.
constexpr int common_word = 2;
constexpr int foreign_word = 3;
constexpr int margin_at_end = 2;
constexpr int margin_early = 4;
// What a sentence must gain on the language of the text to change it.
constexpr int least_confidence = 3;
constexpr int most_confidence = 5;
constexpr int most_words_held = 8;
// Japanese runs no longer than this without a kana.
constexpr int longest_run_of_kanji = 8;
constexpr std::size_t longest_spelling = 5;
constexpr std::size_t longest_word = 30;

struct Tables {
  std::unordered_map<Characters, Languages> words;
  std::unordered_map<Characters, Languages> spellings;  // with all their starts, so that a search can stop
};

const Tables& tables() {
  static const Tables made = [] {
    Tables all;
    for (const language_facts::Clues& clues : language_facts::clues) {
      const Languages bit = 1U << index_of(clues.language);
      for_each_word(clues.words, [&](Characters word) { all.words[word] |= bit; });
      for_each_word(clues.spellings, [&](Characters spelling) {
        for (std::size_t length = 1; length <= spelling.size(); ++length) {
          all.spellings[spelling.substr(0, length)] |= length == spelling.size() ? bit : 0;
        }
      });
    }
    return all;
  }();
  return made;
}

// `word` has a _ at either end.
Languages spelled_as(Characters word) {
  Languages languages = 0;
  for (std::size_t at = 0; at < word.size(); ++at) {
    for (std::size_t length = 1; length <= std::min(longest_spelling, word.size() - at); ++length) {
      const auto found = tables().spellings.find(word.substr(at, length));
      if (found == tables().spellings.end()) break;
      languages |= found->second;
    }
  }
  return languages;
}

bool is_latin(char32_t character) { return character < U'\u0250' || (character >= U'\u1E00' && character < U'\u1F00'); }
bool is_kana(char32_t character) {
  return (character >= U'ぁ' && character <= U'ヿ') || (character >= U'ｦ' && character <= U'ﾟ');
}
bool uses_latin(std::size_t language) { return language < russian; }

bool is_russian(Characters word) {
  const auto is_in_alphabet = [](char32_t c) { return (c >= U'а' && c <= U'я') || c == U'ё' || !is_cyrillic(c); };
  const std::size_t hard_sign = word.find(U'ъ');  // a vowel in Bulgarian
  return std::ranges::all_of(word, is_in_alphabet) &&
         (hard_sign == Characters::npos || is_among(word[hard_sign + 1], U"еёюя_"));
}

}  // namespace

void LanguageGuesser::add(Characters words) {
  for (Ahead ahead(words, /*text_is_complete=*/true); ahead.peek() != U'\0';) {
    const bool after_digit = ahead.position() > 0 && is_digit(words[ahead.position() - 1]);
    const Characters word =
        ahead.take([](char32_t c) { return (is_letter(c) && !is_wide(c)) || is_mark(c); }, longest_word);
    if (word.empty()) {
      const char32_t character = ahead.take_until(U"", 1)[0];
      if (is_wide(character)) add_wide(character);
      if (is_among(character, U"¿¡")) sentence_.scores[index_of("spanish")] += margin_early;
      sentence_.has_english_number |= is_among(character, after_digit ? U"." : U"$£#") && is_digit(ahead.peek());
      if (character == U':' && ahead.skip(U"//")) ahead.take_until(U" ", words.size());
    } else if (!after_digit || !is_latin(word[0])) {
      // "l'" and "'s" say more than the letters alone.
      const std::size_t start = ahead.position() - word.size();
      const bool after_apostrophe = start > 1 && is_among(words[start - 1], U"'’") && is_letter(words[start - 2]);
      const bool before_apostrophe = is_among(ahead.peek(), U"'’") && is_letter(ahead.peek(1));
      if (after_apostrophe && word.size() <= 2 && tables().words.contains(U"'" + std::u32string(word))) {
        add_word(U"'" + std::u32string(word));
      } else {
        add_word(before_apostrophe && word.size() == 1 && word != U"I" ? std::u32string(word) + U"'" : word);
      }
    }
  }
}

void LanguageGuesser::add_word(Characters word) {
  std::u32string lower = U"_";
  for (const char32_t character : word) lower += to_lower(character);
  lower += U'_';
  const bool may_be_name = sentence_.words++ > 0 && is_upper(word[0]) && word != U"I";
  Scores& scores = sentence_.scores;

  const auto found = tables().words.find(word == U"I" ? word : Characters(lower).substr(1, word.size()));
  const bool is_common = found != tables().words.end() && !(may_be_name && word.size() == 1);

  if (!is_latin(word[0])) {
    if (!is_cyrillic(word[0])) {
      scores[other] += word.size() > 1 ? foreign_word : 0;  // a lone Greek letter is a symbol
    } else if (is_russian(lower) && (!is_common || may_be_name)) {
      scores[russian] += may_be_name ? 1 : foreign_word;
    } else {
      scores[other] += may_be_name ? foreign_word : 4 * foreign_word;  // its other words look Russian
    }
    return;
  }
  sentence_.has_latin = true;
  const Languages languages = is_common ? found->second : may_be_name ? 0 : spelled_as(lower);
  for (std::size_t language = 0; language < scores.size(); ++language) {
    if ((languages >> language & 1) != 0) scores[language] += is_common && !may_be_name ? common_word : 1;
  }
}

void LanguageGuesser::add_wide(char32_t character) {
  if (!is_unspaced(character)) {
    sentence_.scores[korean] += common_word;
  } else if (is_kana(character) || is_among(character, language_facts::only_japanese)) {
    sentence_.has_kana = true;
    sentence_.scores[japanese] += common_word;
  } else if (is_among(character, language_facts::only_chinese)) {
    sentence_.scores[chinese] += foreign_word;
  } else {
    ++sentence_.han;
  }
}

LanguageGuesser::Lead LanguageGuesser::lead() const {
  Scores scores = sentence_.scores;
  if (sentence_.has_latin && sentence_.has_english_number) ++scores[english];
  // The characters that the three share go to the one that has shown itself.
  const bool may_be_japanese =
      current_ == japanese && scores[chinese] == 0 && sentence_.han <= 2 * longest_run_of_kanji;
  const bool is_japanese = (sentence_.has_kana && scores[japanese] >= scores[chinese]) || may_be_japanese;
  scores[is_japanese ? japanese : scores[korean] > scores[chinese] ? korean : chinese] += common_word * sentence_.han;

  const auto first = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
  const int over_current = scores[first] - (current_ == unknown ? 0 : scores[current_]);
  const int best = std::exchange(scores[first], 0);
  return {first, best - std::ranges::max(scores), over_current};
}

std::size_t LanguageGuesser::choice() const {
  const auto [language, margin, over_current] = lead();
  // Most text is English, so it takes less.
  const bool is_clear = margin >= (language == english ? 1 : margin_at_end);
  if (is_clear && (current_ >= other || over_current > confidence_)) return language;
  if (over_current > most_confidence) return unknown;
  const bool has_own_script = is_clear && !sentence_.has_latin && uses_latin(current_) && language != other;
  return has_own_script ? language : current_;
}

bool LanguageGuesser::is_sure() const {
  const auto [language, margin, over_current] = lead();
  const bool may_be_japanese = language == chinese && current_ != chinese && sentence_.scores[chinese] == 0;
  if (may_be_japanese && sentence_.han <= longest_run_of_kanji) return false;
  if (sentence_.words >= most_words_held && margin >= margin_at_end && language == choice()) return true;
  return margin >= margin_early && (current_ == unknown || language == current_ || over_current > 2 * most_confidence);
}

std::string_view LanguageGuesser::decide() {
  const std::size_t language = choice();
  const Lead leader = lead();
  if (leader.language == current_) {
    confidence_ = std::min(confidence_ + leader.margin, most_confidence);
  } else if (language == leader.language && (current_ == unknown || leader.over_current > confidence_)) {
    current_ = language;
    confidence_ = std::clamp(leader.margin, least_confidence, most_confidence);
  }
  sentence_ = {};
  return language < other ? spoken_languages[language] : "";
}

bool is_bare_numbers(Characters sentence) {
  int letters = 0;  // in a row
  for (const char32_t character : sentence) {
    letters = is_letter(character) ? letters + 1 : 0;
    if (letters > 3 || (letters > 0 && character > U'z' && !is_among(character, U"µμΩ"))) return false;
  }
  return std::ranges::any_of(sentence, [](char32_t c) { return is_spoken(c) && !is_letter(c); });
}

}  // namespace quaver
