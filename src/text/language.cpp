#include "text/language.h"

#include <unicode/locdspnm.h>
#include <unicode/locid.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/fail.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

// The preferred code of a tag's language: "de" for "ger" and "de_AT". Empty if it is not a tag.
std::string canonical_code(std::string tag) {
  std::ranges::replace(tag, '_', '-');
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale locale = icu::Locale::forLanguageTag(tag, status);
  locale.canonicalize(status);
  return U_SUCCESS(status) ? locale.getLanguage() : "";
}

// Empty for an unknown code.
std::string english_name(const std::string& code) {
  static const std::unique_ptr<const icu::LocaleDisplayNames> names = [] {
    std::array contexts = {UDISPCTX_NO_SUBSTITUTE};
    return std::unique_ptr<const icu::LocaleDisplayNames>(
        icu::LocaleDisplayNames::createInstance(icu::Locale::getEnglish(), contexts.data(), contexts.size()));
  }();
  icu::UnicodeString name;
  return code.empty() ? "" : lower_case(to_utf8(names->languageDisplayName(code.c_str(), name)));
}

}  // namespace

std::string language_name(std::string_view name_or_tag) {
  const std::string name = english_name(canonical_code(std::string(name_or_tag)));
  return name.empty() ? lower_case(name_or_tag) : name;
}

std::string spoken_language(std::string_view name_or_tag) {
  std::string name = lower_case(trim_white_space(name_or_tag));
  if (name.empty() || name == "auto" || name == "mixed") return "";
  if (std::ranges::count(spoken_languages, name) == 0) name = language_name(name);
  if (std::ranges::count(spoken_languages, name) == 0) {
    fail(ErrorCode::InvalidArgument, "unknown language; the languages are auto, ", join(spoken_languages));
  }
  return name;
}

std::string language_code(std::string_view name) {
  for (const char* const* listed = icu::Locale::getISOLanguages(); *listed != nullptr; ++listed) {
    const std::string code = *listed;
    if (code.size() == 2 && english_name(code) == name && !name.empty()) return code;
  }
  return "";
}

}  // namespace quaver
