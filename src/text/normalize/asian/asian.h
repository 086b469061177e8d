#pragma once

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

const LanguageRules& chinese_rules();
const LanguageRules& japanese_rules();
const LanguageRules& korean_rules();

}  // namespace quaver::normalize
