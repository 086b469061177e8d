#pragma once

// The way into ICU, which works in UTF-16.

#include <unicode/unistr.h>

#include <string>
#include <string_view>

namespace quaver {

// Throws if an ICU call has failed.
void check_icu(UErrorCode status);

// Throws InvalidArgument, naming `origin`, if the bytes are not valid in `encoding`.
icu::UnicodeString to_utf16(std::string_view bytes, std::string_view origin, const char* encoding = "UTF-8");

// Throws as to_utf16 does, but makes no copy of valid text.
void check_utf8(std::string_view bytes, std::string_view origin);

std::string to_utf8(const icu::UnicodeString& text);

}  // namespace quaver
