#include "convert/plan.h"

#include <algorithm>
#include <array>
#include <set>

#include "convert/vocabulary_keys.h"
#include "formats/json_file.h"
#include "formats/safetensors.h"
#include "layout/keys.h"
#include "model/codec.h"
#include "model/codec_encoder.h"
#include "model/speaker_encoder.h"
#include "model/voice_model.h"

namespace quaver::convert {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;
using enum GgufType;

struct RecipeFacts {
  NumberType talker_layers;
  NumberType rest;
  const char* upper_name;
  const char* lower_name;
  int file_type;  // llama.cpp's number for it
};

// In Recipe's order.
constexpr std::array<RecipeFacts, 6> recipes = {{
    {NumberType::Q8, NumberType::Q8, "Q8_0", "q8_0", 7},
    {NumberType::F16, NumberType::F16, "F16", "f16", 1},
    {NumberType::Bf16, NumberType::Bf16, "BF16", "bf16", 32},
    {NumberType::F32, NumberType::F32, "F32", "f32", 0},
    {NumberType::Q4, NumberType::Q4, "Q4_0", "q4_0", 2},
    {NumberType::Q4, NumberType::Q8, "MIXED", "mixed", 2},
}};

const RecipeFacts& facts_of(Recipe recipe) { return recipes.at(static_cast<std::size_t>(recipe)); }

bool has(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

// Each layout's own rule, by the name that it gives the tensor.
NumberType type_for(const std::string& name, const Shape& shape, const RecipeFacts& recipe, GgufLayout layout) {
  if (shape.size() < 2 || has(name, ".vq_") || name == "spk_enc.fc.weight") return NumberType::F32;
  const NumberType type = name.starts_with("talker.blk.") ? recipe.talker_layers : recipe.rest;
  // GGML rounds a product's inputs to its weights' type, and these inputs are too large for float16.
  if (type == NumberType::F16 && layout == GgufLayout::Qwentts && name.starts_with("code_pred.") &&
      has(name, "ffn_down")) {
    return NumberType::Bf16;
  }
  // A convolution's rows are its few taps, and rightkit-qts keeps tables and heads as floats.
  const bool stays_float =
      shape.size() > 2 || (layout == GgufLayout::Qts && (has(name, "_embd") || has(name, "_head")));
  return stays_float && format_of(type).block_values > 1 ? NumberType::F16 : type;
}

// A checkpoint's file, and the tensors of it that the model reads.
class Source {
 public:
  // `describe` asks for each tensor that the configuration calls for, with its shape.
  Source(const fs::path& path, const std::function<void(const TensorSet&)>& describe) : file_(open(path)) {
    TensorSet watched = file_;
    watched.record_use(&used_);
    describe(watched);
    check_ranges();
    for (const auto& [name, tensor] : file_.unreadable()) unmapped(name);
    for (const auto& [name, tensor] : file_.tensors()) {
      // qwentts.cpp's encoder reads these, though Quaver's need not.
      if (name.starts_with("encoder.quantizer.") && name.ends_with(".output_proj.weight")) used_.insert(name);
      // The quantisers keep what only training needs, and more codebooks than a frame has codes.
      if (!used_.contains(name) && !has(name, "coder.quantizer.")) unmapped(name);
    }
  }

  void add_tensors(PlannedFile& file, const RecipeFacts& recipe, GgufLayout layout,
                   std::string_view prefix = "") const {
    for (const std::string& official : used_) {
      if (official.ends_with(".cluster_usage")) continue;
      const std::string name = gguf_name(official, layout);
      if (name.empty()) unmapped(official);
      if (!name.starts_with(prefix)) continue;
      const Tensor& source = file_.tensors().at(official);
      PlannedTensor tensor{official, source, type_for(name, source.shape, recipe, layout)};
      if (const NumberFormat& format = format_of(tensor.type); source.shape.back() % format.block_values != 0) {
        fail(ErrorCode::BadModel, file_.path(), ": tensor ", official, " cannot be ", format.name, ": its rows have ",
             source.shape.back(), " values, which is not a multiple of ", format.block_values);
      }
      if (const std::string codebook = codebook_of(official); !codebook.empty()) {
        Module unused;
        tensor.divisors =
            codebook_usage({file_, unused, Arithmetic::Float32}, codebook, static_cast<int>(source.shape.front()));
      }
      file.header.add_tensor(name, tensor.type, source.shape);
      file.tensors.push_back(std::move(tensor));
    }
  }

 private:
  static SafetensorsFile open(const fs::path& path) {
    if (is_gguf(path)) fail(ErrorCode::BadModel, path, " is GGUF already; expected a checkpoint's safetensors file");
    return SafetensorsFile(path);
  }

  [[noreturn]] void unmapped(const std::string& name) const {
    fail(ErrorCode::BadModel, file_.path(), " has the tensor ", escaped(name), ", for which the layout has no place");
  }

  void check_ranges() const {
    std::multimap<const std::byte*, std::string> by_start;
    for (const auto& [name, tensor] : file_.tensors()) by_start.emplace(tensor.data, name);
    for (auto first = by_start.begin(), next = std::next(first); next != by_start.end(); first = next++) {
      if (first->first + file_.tensors().at(first->second).bytes().size() > next->first) {
        fail(ErrorCode::BadModel, file_.path(), " is damaged: tensors ", escaped(first->second), " and ",
             escaped(next->second), " overlap");
      }
    }
  }

  SafetensorsFile file_;
  std::set<std::string> used_;
};

PlannedFile begin_file(std::string file_name, const char* architecture, const std::string& name) {
  PlannedFile file{std::move(file_name)};
  file.header.add("general.architecture", String, architecture);
  file.header.add("general.name", String, name);
  return file;
}

class Planner {
 public:
  explicit Planner(const ConvertOptions& options)
      : options_(options),
        recipe_(facts_of(options.recipe)),
        config_file_(read_json_text(options.model_dir / "config.json")),
        config_(read_model_config(config_file_, [&] { return generation_file(); })),
        source_(options.weights.empty() ? options.model_dir / "model.safetensors" : options.weights,
                [&](const TensorSet& weights) { describe(weights); }) {}

  Plan plan() const { return {config_, options_.layout == GgufLayout::Qts ? qts_files() : qwentts_files()}; }

 private:
  // The qts layout has no place for it, so its exporter asks for none.
  [[nodiscard]] JsonText generation_file() const {
    const fs::path path = options_.model_dir / "generation_config.json";
    return options_.layout == GgufLayout::Qts ? JsonText{path, "{}"} : read_json_text(path);
  }

  void describe(const TensorSet& weights) const {
    const fs::path& path = config_file_.path;
    if (!options_.type.empty() && options_.type != config_.type) {
      fail(ErrorCode::InvalidArgument, "expected a ", options_.type, " model, but ", path, " is of a ", config_.type,
           " one");
    }
    if (options_.layout == GgufLayout::Qts && config_.type == "base") {
      fail(ErrorCode::InvalidArgument, "the qts layout has no place for a Base model's speaker encoder");
    }
    if (config_.type != "base" && config_.speakers.empty() == (config_.type == "custom_voice")) {
      fail(ErrorCode::BadModel, path, " is of a ", config_.type, " model, but has ", config_.speakers.size(),
           " speakers");
    }
    // It is a part of the files' names.
    if (config_.size != "0b6" && config_.size != "1b7") {
      fail(ErrorCode::BadModel, path, ": expected tts_model_size to be 0b6 or 1b7, found ", escaped(config_.size));
    }
    describe_voice_model(config_, weights, Precision::F32, 2, 2);
    if (config_.type == "base") [[maybe_unused]]
      const SpeakerEncoder encoder(config_, weights);
  }

  // "0.6" or "1.7"
  [[nodiscard]] std::string billions() const { return concat(config_.size[0], '.', config_.size[2]); }

  [[nodiscard]] std::string mode() const {
    std::string word = config_.type;
    std::erase(word, '_');
    return word;
  }

  [[nodiscard]] std::map<std::string, std::int32_t> languages() const {
    auto all = config_.languages;
    all.insert(config_.dialects.begin(), config_.dialects.end());
    return all;
  }

  [[nodiscard]] PlannedFile qwentts_codec() const {
    const fs::path folder = options_.codec_dir.empty() ? options_.model_dir / "speech_tokenizer" : options_.codec_dir;
    const JsonText config_file = read_json_text(folder / "config.json");
    const CodecConfig config = read_codec_config(config_file);
    check_fit(config_, config, folder);
    const Source source(folder / "model.safetensors", [&](const TensorSet& weights) {
      describe_codec(config, weights, Precision::F32, 1);
      [[maybe_unused]] const CodecEncoder encoder(config, weights);
    });
    // Four bits would save little of it, and be heard.
    const RecipeFacts& recipe = recipe_.talker_layers == NumberType::Q4 ? facts_of(Recipe::Q8) : recipe_;
    PlannedFile file = begin_file(concat("qwen-tokenizer-12hz-", recipe.upper_name, ".gguf"), "qwen3-tts-tokenizer",
                                  "Qwen3-TTS-Tokenizer-12Hz");
    file.is_shared = true;
    add_keys(file.header, ConfigKind::Codec, json::parse(config_file.text), GgufLayout::Qwentts);
    file.header.add("qwen3-tts-tokenizer.decoder.codebook_dim_internal", U32, config.quantizer_width / 2);
    add_file_type(file.header, recipe);
    source.add_tensors(file, recipe, GgufLayout::Qwentts);
    return file;
  }

  [[nodiscard]] std::vector<PlannedFile> qwentts_files() const {
    PlannedFile file = begin_file(concat("qwen-talker-", billions(), "b-", mode(), '-', recipe_.upper_name, ".gguf"),
                                  "qwen3-tts", concat("Qwen3-TTS-12Hz-", billions(), "B-", config_.type));
    add_keys(file.header, ConfigKind::Model, json::parse(config_file_.text), GgufLayout::Qwentts);
    add_keys(file.header, ConfigKind::Generation, json::parse(generation_file().text), GgufLayout::Qwentts);
    std::map<std::string, json> lists;
    for (const auto& [name, id] : languages()) {
      lists["language_names"].push_back(name);
      lists["language_ids"].push_back(id);
    }
    for (const auto& [name, speaker] : config_.speakers) {
      lists["speaker_names"].push_back(name);
      lists["speaker_ids"].push_back(speaker.id);
      lists["speaker_dialects"].push_back(speaker.dialect);
    }
    for (const auto& [key, list] : lists)
      file.header.add("qwen3-tts.codec." + key, key.ends_with("ids") ? I32 : String, list);
    add_vocabulary(file.header, options_.model_dir, config_, GgufLayout::Qwentts);
    add_file_type(file.header, recipe_);
    source_.add_tensors(file, recipe_, GgufLayout::Qwentts);
    return {qwentts_codec(), std::move(file)};
  }

  [[nodiscard]] PlannedFile begin_qts(const std::string& part, const std::string& ending) const {
    PlannedFile file = begin_file(concat("qwen3-tts-", billions(), "b-", mode(), '-', part, ending, ".gguf"),
                                  "qwen3-tts", concat("Qwen3-TTS-12Hz-", billions(), "B-", mode(), '-', part));
    file.header.add("general.type", String, "model");
    file.header.add("general.alignment", U32, GgufHeader::alignment);
    return file;
  }

  [[nodiscard]] PlannedFile qts_weights(const std::string& part, std::string_view prefix) const {
    PlannedFile file = begin_qts(part, concat('-', recipe_.lower_name));
    json config = json::parse(config_file_.text);
    config["tts_model_size"] = billions() + 'b';
    add_keys(file.header, ConfigKind::Model, config, GgufLayout::Qts);
    for (const auto& [name, id] : languages()) file.header.add("qwen3-tts.talker.codec_language_id." + name, U32, id);
    add_file_type(file.header, recipe_);
    source_.add_tensors(file, recipe_, GgufLayout::Qts, prefix);
    return file;
  }

  [[nodiscard]] std::vector<PlannedFile> qts_files() const {
    PlannedFile talker = qts_weights("talker", "talker.");
    for (const auto& [name, speaker] : config_.speakers) {
      talker.header.add("qwen3-tts.talker.spk_id." + name, U32, speaker.id);
      if (!speaker.dialect.empty())
        talker.header.add("qwen3-tts.talker.spk_is_dialect." + name, String, speaker.dialect);
    }
    PlannedFile tokenizer = begin_qts("tokenizer", "");
    add_vocabulary(tokenizer.header, options_.model_dir, config_, GgufLayout::Qts);
    return {std::move(tokenizer), qts_weights("code-predictor", "code_pred."), std::move(talker)};
  }

  void add_file_type(GgufHeader& header, const RecipeFacts& recipe) const {
    header.add("general.quantization_version", U32, 2);
    if (options_.layout == GgufLayout::Qts) return header.add("general.file_type", U32, recipe.file_type);
    header.add("general.file_type", String, recipe.upper_name);
  }

  const ConvertOptions& options_;
  const RecipeFacts& recipe_;
  JsonText config_file_;
  ModelConfig config_;
  Source source_;
};

}  // namespace

Plan make_plan(const ConvertOptions& options) { return Planner(options).plan(); }

}  // namespace quaver::convert
