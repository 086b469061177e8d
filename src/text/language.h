#pragma once

#include <array>
#include <string>
#include <string_view>

namespace quaver {

struct ModelInfo;

constexpr std::array<std::string_view, 10> spoken_languages = {
    "english", "german", "french", "spanish", "italian", "portuguese", "russian", "chinese", "japanese", "korean"};

// The lower-case English name for a language's name or tag: "Russian", "ru", "rus" and "ru-RU" all give "russian".
// Anything else comes back in lower case.
std::string language_name(std::string_view name_or_tag);

// As language_name, but empty for "auto" and "mixed". Throws InvalidArgument unless the model speaks it.
std::string spoken_language(std::string_view name_or_tag, const ModelInfo& model);
// The same with no model at hand, for the ten languages of the published ones.
std::string spoken_language(std::string_view name_or_tag);

// The ISO 639-1 code for a lower-case English name, or nothing.
std::string language_code(std::string_view name);

}  // namespace quaver
