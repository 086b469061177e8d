#include "text/normalize/normalizer.h"

#include <algorithm>
#include <array>

#include "text/normalize/asian/asian.h"
#include "text/normalize/english/english.h"
#include "text/normalize/european/european.h"
#include "text/normalize/russian/mixed.h"
#include "text/normalize/russian/russian.h"
#include "text/normalize/scanner.h"

namespace quaver {
namespace normalize {

bool LanguageRules::is_plain(const Token& word) const { return roman_value(word.text) == 0; }

namespace {

struct Language {
  std::string_view name;
  const LanguageRules& (*rules)();
};

constexpr std::array languages = {
    Language{"english", english_rules},       Language{"russian", russian_rules}, Language{"german", german_rules},
    Language{"french", french_rules},         Language{"spanish", spanish_rules}, Language{"italian", italian_rules},
    Language{"portuguese", portuguese_rules}, Language{"chinese", chinese_rules}, Language{"japanese", japanese_rules},
    Language{"korean", korean_rules},
};

// No thing starts with one of these, unless a digit or a word touches it from behind.
constexpr std::u32string_view plain_punctuation = U",;:!?.…¿¡'\"”’“‘„»«()-‐‑–—。！？，、；：「」『』（）《》・";

const LanguageRules* rules_for(std::string_view name) {
  const auto language = std::ranges::find(languages, name, &Language::name);
  return language == languages.end() ? nullptr : &language->rules();
}

bool ends_sentence(const Tokens& tokens, std::size_t end) {
  while (tokens[end].is_any(U")]\"'”’“»")) ++end;
  return end >= tokens.size();
}

bool number_follows(const Context& context) {
  const Found* next = context.next();
  return context.after().is_digits() ||
         (next != nullptr && next->begin == context.end && context.after(2).is_digits() && context.after().spaced &&
          !std::holds_alternative<Term>(next->thing));
}

std::string rewrite(std::string_view sentence, const LanguageRules& rules) {
  const Tokens tokens(sentence);
  const std::vector<Found> things = scan(tokens, rules.conventions());
  const bool spaces = rules.conventions().spaces_between_words;
  std::string text;
  auto copied = sentence.begin();
  std::size_t spoken_to = 0;
  for (std::size_t index = 0; index < things.size(); ++index) {
    const Found& found = things[index];
    if (found.begin < spoken_to) continue;
    Context context{tokens, things, index, found.begin, found.end};
    const Spoken words = std::visit([&](const auto& thing) { return rules.say(thing, context); }, found.thing);
    if (!words) continue;

    text.append(copied, context.written().begin());
    const bool touches =
        found.begin == spoken_to || context.before().is_word_or_digits() || context.before().is_any(U",;:!?)]%");
    if (spaces && touches && !tokens[found.begin].spaced && !text.ends_with(' ')) text += ' ';
    text += *words;
    if (tokens[context.end - 1].is('.') && !words->ends_with('.') && ends_sentence(tokens, context.end)) text += '.';
    // Or "20 5" would be heard as twenty-five.
    if (tokens[context.end - 1].is_digits() && number_follows(context) && !words->ends_with(',')) text += ',';
    if (spaces && !context.after().spaced && (context.after().is_word_or_digits() || context.after().is('(')))
      text += ' ';
    copied = context.written().end();
    spoken_to = context.end;
  }
  return text.append(copied, sentence.end());
}

bool is_plain(const Tokens& tokens, std::size_t at, const LanguageRules& rules) {
  const Conventions& conventions = rules.conventions();
  const Token& token = tokens[at];
  if (token.is_digits() || conventions.terms.could_find(tokens, at) || conventions.months.could_find(tokens, at) ||
      conventions.currencies.could_find(tokens, at)) {
    return false;
  }
  if (token.is_word()) return rules.is_plain(token);
  // A stop inside a word can make it an address.
  return token.is_any(plain_punctuation) && !(token.is('.') && tokens[at + 1].is_word());
}

}  // namespace
}  // namespace normalize

std::string normalize_sentence(std::string_view sentence, std::string_view language) {
  const normalize::LanguageRules* rules = normalize::rules_for(language);
  if (rules == nullptr) return std::string(sentence);
  std::string text;
  auto done = sentence.begin();
  if (const std::string_view guest = normalize::guest_language(sentence, language); !guest.empty()) {
    for (const std::string_view phrase : normalize::guest_phrases(sentence, guest)) {
      text += normalize::rewrite({done, phrase.begin()}, *rules);
      text += normalize::rewrite(phrase, *normalize::rules_for(guest));
      done = phrase.end();
    }
  }
  return text + normalize::rewrite({done, sentence.end()}, *rules);
}

bool is_plain_word(std::string_view word, std::string_view language) {
  const normalize::LanguageRules* rules = normalize::rules_for(language);
  if (rules == nullptr) return true;
  const normalize::Tokens tokens(word);
  const normalize::LanguageRules* guest = normalize::rules_for(normalize::guest_language(word, language));
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!normalize::is_plain(tokens, at, *rules)) return false;
    if (guest != nullptr && !normalize::is_plain(tokens, at, *guest)) return false;
  }
  return true;
}

}  // namespace quaver
