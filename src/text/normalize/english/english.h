#pragma once

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

const LanguageRules& english_rules();

}  // namespace quaver::normalize
