#include "text/utf16.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <array>
#include <cstdint>

#include "core/fail.h"

namespace quaver {
namespace {

// ICU counts in 32 bits, and normalising can triple a text's length.
constexpr std::size_t max_text_bytes = std::size_t{1} << 28;

}  // namespace

void check_icu(UErrorCode status) {
  if (U_FAILURE(status)) fail(ErrorCode::InvalidArgument, "ICU cannot process the text: ", u_errorName(status));
}

icu::UnicodeString to_utf16(std::string_view bytes, std::string_view origin, const char* encoding) {
  if (bytes.size() > max_text_bytes) {
    fail(ErrorCode::InvalidArgument, origin, " has ", bytes.size(), " bytes; expected at most ", max_text_bytes);
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  check_icu(status);

  std::u16string units(bytes.size() + 1, u'\0');
  char16_t* written = units.data();
  const char* read = bytes.data();
  ucnv_toUnicode(converter.getAlias(), &written, written + units.size(), &read, read + bytes.size(), nullptr,
                 /*flush=*/true, &status);
  if (U_FAILURE(status)) {
    std::array<char, 32> invalid{};
    auto length = static_cast<std::int8_t>(invalid.size());
    status = U_ZERO_ERROR;
    ucnv_getInvalidChars(converter.getAlias(), invalid.data(), &length, &status);
    fail(ErrorCode::InvalidArgument,
         fmt::format("{} is not valid {}: byte 0x{:02X} at offset {} starts no character", origin, encoding,
                     static_cast<unsigned char>(invalid[0]), read - bytes.data() - length));
  }
  return {units.data(), static_cast<std::int32_t>(written - units.data())};
}

void check_utf8(std::string_view bytes, std::string_view origin) {
  UChar32 character = 0;
  for (std::size_t at = 0; at < bytes.size() && character >= 0;) U8_NEXT(bytes, at, bytes.size(), character);
  if (character < 0) to_utf16(bytes, origin);
}

std::string to_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  text.toUTF8String(bytes);
  return bytes;
}

}  // namespace quaver
