#include "speech/voices/voice_file.h"

#include <bit>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <span>
#include <system_error>

#include "core/fail.h"
#include "core/output_file.h"

namespace quaver {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the arrays are used as they lie in the file");

constexpr std::string_view format_name = "quaver-voice";
constexpr int format_version = 1;
constexpr std::size_t max_header_bytes = 1 << 17;
constexpr std::size_t max_array_values = 1 << 22;  // in all

// The file is read and not mapped, so that another program may overwrite it without harm to this one.
class VoiceReader {
 public:
  explicit VoiceReader(const std::filesystem::path& path) : path_(path), file_(path, std::ios::binary) {
    if (!file_) fail(ErrorCode::Io, "cannot read ", path, ": ", std::generic_category().message(errno));
    std::string line(max_header_bytes, '\0');
    file_.getline(line.data(), std::ssize(line));
    header_ = json::parse(line.c_str(), nullptr, false);
    if (!header_.is_object() || header_["format"] != format_name) refuse("is not a Quaver voice file");
    const int version = field<int>(header_, "version");
    if (version != format_version) refuse("is a voice of format version ", version, "; it needs a newer Quaver");
  }

  [[nodiscard]] VoiceSummary summary() const {
    return {.text = field<std::string>(header_, "text"),
            .language = field<std::string>(header_, "language"),
            .seconds = static_cast<double>(field<std::size_t>(header_, "samples")) / reference_sample_rate,
            .notes = {.description = field<std::string>(header_, "description"),
                      .consent = field<std::string>(header_, "consent"),
                      .mime_type = field<std::string>(header_, "mime_type"),
                      .upload_bytes = field<std::int64_t>(header_, "upload_bytes"),
                      .created_at = field<std::int64_t>(header_, "created_at")}};
  }

  SavedVoice voice() {
    const VoiceSummary said = summary();
    Reference reference{.samples = array<float>(header_, "samples"),
                        .text = said.text,
                        .language = said.language,
                        .speaker_vector = array<float>(header_, "speaker_vector")};
    for (const json& entry : header_["encodings"]) {
      reference.encodings.push_back({.encoders = field<std::string>(entry, "encoders"),
                                     .codes = array<std::int32_t>(entry, "codes"),
                                     .speaker_vector = array<float>(entry, "speaker_vector")});
    }
    if (file_.peek() != std::ifstream::traits_type::eof()) refuse("is damaged: it is longer than its header says");
    return {std::move(reference), said.notes};
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(ErrorCode::InvalidArgument, path_, " ", parts...);
  }

  template <class Value>
  Value field(const json& object, const char* key) const {
    try {
      return object.value(key, Value());
    } catch (const json::exception&) {
      refuse("is damaged: its header has no valid \"", key, "\"");
    }
  }

  template <class Number>
  std::vector<Number> array(const json& object, const char* key) {
    const auto count = field<std::size_t>(object, key);
    if (count > values_left_) refuse("is damaged: its header has no valid \"", key, "\"");
    values_left_ -= count;
    std::vector<Number> numbers(count);
    file_.read(reinterpret_cast<char*>(numbers.data()), static_cast<std::streamsize>(count * sizeof(Number)));
    if (!file_) refuse("is damaged: it is cut short");
    return numbers;
  }

  std::filesystem::path path_;
  std::ifstream file_;
  json header_;
  std::size_t values_left_ = max_array_values;
};

std::string header_line(const SavedVoice& voice) {
  const auto& [reference, notes] = voice;
  json header = {{"format", format_name},
                 {"version", format_version},
                 {"text", reference.text},
                 {"language", reference.language},
                 {"description", notes.description},
                 {"consent", notes.consent},
                 {"mime_type", notes.mime_type},
                 {"upload_bytes", notes.upload_bytes},
                 {"created_at", notes.created_at},
                 {"samples", reference.samples.size()},
                 {"speaker_vector", reference.speaker_vector.size()},
                 {"encodings", json::array()}};
  for (const ReferenceEncoding& encoding : reference.encodings) {
    header["encodings"].push_back({{"encoders", encoding.encoders},
                                   {"codes", encoding.codes.size()},
                                   {"speaker_vector", encoding.speaker_vector.size()}});
  }
  std::string line = header.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
  if (line.size() >= max_header_bytes) fail(ErrorCode::InvalidArgument, "the voice's description is too long");
  return line;
}

}  // namespace

VoiceSummary read_voice_summary(const std::filesystem::path& path) { return VoiceReader(path).summary(); }

SavedVoice read_voice_file(const std::filesystem::path& path) { return VoiceReader(path).voice(); }

void write_voice_file(const std::filesystem::path& path, const SavedVoice& voice) {
  OutputFile file(path);
  const auto write = [&](const auto& numbers) {
    file.write({reinterpret_cast<const char*>(numbers.data()), std::span(numbers).size_bytes()});
  };
  file.write(header_line(voice));
  write(voice.reference.samples);
  write(voice.reference.speaker_vector);
  for (const ReferenceEncoding& encoding : voice.reference.encodings) {
    write(encoding.codes);
    write(encoding.speaker_vector);
  }
  file.commit();
}

}  // namespace quaver
