#pragma once

// Recordings as people have them: what libsndfile reads, and what convert.h turns into that. Channels are averaged and
// the rate is changed as librosa does it.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace quaver {

struct AudioTarget {
  int sample_rate = 0;
  double max_seconds = 0;  // a longer recording is refused without decoding the rest
};

// Throws InvalidArgument for bytes that are not audio, or are damaged or too long. `origin` names them in errors.
std::vector<float> read_audio(std::string_view bytes, const std::string& origin, const AudioTarget& target);
std::vector<float> read_audio_file(const std::filesystem::path& path, const AudioTarget& target);

}  // namespace quaver
