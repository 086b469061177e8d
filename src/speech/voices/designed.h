#pragma once

namespace quaver {

// A description gives a new person each time, so its first utterances become the reference for the rest, until they
// have this many frames (3 s).
constexpr int designed_voice_frames = 38;

}  // namespace quaver
