#include "text/unicode.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/uniset.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/fail.h"
#include "text/utf16.h"

namespace quaver {
namespace {

const char* declared_encoding(std::string_view bytes, const char* otherwise) {
  // ICU knows more signatures, but those are also plain text: UTF-7's is "+/v8".
  constexpr std::array<std::string_view, 5> accepted = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
  const std::string head(bytes.substr(0, 4));
  UErrorCode status = U_ZERO_ERROR;
  const char* name = ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), nullptr, &status);
  return name != nullptr && std::ranges::count(accepted, name) != 0 ? name : otherwise;
}

}  // namespace

std::string decode_text_file(std::string_view bytes, std::string_view origin, const char* encoding) {
  const icu::UnicodeString decoded = to_utf16(bytes, origin, declared_encoding(bytes, encoding));
  if (decoded.indexOf(u'\0') >= 0) {
    fail(ErrorCode::InvalidArgument, origin,
         " contains NUL characters; expected UTF-8 text, or UTF-16 or UTF-32 with a byte order mark");
  }
  std::string text;
  char before = '\0';
  for (const char byte : to_utf8(decoded.tempSubString(decoded[0] == u'\uFEFF' ? 1 : 0))) {
    if (byte != '\n' || before != '\r') text += byte == '\r' ? '\n' : byte;
    before = byte;
  }
  return text;
}

std::string_view trim_white_space(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeSet* space = icu::UnicodeSet::fromUSet(u_getBinaryPropertySet(UCHAR_WHITE_SPACE, &status));
  check_icu(status);
  text.remove_prefix(space->spanUTF8(text.data(), static_cast<std::int32_t>(text.size()), USET_SPAN_CONTAINED));
  return text.substr(0, space->spanBackUTF8(text.data(), static_cast<std::int32_t>(text.size()), USET_SPAN_CONTAINED));
}

std::string lower_case(std::string_view text) {
  // The root locale keeps the result the same for every user: a Turkish one would turn I into ı.
  return to_utf8(icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()));
}

bool has_letter_or_digit(std::string_view text) {
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
  for (std::int32_t at = 0; at < units.length(); at = units.moveIndex32(at, 1)) {
    if ((U_GET_GC_MASK(units.char32At(at)) & (U_GC_L_MASK | U_GC_N_MASK)) != 0) return true;
  }
  return false;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace quaver
