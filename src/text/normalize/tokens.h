#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace quaver::normalize {

enum class TokenKind { Edge, Word, Digits, Symbol };

// A run of letters (with its marks and inner apostrophes), a run of digits, or one other character. Each Chinese,
// Japanese or Korean letter is a word of its own.
struct Token {
  TokenKind kind = TokenKind::Edge;
  bool spaced = true;  // white space comes before it, or the sentence's start
  char32_t first = 0;
  std::string_view text;
  std::string folded;  // in lower case, and full-width digits as ASCII

  bool is_word() const { return kind == TokenKind::Word; }
  bool is_digits() const { return kind == TokenKind::Digits; }
  bool is_word_or_digits() const { return is_word() || is_digits(); }
  bool is(char32_t symbol) const { return first == symbol && kind == TokenKind::Symbol; }
  bool is_any(std::u32string_view symbols) const {
    return kind == TokenKind::Symbol && symbols.find(first) != std::u32string_view::npos;
  }
  bool is_capitalized() const;
  // A word of a script that puts spaces between words, or digits: what cannot touch a number without changing it.
  bool is_alphanumeric() const;
};

constexpr std::u32string_view hyphens = U"-‐‑";
constexpr std::u32string_view dashes = U"-‐‑‒–—−";

class Tokens {
 public:
  // Keeps views of `text`. A byte that is not UTF-8 is a symbol.
  explicit Tokens(std::string_view text);

  std::size_t size() const { return tokens_.size(); }
  // Outside the sentence, on either side, there is an Edge.
  const Token& operator[](std::size_t at) const { return at < tokens_.size() ? tokens_[at] : edge_; }
  // Tokens `begin` to `end` as they were written.
  std::string_view text(std::size_t begin, std::size_t end) const;

 private:
  std::vector<Token> tokens_;
  Token edge_;
};

}  // namespace quaver::normalize
