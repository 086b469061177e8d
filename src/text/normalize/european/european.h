#pragma once

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

const LanguageRules& german_rules();
const LanguageRules& french_rules();
const LanguageRules& spanish_rules();
const LanguageRules& italian_rules();
const LanguageRules& portuguese_rules();

}  // namespace quaver::normalize
