#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/scratch.h"
#include "formats/gguf.h"
#include "formats/npy.h"
#include "formats/safetensors.h"
#include "fuzz/fuzz.h"
#include "speech/voices/voice_file.h"

namespace quaver::fuzz {
namespace {

using Path = std::filesystem::path;

// A file in memory, which lasts until the next call.
Path file_of(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  check(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes) && ftruncate(file, std::ssize(bytes)) == 0,
        "the input is written");
  return "/proc/self/fd/" + std::to_string(file);
}

template <class Write>
std::string written_by(const Write& write) {
  const TemporaryFolder folder;
  write(folder.path() / "file");
  return std::string(MappedFile(folder.path() / "file", ErrorCode::Io).text());
}

// AddressSanitizer does not watch the end of a mapping.
void read_tensors(const TensorSet& set) {
  for (const auto& [name, tensor] : set.tensors()) {
    const std::span<const std::byte> file = tensor.file->bytes();
    const auto offset = static_cast<std::size_t>(tensor.data - file.data());
    check(offset <= file.size() && tensor.bytes().size() <= file.size() - offset, "a tensor lies inside its file");
    std::vector<float> values = set.get(name, tensor.shape).values();
    tensor.read(0, std::span(values).first(values.size() / 3), /*stride=*/3);
  }
}

// A header that stands first, on a line of its own, is given its length: few mutations would keep that right.
void run_safetensors(std::string_view input) {
  std::string bytes(input);
  if (const std::uint64_t length = input.find('\n'); input.starts_with('{') && length != std::string_view::npos) {
    bytes.erase(length, 1).insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  }
  accepts(ErrorCode::BadModel, [&] { read_tensors(SafetensorsFile(file_of(bytes))); });
}

std::vector<std::string> safetensors_seeds() {
  std::vector<std::string> seeds;
  for (const NumberFormat& format : number_formats()) {
    if (format.encode == nullptr) continue;
    const std::vector<TensorSpec> tensors = {{"a", format.type, {1, format.block_values}}, {"b", NumberType::F32, {}}};
    const auto fill = [](std::size_t, std::int64_t, std::span<float> values) { std::ranges::fill(values, 1); };
    const std::string file = written_by([&](const Path& path) { write_safetensors(path, tensors, fill); });
    seeds.push_back(file);
    seeds.push_back(file.substr(sizeof(std::uint64_t)).insert(static_cast<unsigned char>(file[0]), "\n"));
  }
  return seeds;
}

void run_gguf(std::string_view input) {
  accepts(ErrorCode::BadModel, [&] {
    const GgufFile file(file_of(input));
    check(file.architecture().size() < input.size(), "the architecture lies inside the file");
    for (const auto& [key, value] : file.metadata()) {
      check(!value.is_list || value.json().size() == value.count, "a list has all of its items");
    }
    read_tensors(file);
  });
}

std::vector<std::string> gguf_seeds() {
  std::vector<std::string> seeds;
  for (const NumberFormat& format : number_formats()) {
    GgufHeader header;
    header.add("general.architecture", GgufType::String, "a");
    header.add("general.alignment", GgufType::U32, GgufHeader::alignment);
    header.add("s", GgufType::String, {"b", "c"});
    header.add("f", GgufType::F32, {0.1, 2});
    header.add("b", GgufType::Bool, true);
    header.add_tensor("t", NumberType::F32, {8});
    header.add_tensor("u", format.type, {1, format.block_values});
    seeds.push_back(header.bytes() + std::string(GgufHeader::alignment + format.block_bytes, '1'));
  }
  return seeds;
}

template <class Number>
void read_array(const Path& path) {
  accepts(ErrorCode::InvalidArgument, [&] {
    const NpyArray<Number> array = read_npy<Number>(path);
    check(std::ssize(array.values) == element_count(array.shape), "an array has the values of its shape");
  });
}

void run_npy(std::string_view input) {
  const Path path = file_of(input);
  read_array<std::int32_t>(path);
  read_array<float>(path);
}

std::vector<std::string> npy_seeds() {
  const auto seed = [](const auto& array) {
    return written_by([&](const Path& path) {
      OutputFile file(path);
      write_npy(file, array);
      file.commit();
    });
  };
  return {seed(NpyArray<std::int32_t>{{2, 3}, {1, 2, 3, 4, 5, -6}}), seed(NpyArray<float>{{2}, {0.5F, -1}})};
}

void run_voice(std::string_view input) {
  const Path path = file_of(input);
  VoiceSummary summary;
  SavedVoice voice;
  const bool has_summary = accepts(ErrorCode::InvalidArgument, [&] { summary = read_voice_summary(path); });
  if (!accepts(ErrorCode::InvalidArgument, [&] { voice = read_voice_file(path); })) return;
  check(has_summary && summary.text == voice.reference.text &&
            summary.seconds == static_cast<double>(voice.reference.samples.size()) / reference_sample_rate,
        "the summary is true of the voice");
}

std::vector<std::string> voice_seeds() {
  const auto seed = [](const SavedVoice& voice) {
    return written_by([&](const Path& path) { write_voice_file(path, voice); });
  };
  return {seed({{.speaker_vector = {1}}}),
          seed({{.samples = {1, 2}, .text = "Hi.", .language = "english", .encodings = {{"e", {3}, {4}}}},
                {.description = "d", .consent = "c", .mime_type = "audio/wav", .upload_bytes = 5, .created_at = 6}})};
}

const Target safetensors("safetensors", run_safetensors, safetensors_seeds);
const Target gguf("gguf", run_gguf, gguf_seeds);
const Target npy("npy", run_npy, npy_seeds);
const Target voice_file("voice", run_voice, voice_seeds);

}  // namespace
}  // namespace quaver::fuzz
