#include "layout/stored.h"

#include <algorithm>
#include <exception>

#include "core/fail.h"
#include "formats/safetensors.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

constexpr const char* official_weights = "model.safetensors";

bool has_talker(const GgufFile& file) { return file.holds("talker."); }
bool has_predictor(const GgufFile& file) { return file.holds("code_pred."); }
bool has_codec(const GgufFile& file) { return file.holds("tok_dec."); }
bool has_vocabulary(const GgufFile& file) { return file.find("tokenizer.ggml.tokens") != nullptr; }

// RustTTS keeps the official names, and no metadata at all.
bool is_plain(const GgufFile& file) { return file.architecture().empty(); }

// Empty if Quaver reads this layout.
std::string foreign_layout(const GgufFile& file) {
  const std::string_view architecture = file.architecture();
  if (architecture == "qwen3-tts" || architecture == "qwen3-tts-tokenizer" || is_plain(file)) return "";
  std::string layout = "an unknown layout";
  if (architecture == "clip" || file.holds("blk.")) layout = "llama.cpp's layout";
  if (architecture == "qwen3vl") layout = "HaujetZhao's layout for llama.cpp";
  if (architecture == "audiocpp") layout = "audio.cpp's layout";
  if (file.holds("talker.token_embd") || architecture == "qwen3tts_tokenizer") layout = "CrispASR's layout";
  return concat(layout, " (architecture ", escaped(architecture), ")");
}

GgufFile open_known(const fs::path& path) {
  GgufFile file(path);
  if (const std::string layout = foreign_layout(file); !layout.empty()) {
    fail(ErrorCode::BadModel, path, " has ", layout,
         "; Quaver reads the Qwen3-TTS layouts of qwentts.cpp, khimaros, rightkit-qts and RustTTS");
  }
  return file;
}

std::vector<fs::path> gguf_paths(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    // macOS leaves a hidden file beside each one that it copies to another file system.
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".gguf" && !hidden) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

// The wanted files whose names begin so. One that cannot be read is an error only if it may be the one that is missing.
std::vector<GgufFile> search(const fs::path& folder, bool (*wanted)(const GgufFile&), const std::string& start = "") {
  std::vector<GgufFile> found;
  std::exception_ptr trouble;
  for (const fs::path& path : gguf_paths(folder)) {
    if (!path.filename().string().starts_with(start)) continue;
    try {
      if (GgufFile file = open_known(path); wanted(file)) found.push_back(std::move(file));
    } catch (const Error&) {
      if (!trouble) trouble = std::current_exception();
    }
  }
  if (found.empty() && trouble) std::rethrow_exception(trouble);
  return found;
}

// The one whose name ends with the same number type as the talker's, or else the largest, which is the most precise.
GgufFile companion(std::vector<GgufFile> found, const fs::path& talker) {
  const auto type_of = [](const fs::path& path) {
    const std::string name = path.filename();
    return name.substr(name.rfind('-') + 1);
  };
  return std::move(*std::ranges::max_element(found, {}, [&](const GgufFile& file) {
    return std::pair(type_of(file.path()) == type_of(talker), file.file().bytes().size());
  }));
}

StoredPart model_from(GgufFile talker) {
  StoredPart model{talker.path()};
  if (is_plain(talker)) return model;
  if (!has_talker(talker)) {
    fail(ErrorCode::BadModel, model.path, " is only a part of a model; expected the talker's file, or the folder");
  }
  const std::string name = model.path.filename();
  const std::string start = name.substr(0, name.rfind("-talker"));
  model.files.push_back(std::move(talker));
  const auto add = [&](bool (*has)(const GgufFile&), const std::string& part) {
    if (has(model.files.front())) return;
    std::vector<GgufFile> found = search(model.folder(), has, concat(start, '-', part));
    if (found.empty()) fail(ErrorCode::BadModel, model.path, " needs ", start, '-', part, "*.gguf beside it");
    model.files.push_back(companion(std::move(found), model.path));
  };
  add(has_predictor, "code-predictor");
  add(has_vocabulary, "tokenizer");
  return model;
}

// Divisors for a codebook that is already divided.
Tensor ones(std::int64_t count) {
  static const std::vector<float> values(1 << 16, 1);
  return {NumberType::F32, {std::min(count, std::ssize(values))}, reinterpret_cast<const std::byte*>(values.data())};
}

void add_renamed(TensorSet& weights, const GgufFile& file) {
  GgufLayout layout = file.holds("tok_dec.dec.1.res.4.") ? GgufLayout::Khimaros : GgufLayout::Qwentts;
  if (file.holds("code_pred.small_to_mtp_projection.")) layout = GgufLayout::Qts;
  for (const auto& [stored, tensor] : file.tensors()) {
    for (const std::string& name : official_names(stored, layout)) {
      weights.add(name, tensor);
      if (const std::string codebook = codebook_of(name); !codebook.empty() && !tensor.shape.empty()) {
        weights.add(codebook + ".cluster_usage", ones(tensor.shape.front()));
      }
    }
  }
  for (const auto& [stored, tensor] : file.unreadable()) {
    for (const std::string& name : official_names(stored, layout)) weights.add(name, tensor);
  }
}

}  // namespace

StoredPart StoredPart::model(const fs::path& path) {
  if (!is_directory(path)) return is_gguf(path) ? model_from(open_known(path)) : StoredPart{path};
  // RustTTS's order.
  for (const char* name : {"model.gguf", "model-q8_0.gguf", "model-q4_0.gguf", official_weights}) {
    if (exists(path / name)) return model(path / name);
  }
  std::vector<GgufFile> found = search(path, has_talker);
  if (found.size() > 1) {
    std::vector<fs::path> names;
    names.reserve(found.size());
    for (const GgufFile& file : found) names.push_back(file.path().filename());
    fail(ErrorCode::BadModel, path, " holds several models; name one of its files: ", join(names));
  }
  if (!found.empty()) return model_from(std::move(found.front()));
  if (!gguf_paths(path).empty()) fail(ErrorCode::BadModel, "no GGUF file in ", path, " holds a talker");
  return {path / official_weights};
}

StoredPart StoredPart::codec(const fs::path& path, const StoredPart& model) {
  if (!path.empty() && is_gguf(path)) {
    StoredPart codec{path, {open_known(path)}};
    if (!has_codec(codec.files.front())) fail(ErrorCode::BadModel, path, " does not hold the codec");
    return codec;
  }
  if (is_regular_file(path)) return {path};
  const fs::path own = path.empty() ? model.folder() / "speech_tokenizer" : path;
  if (exists(own / official_weights)) return {own / official_weights};
  std::vector<GgufFile> found = search(path.empty() ? model.folder() : path, has_codec);
  if (!found.empty()) {
    GgufFile file = companion(std::move(found), model.path);
    return {file.path(), {file}};
  }
  if (!model.files.empty() && !exists(own / "config.json")) {
    fail(ErrorCode::BadModel, "there is no codec ", path.empty() ? "beside " : "in ", path.empty() ? model.path : path,
         "; give --codec-dir a codec's GGUF file, or the speech_tokenizer folder of an official checkpoint");
  }
  return {own / official_weights};
}

fs::path StoredPart::folder() const { return path.has_parent_path() ? path.parent_path() : "."; }

JsonText StoredPart::config(ConfigKind kind) const {
  if (!files.empty()) return {path, config_from_keys(kind, files)};
  return read_json_text(folder() / (kind == ConfigKind::Generation ? "generation_config.json" : "config.json"));
}

TensorSet StoredPart::weights() const {
  if (files.empty()) return is_gguf(path) ? TensorSet(GgufFile(path)) : TensorSet(SafetensorsFile(path));
  TensorSet weights(path);
  for (const GgufFile& file : files) add_renamed(weights, file);
  return weights;
}

const GgufFile* StoredPart::vocabulary() const {
  const auto found = std::ranges::find_if(files, has_vocabulary);
  return found == files.end() ? nullptr : &*found;
}

}  // namespace quaver
