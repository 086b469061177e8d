#pragma once

// The format is described in docs/voices.md.

#include <filesystem>

#include "quaver/voice.h"

namespace quaver {

// All but the name, from the file's first line.
VoiceSummary read_voice_summary(const std::filesystem::path& path);

}  // namespace quaver
