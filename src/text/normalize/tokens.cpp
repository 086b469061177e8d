#include "text/normalize/tokens.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "text/characters.h"

namespace quaver::normalize {
namespace {

constexpr char32_t wide_zero = U'０';

char32_t next_character(std::string_view text, std::size_t& at) {
  const char* bytes = text.data() + at;
  const auto length = static_cast<std::int32_t>(std::min<std::size_t>(text.size() - at, U8_MAX_LENGTH));
  std::int32_t used = 0;
  UChar32 character = 0;
  U8_NEXT_OR_FFFD(bytes, used, length, character);
  at += used;
  return character;
}

void append(std::string& text, char32_t character) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, character);
  text.append(bytes.data(), length);
}

bool is_decimal_digit(char32_t character) { return character - U'0' < 10 || character - wide_zero < 10; }

bool stands_alone(char32_t letter) { return (letter >= 0x2E80 && letter < 0xFB00) || letter >= 0xFF66; }

bool is_joining_letter(char32_t character) { return is_letter(character) && !stands_alone(character); }

// `after` is where the text goes on behind `character`.
bool continues(const std::vector<Token>& tokens, char32_t character, std::string_view text, std::size_t after) {
  const Token& token = tokens.back();
  if (token.is_digits()) return is_decimal_digit(character);
  if (!token.is_alphanumeric()) return false;
  if (character == U'\'' || character == U'’') {
    // The "th" of "29th's" is a number's ending.
    const bool ending = !token.spaced && tokens[tokens.size() - 2].is_digits();
    return !ending && after < text.size() && is_joining_letter(next_character(text, after));
  }
  return is_joining_letter(character) || is_mark(character) || character == U'\u00AD';
}

TokenKind kind_of(char32_t character) {
  if (is_decimal_digit(character)) return TokenKind::Digits;
  return is_letter(character) ? TokenKind::Word : TokenKind::Symbol;
}

}  // namespace

bool Token::is_capitalized() const { return u_isupper(static_cast<UChar32>(first)); }

bool Token::is_alphanumeric() const { return is_digits() || (is_word() && !stands_alone(first)); }

Tokens::Tokens(std::string_view text) {
  tokens_.reserve(text.size() / 2);
  bool spaced = true;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const char32_t character = next_character(text, at);
    if (u_isUWhiteSpace(static_cast<UChar32>(character))) {
      spaced = true;
      continue;
    }
    if (spaced || !continues(tokens_, character, text, at)) {
      tokens_.push_back({kind_of(character), spaced, character, text.substr(start, 0)});
    }
    Token& token = tokens_.back();
    token.text = {token.text.begin(), text.begin() + at};
    append(token.folded,
           character - wide_zero < 10 ? character - wide_zero + U'0' : u_tolower(static_cast<UChar32>(character)));
    spaced = false;
  }
}

std::string_view Tokens::text(std::size_t begin, std::size_t end) const {
  return begin < end ? std::string_view(tokens_[begin].text.begin(), tokens_[end - 1].text.end()) : std::string_view();
}

}  // namespace quaver::normalize
