#include "convert/vocabulary_keys.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "formats/json_file.h"
#include "text/vocabulary.h"

namespace quaver::convert {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

enum TokenKind { Ordinary = 1, Control = 3, UserDefined = 4, Unused = 5 };

class TokenList {
 public:
  TokenList(fs::path folder, int size) : folder_(std::move(folder)), tokens_(size), kinds_(size, Unused) {}

  void put(const std::string& token, std::int64_t id, TokenKind kind) {
    if (id < 0 || id >= std::ssize(tokens_)) {
      refuse("gives ", escaped(token), " the id ", id, ", but the model has ", tokens_.size(), " tokens");
    }
    if (kinds_[id] != Unused && tokens_[id] != token) {
      refuse("gives the id ", id, " to both ", escaped(tokens_[id]), " and ", escaped(token));
    }
    tokens_[id] = token;
    kinds_[id] = kind;
  }

  // `token` is null if any will do.
  void require(const char* key, std::int32_t id, const char* token = nullptr) const {
    if (kinds_[id] == Unused || (token != nullptr && tokens_[id] != token)) {
      refuse("does not have ", token == nullptr ? "a token" : token, " at ", id, ", which is config.json's ", key);
    }
  }

  [[nodiscard]] std::int64_t id_of(const std::string& token) const {
    const auto found = std::ranges::find(tokens_, token);
    if (found == tokens_.end()) refuse("has no token ", escaped(token));
    return found - tokens_.begin();
  }

  // qts's list is as long as the model's table, and qwentts.cpp's ends with the last token.
  void add_to(GgufHeader& header, bool qts) {
    while (!qts && kinds_.back() == Unused) kinds_.pop_back();
    tokens_.resize(kinds_.size());
    for (std::size_t id = 0; id < tokens_.size(); ++id) {
      if (kinds_[id] == Unused) tokens_[id] = qts ? concat("[PAD", id, ']') : concat("<|unused-", id, "|>");
    }
    header.add("tokenizer.ggml.tokens", GgufType::String, tokens_);
    header.add("tokenizer.ggml.token_type", GgufType::I32, kinds_);
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail(ErrorCode::BadModel, "the vocabulary in ", folder_, " ", parts...);
  }

  fs::path folder_;
  std::vector<std::string> tokens_;
  std::vector<int> kinds_;
};

std::vector<std::string> merge_lines(const fs::path& path) {
  std::istringstream file(std::string(MappedFile(path, ErrorCode::BadModel).text()));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty() && !(lines.empty() && line.starts_with("#version"))) lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

void add_vocabulary(GgufHeader& header, const fs::path& folder, const ModelConfig& config, GgufLayout layout) {
  const bool qts = layout == GgufLayout::Qts;
  [[maybe_unused]] const Vocabulary checked(folder);
  TokenList list(folder, config.text_vocabulary);
  read_json_file(folder / "vocab.json", [&](const json& vocabulary) {
    for (const auto& [token, id] : vocabulary.items()) list.put(token, id, Ordinary);
  });
  header.add("tokenizer.ggml.model", GgufType::String, "gpt2");

  read_json_file(folder / "tokenizer_config.json", [&](const json& settings) {
    for (const auto& [number, token] : settings.at("added_tokens_decoder").items()) {
      std::int64_t id = -1;
      std::from_chars(number.data(), number.data() + number.size(), id);
      list.put(token.at("content"), id, !qts ? UserDefined : token.value("special", false) ? Control : Ordinary);
    }
    const json& padding = settings.at("pad_token");
    const std::int64_t pad = list.id_of(padding.is_object() ? padding.at("content") : padding);
    // qwentts.cpp calls <|endoftext|> the end, and the checkpoint calls it the padding.
    header.add("tokenizer.ggml.eos_token_id", GgufType::U32, qts ? config.text_ids.im_end : pad);
    if (!qts) return;
    header.add("tokenizer.ggml.bos_token_id", GgufType::U32, config.text_ids.im_start);
    header.add("tokenizer.ggml.padding_token_id", GgufType::U32, pad);
    header.add("tokenizer.ggml.pre", GgufType::String, "qwen2");
    if (const json chat = settings.value("chat_template", json()); chat.is_string()) {
      header.add("tokenizer.chat_template", GgufType::String, chat);
    }
  });

  const ModelConfig::TextIds& ids = config.text_ids;
  list.require("im_start_token_id", ids.im_start, "<|im_start|>");
  list.require("im_end_token_id", ids.im_end, "<|im_end|>");
  list.require("tts_pad_token_id", ids.pad);
  list.require("tts_bos_token_id", ids.bos);
  list.require("tts_eos_token_id", ids.eos);
  list.add_to(header, qts);
  header.add("tokenizer.ggml.merges", GgufType::String, merge_lines(folder / "merges.txt"));
}

}  // namespace quaver::convert
