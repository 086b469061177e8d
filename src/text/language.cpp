#include "text/language.h"

#include <unicode/locdspnm.h>
#include <unicode/locid.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/shown.h"
#include "quaver/model.h"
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

std::string language_among(std::string_view name_or_tag, std::span<const std::string_view> names) {
  std::string name = lower_case(trim_white_space(name_or_tag));
  if (name.empty() || name == "auto" || name == "mixed") return "";  // the last is RustTTS's word
  if (std::ranges::count(names, name) == 0) name = language_name(name);
  if (std::ranges::count(names, name) == 0) {
    fail(ErrorCode::InvalidArgument, "unknown language ", shown(name_or_tag), "; the languages are auto, ",
         join(names));
  }
  return name;
}

}  // namespace

std::string language_name(std::string_view name_or_tag) {
  const std::string name = english_name(canonical_code(std::string(name_or_tag)));
  return name.empty() ? lower_case(name_or_tag) : name;
}

std::string spoken_language(std::string_view name_or_tag, const ModelInfo& model) {
  std::vector<std::string_view> names(model.languages.size());
  std::ranges::transform(model.languages, names.begin(), &LanguageInfo::name);
  return language_among(name_or_tag, names);
}

std::string spoken_language(std::string_view name_or_tag) { return language_among(name_or_tag, spoken_languages); }

std::string language_code(std::string_view name) {
  for (const char* const* listed = icu::Locale::getISOLanguages(); *listed != nullptr; ++listed) {
    const std::string code = *listed;
    if (code.size() == 2 && english_name(code) == name && !name.empty()) return code;
  }
  return "";
}

}  // namespace quaver
