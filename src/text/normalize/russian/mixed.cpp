#include "text/normalize/russian/mixed.h"

#include <algorithm>

#include "text/normalize/russian/facts.h"

namespace quaver::normalize {
namespace {

constexpr std::string_view english_name = "english", russian_name = "russian";

constexpr std::u32string_view openers = U"«“„\"(—";

// What stands between white space.
struct Chunk {
  std::size_t begin, end;
  bool host = false, guest = false;  // whose letters it has
  int evidence = 0;                  // that it is part of a phrase, and not of a name: two make it so
};

int evidence_of(const Token& word) {
  if (russian::is_cyrillic(word) || russian::is_listed(russian::facts::english_function_words, word.folded)) return 2;
  return !word.is_capitalized() && word.text == word.folded && word.text.size() > 2 ? 1 : 0;
}

std::vector<Chunk> chunks_of(const Tokens& tokens, bool russian_guest) {
  std::vector<Chunk> chunks;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.spaced) chunks.push_back({at, at});
    Chunk& chunk = chunks.back();
    ++chunk.end;
    if (!token.is_word()) continue;
    const bool guest = russian_guest ? russian::is_cyrillic(token) : russian::is_latin(token);
    // The words of an address or a unit are no phrase.
    if (guest)
      chunk.evidence =
          russian_guest || token.spaced || (!chunk.guest && tokens[at - 1].is_any(openers)) ? evidence_of(token) : 0;
    (guest ? chunk.guest : chunk.host) = true;
  }
  return chunks;
}

}  // namespace

std::string_view guest_language(std::string_view text, std::string_view language) {
  const auto has = [&](auto is_letter) { return std::ranges::any_of(text, is_letter); };
  if (language == russian_name && has([](char byte) { return byte >= 'a' && byte <= 'z'; })) return english_name;
  // The first bytes of the Russian letters.
  if (language == english_name && has([](char byte) { return byte == '\xD0' || byte == '\xD1'; })) return russian_name;
  return {};
}

std::vector<std::string_view> guest_phrases(std::string_view sentence, std::string_view guest) {
  const Tokens tokens(sentence);
  const std::vector<Chunk> chunks = chunks_of(tokens, guest == russian_name);
  const auto is_edge = [&](std::size_t chunk) {
    return chunk == 0 || chunk == chunks.size() || tokens[chunks[chunk].begin].is_any(openers) ||
           tokens[chunks[chunk].begin - 1].is_any(U"»”\"),:;.!?—");
  };
  std::vector<std::string_view> phrases;
  for (std::size_t start = 0, stop = 0; start < chunks.size(); start = stop + 1) {
    std::size_t first = chunks.size(), end = 0;
    int evidence = 0;
    for (stop = start; stop < chunks.size() && !chunks[stop].host; ++stop) {
      if (!chunks[stop].guest) continue;
      first = std::min(first, stop);
      end = stop + 1;
      evidence += chunks[stop].evidence;
    }
    if (evidence < 2) continue;
    // A number at either end is the phrase's if punctuation parts it from the rest, or if it counts a Russian noun.
    if (first > start && !is_edge(first) && (is_edge(first - 1) || guest == russian_name)) --first;
    if (end < stop && !is_edge(end) && is_edge(end + 1) && !tokens[chunks[end - 1].begin].is_capitalized()) ++end;
    phrases.push_back(tokens.text(chunks[first].begin, chunks[end - 1].end));
  }
  return phrases;
}

}  // namespace quaver::normalize
