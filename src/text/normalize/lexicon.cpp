#include "text/normalize/lexicon.h"

#include <algorithm>
#include <array>

namespace quaver::normalize {

Lexicon Lexicon::of(std::string_view forms, Case letter_case) { return Lexicon(std::array{forms}, letter_case); }

void Lexicon::extend(std::string& key, const Token& token) const {
  if (token.spaced && !key.empty()) key += ' ';
  key += case_ == Case::Any ? token.folded : token.text;
}

void Lexicon::add(std::string_view forms, std::size_t row) {
  for (std::size_t start = 0, end = 0; start < forms.size(); start = end + 1) {
    end = std::min(forms.find('|', start), forms.size());
    const Tokens tokens(forms.substr(start, end - start));
    std::string key;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (at > 0 && tokens[at].spaced) rows_.try_emplace(key + ' ');
      extend(key, tokens[at]);
      Row& known = rows_[key];
      if (at + 1 == tokens.size() && !known) known = row;
    }
  }
}

std::optional<Lexicon::Match> Lexicon::find(const Tokens& tokens, std::size_t at) const {
  std::optional<Match> longest;
  for (std::string key; at < tokens.size(); ++at) {
    extend(key, tokens[at]);
    const auto found = rows_.find(key);
    if (found == rows_.end()) break;
    if (found->second) longest = Match{*found->second, at + 1};
  }
  return longest;
}

Row Lexicon::row_of(const Token& token) const {
  std::string key;
  extend(key, token);
  const auto found = rows_.find(key);
  return found == rows_.end() ? Row() : found->second;
}

bool Lexicon::could_find(const Tokens& tokens, std::size_t at) const {
  if (find(tokens, at)) return true;
  for (std::string key; at < tokens.size(); ++at) {
    extend(key, tokens[at]);
    if (!rows_.contains(key)) break;
    if (at + 1 == tokens.size()) return rows_.contains(key + ' ');
  }
  return false;
}

}  // namespace quaver::normalize
