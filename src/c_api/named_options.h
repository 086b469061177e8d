#pragma once

// Options given by name, with their values as text. C and Python both take these.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "quaver/options.h"
#include "quaver/voice.h"

namespace quaver {

using NamedOptions = std::vector<std::pair<std::string, std::string>>;

struct VoiceOptions {
  Request request;   // with a reference to clone, or an instruction that describes the voice
  std::string text;  // the sample that a described voice says
  VoiceNotes notes;
  bool replace = false;
};

// These throw InvalidArgument, with the option's name, for an unknown option or a value of the wrong form.
SynthesizerOptions parse_synthesizer_options(const NamedOptions& named);
// `recording` is the bytes of an audio file, in place of the option ref_audio.
Request parse_request(const NamedOptions& named, std::string_view recording = {});
VoiceOptions parse_voice_options(const NamedOptions& named, std::string_view recording = {});

// Sets the callback of every model.
inline void watch_downloads(SynthesizerOptions& options, const std::function<void(const DownloadProgress&)>& watch) {
  options.model.on_download = watch;
  for (ModelSource& source : options.more_models) source.on_download = watch;
}

}  // namespace quaver
