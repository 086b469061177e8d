#pragma once

// Recordings to clone, and the folder where they are saved by name.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/options.h"

namespace quaver {

constexpr int reference_sample_rate = 24000;
constexpr double min_reference_seconds = 1;
constexpr double max_reference_seconds = 60;

// What one checkpoint's encoders make of a recording.
struct ReferenceEncoding {
  std::string encoders;             // a fingerprint of their weights
  std::vector<std::int32_t> codes;  // frames x codes_per_frame
  std::vector<float> speaker_vector;
};

struct Reference {
  std::vector<float> samples;  // mono, at reference_sample_rate
  std::string text;            // what it says; without that, only the speaker vector is used
  std::string language;
  std::vector<float> speaker_vector;         // in place of the samples; it suits one model size only
  std::vector<ReferenceEncoding> encodings;  // these only save time
};

// The samples of a recording in WAV, FLAC, MP3 or Ogg, or with ffmpeg installed in M4A or WebM. `origin` names the
// bytes in errors.
std::vector<float> read_recording(const std::filesystem::path& path);
std::vector<float> decode_recording(std::string_view bytes, const std::string& origin);

// Throws InvalidArgument for a clip that is silent, too short or too long, or whose transcript does not fit it.
void check_reference(const Reference& reference);

// What is kept beside a saved voice. None of it changes the sound.
struct VoiceNotes {
  std::string description;
  std::string consent;    // who agreed to the cloning, or the id of that record
  std::string mime_type;  // of the upload
  std::int64_t upload_bytes = 0;
  std::int64_t created_at = 0;  // in seconds since 1970
};

struct SavedVoice {
  Reference reference;
  VoiceNotes notes;
};

// What can be said of a saved voice without reading its audio.
struct VoiceSummary {
  std::string name;
  std::string text;
  std::string language;
  double seconds = 0;
  VoiceNotes notes;
};

// One voice as a file of its own. Writing is atomic.
SavedVoice read_voice_file(const std::filesystem::path& path);
void write_voice_file(const std::filesystem::path& path, const SavedVoice& voice);

struct ModelInfo;  // quaver/model.h

// Who speaks `language`, a lower-case English name, when no voice is named. Empty if the model has no presets.
std::string preset_for(const ModelInfo& model, std::string_view language);

// QUAVER_VOICES_DIR, or else quaver/voices under XDG_DATA_HOME or ~/.local/share. Empty if there is no home.
std::filesystem::path default_voices_dir();

// `name` as it is saved: in lower case. Throws InvalidArgument if no saved voice may have it.
std::string checked_voice_name(std::string_view name);

// A folder of saved voices, which any number of threads and processes may share. Names ignore case.
class VoiceStore {
 public:
  explicit VoiceStore(const std::filesystem::path& folder = {});  // empty for default_voices_dir()
  VoiceStore(const VoiceStore&) = delete;
  VoiceStore& operator=(const VoiceStore&) = delete;
  ~VoiceStore();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::vector<std::string> names() const;  // sorted
  [[nodiscard]] bool contains(std::string_view name) const { return file_of(name).has_value(); }

  // These give nothing if there is no such voice, and throw if its file is damaged. Recent voices are cached, and
  // `find` gives the same pointer for one until its file changes.
  [[nodiscard]] std::shared_ptr<const Reference> find(std::string_view name) const;
  [[nodiscard]] std::optional<VoiceSummary> describe(std::string_view name) const;
  [[nodiscard]] std::optional<std::filesystem::path> file_of(std::string_view name) const;

  // Throws InvalidArgument if the name is taken, unless `replace` is set.
  void save(std::string_view name, const SavedVoice& voice, bool replace = false);
  // False if there was no such voice.
  bool remove(std::string_view name);

 private:
  class Cache;
  std::filesystem::path folder_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace quaver
