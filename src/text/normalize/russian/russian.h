#pragma once

#include "text/normalize/language_rules.h"

namespace quaver::normalize {

const LanguageRules& russian_rules();

}  // namespace quaver::normalize
