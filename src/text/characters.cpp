#include "text/characters.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdint>

namespace quaver {
namespace {

bool has_category(char32_t character, std::uint32_t mask) {
  return (U_GET_GC_MASK(static_cast<UChar32>(character)) & mask) != 0;
}

bool is_full_width(char32_t character) {
  if (character < U'\u1100') return false;
  const int width = u_getIntPropertyValue(static_cast<UChar32>(character), UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_HALFWIDTH || (width == U_EA_FULLWIDTH && !is_spoken(character));
}

}  // namespace

std::u32string to_characters(std::string_view bytes) {
  std::u32string characters;
  characters.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size();) {
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(bytes, at, bytes.size(), character);
    characters += static_cast<char32_t>(character);
  }
  return characters;
}

std::string to_bytes(Characters characters) {
  std::string bytes(characters.size() * U8_MAX_LENGTH, '\0');
  std::size_t length = 0;
  for (const char32_t character : characters) U8_APPEND_UNSAFE(bytes, length, character);
  bytes.resize(length);
  return bytes;
}

bool is_space(char32_t character) { return u_isUWhiteSpace(static_cast<UChar32>(character)); }
bool is_letter(char32_t character) { return has_category(character, U_GC_L_MASK); }
bool is_digit(char32_t character) { return has_category(character, U_GC_ND_MASK); }
bool is_lower(char32_t character) { return has_category(character, U_GC_LL_MASK); }
bool is_upper(char32_t character) { return has_category(character, U_GC_LU_MASK); }
bool is_mark(char32_t character) { return has_category(character, U_GC_M_MASK); }
bool is_spoken(char32_t character) { return has_category(character, U_GC_L_MASK | U_GC_N_MASK); }
bool is_wide(char32_t character) { return is_full_width(character) && is_letter(character); }

bool is_unspaced(char32_t character) {
  return is_full_width(character) && has_category(character, U_GC_L_MASK | U_GC_P_MASK) &&
         u_getIntPropertyValue(static_cast<UChar32>(character), UCHAR_HANGUL_SYLLABLE_TYPE) == U_HST_NOT_APPLICABLE;
}

bool is_emoji(char32_t character) {
  if (character < U'⌀') return character == U'•';
  if (!has_category(character, U_GC_S_MASK | U_GC_CN_MASK)) return false;
  const auto code = static_cast<UChar32>(character);
  const bool is_ornament = character >= U'─' && character <= U'➿';  // from box drawing to the dingbats
  return (is_ornament && !is_among(character, U"♭♮♯")) || u_hasBinaryProperty(code, UCHAR_EXTENDED_PICTOGRAPHIC) ||
         u_hasBinaryProperty(code, UCHAR_EMOJI_COMPONENT);
}

char32_t to_lower(char32_t character) { return u_tolower(static_cast<UChar32>(character)); }
char32_t to_upper(char32_t character) { return u_toupper(static_cast<UChar32>(character)); }

int length_of(Characters text) {
  int length = 0;
  for (const char32_t character : text) length += length_of(character);
  return length;
}

Characters trim(Characters text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace quaver
