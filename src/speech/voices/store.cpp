#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <list>
#include <mutex>

#include "core/fail.h"
#include "core/system.h"
#include "quaver/voice.h"
#include "speech/voices/voice_file.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".qvoice";
constexpr std::size_t max_name_bytes = 128;
constexpr std::size_t most_cached_voices = 256;
constexpr std::size_t most_cached_samples = 32 << 20;

// The published presets, OpenAI's voices, and what clients send for no voice in particular.
constexpr auto reserved_names =
    std::to_array<std::string_view>({"aiden",  "dylan", "eric", "ono_anna", "ryan",    "serena", "sohee",  "uncle_fu",
                                     "vivian", "alloy", "ash",  "ballad",   "cedar",   "coral",  "echo",   "fable",
                                     "marin",  "nova",  "onyx", "sage",     "shimmer", "verse",  "default"});

// In lower case and composed. Nothing if it has more than letters and digits with single marks between them.
std::optional<std::string> plain_name(std::string_view name) {
  if (name.size() > max_name_bytes) return std::nullopt;
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(name).trim().toLower(icu::Locale::getRoot());
  text = icu::Normalizer2::getNFCInstance(status)->normalize(text, status);
  bool after_letter = false;
  for (int index = 0; index < text.length(); index = text.moveIndex32(index, 1)) {
    const UChar32 character = text.char32At(index);
    const bool letter = (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
    const bool mark = character == '-' || character == '_' || character == '.' || character == ' ';
    if (!letter && !(mark && after_letter)) return std::nullopt;
    after_letter = letter;
  }
  std::string plain;
  return after_letter ? std::optional(text.toUTF8String(plain)) : std::nullopt;
}

// Presets answer to a space or a hyphen in place of their underscore.
bool is_reserved(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return std::ranges::find(reserved_names, name) != reserved_names.end();
}

std::optional<std::string> saved_name(std::string_view name) {
  std::optional<std::string> plain = plain_name(name);
  return plain && !is_reserved(*plain) ? plain : std::nullopt;
}

fs::path path_in(const fs::path& folder, const std::string& name) { return folder / (name + std::string(extension)); }

// What changes when a file is replaced or rewritten. Opening it makes a network file system look again.
std::string stamp_of(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  return file ? file_version(fileno(file.get())) : "";
}

// Runs `read`, unless the file has been removed in the meantime.
template <class Read>
auto read_if_present(const fs::path& path, const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error&) {
    if (exists(path)) throw;
    return {};
  }
}

}  // namespace

class VoiceStore::Cache {
 public:
  std::shared_ptr<const Reference> get(const fs::path& path) {
    // Taken before reading: a file that is replaced in between is then read again next time.
    const std::string stamp = stamp_of(path);
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, path.native(), &Entry::path);
    if (found != entries_.end() && found->stamp == stamp) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->reference;
    }
    // Any store or process may have removed the files of the others.
    entries_.remove_if([&](const Entry& entry) {
      std::error_code absent;
      return entry.path == path.native() || !fs::exists(entry.path, absent);
    });
    entries_.push_front({path, stamp, std::make_shared<const Reference>(read_voice_file(path).reference)});
    std::size_t count = 0;
    std::size_t samples = 0;
    entries_.remove_if([&](const Entry& entry) {
      return ++count > most_cached_voices || (samples += entry.reference->samples.size()) > most_cached_samples;
    });
    return entries_.front().reference;
  }

 private:
  struct Entry {
    std::string path;
    std::string stamp;
    std::shared_ptr<const Reference> reference;
  };
  std::mutex mutex_;
  std::list<Entry> entries_;  // the most recently used first
};

fs::path default_voices_dir() {
  if (fs::path folder = environment_variable("QUAVER_VOICES_DIR"); !folder.empty()) return folder;
  if (const fs::path data = environment_variable("XDG_DATA_HOME"); !data.empty()) return data / "quaver/voices";
  const fs::path home = environment_variable("HOME");
  return home.empty() ? home : home / ".local/share/quaver/voices";
}

std::string checked_voice_name(std::string_view name) {
  const std::optional<std::string> plain = plain_name(name);
  if (!plain) {
    fail(ErrorCode::InvalidArgument, "a voice's name is letters and digits, with a space, -, _ or . between them, ",
         "in at most ", max_name_bytes, " bytes");
  }
  if (is_reserved(*plain)) fail(ErrorCode::InvalidArgument, "\"", *plain, "\" is a built-in voice; pick another name");
  return *plain;
}

VoiceStore::VoiceStore(const fs::path& folder)
    : folder_(folder.empty() ? default_voices_dir() : folder), cache_(std::make_unique<Cache>()) {}
VoiceStore::~VoiceStore() = default;

std::vector<std::string> VoiceStore::names() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
    std::string name = entry.path().stem();
    if (file_of(name) == entry.path()) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::optional<fs::path> VoiceStore::file_of(std::string_view name) const {
  const std::optional<std::string> saved = saved_name(name);
  if (!saved || folder_.empty()) return std::nullopt;
  fs::path path = path_in(folder_, *saved);
  std::error_code absent;
  return fs::is_regular_file(path, absent) ? std::optional(std::move(path)) : std::nullopt;
}

std::shared_ptr<const Reference> VoiceStore::find(std::string_view name) const {
  const std::optional<fs::path> path = file_of(name);
  return path ? read_if_present(*path, [&] { return cache_->get(*path); }) : nullptr;
}

std::optional<VoiceSummary> VoiceStore::describe(std::string_view name) const {
  const std::optional<fs::path> path = file_of(name);
  if (!path) return std::nullopt;
  auto summary = read_if_present(*path, [&] { return std::optional(read_voice_summary(*path)); });
  if (summary) summary->name = path->stem();
  return summary;
}

void VoiceStore::save(std::string_view name, const SavedVoice& voice, bool replace) {
  const std::string saved = checked_voice_name(name);
  check_reference(voice.reference);
  if (folder_.empty()) fail(ErrorCode::Io, "there is no folder for voices, as HOME is not set; set QUAVER_VOICES_DIR");
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) fail(ErrorCode::Io, "cannot create ", folder_, ": ", error.message());
  if (!replace && contains(saved)) fail(ErrorCode::InvalidArgument, "there is already a voice named \"", saved, "\"");
  write_voice_file(path_in(folder_, saved), voice);
}

bool VoiceStore::remove(std::string_view name) {
  const std::optional<fs::path> path = file_of(name);
  std::error_code error;
  const bool removed = path && fs::remove(*path, error);
  if (error) fail(ErrorCode::Io, "cannot remove ", *path, ": ", error.message());
  return removed;
}

}  // namespace quaver
