#include "text/normalize/words.h"

#include <unicode/rbnf.h>

#include <algorithm>

#include "text/utf16.h"

namespace quaver::normalize {

void add_words(std::string& words, std::string_view more) {
  if (!words.empty() && !more.empty()) words += ' ';
  words += more;
}

std::string say_digits(std::string_view digits, std::span<const std::string_view, 10> names,
                       std::string_view separator) {
  std::string words;
  for (const char digit : digits) {
    if (!words.empty()) words += separator;
    words += names[digit - '0'];
  }
  return words;
}

Spoken say_address(const Context& context, std::span<const SymbolName> symbols,
                   std::span<const std::string_view, 10> digits) {
  std::string words;
  for (std::size_t at = context.begin; at < context.end; ++at) {
    const Token& token = context.tokens[at];
    if (token.is_word()) {
      add_words(words, token.text);
    } else if (token.is_digits()) {
      add_words(words, say_digits(token.folded, digits));
    } else {
      const auto symbol = std::ranges::find(symbols, token.first, &SymbolName::symbol);
      if (symbol == symbols.end()) return {};
      add_words(words, symbol->name);
    }
  }
  return words;
}

struct NumberWords::Rules {
  explicit Rules(const char* locale) : format(icu::URBNF_SPELLOUT, locale, status) {}

  UErrorCode status = U_ZERO_ERROR;
  icu::RuleBasedNumberFormat format;
};

NumberWords::NumberWords(const char* locale, const char* rule_set) : rules_(std::make_unique<Rules>(locale)) {
  rules_->format.setDefaultRuleSet(rule_set, rules_->status);
  check_icu(rules_->status);
}

NumberWords::~NumberWords() = default;

std::string NumberWords::operator()(std::int64_t value) const {
  icu::UnicodeString words;
  rules_->format.format(value, words);
  return to_utf8(words.findAndReplace(u'\u00AD', icu::UnicodeString()));
}

}  // namespace quaver::normalize
