#include "text/vocabulary.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/files.h"
#include "formats/gguf.h"

namespace quaver {
namespace {

constexpr std::int32_t no_token = -1;
// Tables are sized by the largest id, so a damaged one must not be believed.
constexpr std::uint64_t max_id = 1 << 22;

// The files spell each byte as one printable character: its own, or else the next free one from U+0100.
constexpr auto byte_of_character = [] {
  std::array<int, 256 + 68> bytes{};
  bytes.fill(-1);
  int next_free = 256;
  for (int byte = 0; byte < 256; ++byte) {
    const bool printable = (byte >= 33 && byte <= 126) || (byte >= 161 && byte != 173);
    bytes[printable ? byte : next_free++] = byte;
  }
  return bytes;
}();

// Empty if the spelling is not in that alphabet.
std::string spelled_bytes(std::string_view spelling) {
  std::string bytes;
  for (std::size_t at = 0; at < spelling.size();) {
    UChar32 character = 0;
    U8_NEXT_OR_FFFD(spelling, at, spelling.size(), character);
    if (character >= std::ssize(byte_of_character) || byte_of_character[character] < 0) return "";
    bytes += static_cast<char>(byte_of_character[character]);
  }
  return bytes;
}

// Passes on the members of a flat JSON object of unsigned integers, and stops the parser at anything else.
class EntryReader final : public nlohmann::json::json_sax_t {
 public:
  using OnEntry = std::function<void(const std::string& key, std::uint64_t value)>;
  explicit EntryReader(OnEntry on_entry) : on_entry_(std::move(on_entry)) {}

  bool start_object(std::size_t /*size*/) override { return !std::exchange(in_object_, true); }
  bool key(std::string& key) override {
    key_ = key;
    return true;
  }
  bool number_unsigned(std::uint64_t value) override {
    if (in_object_) on_entry_(key_, value);
    return in_object_;
  }
  bool end_object() override { return true; }

  bool null() override { return false; }
  bool boolean(bool /*value*/) override { return false; }
  bool number_integer(std::int64_t /*value*/) override { return false; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return false; }
  bool string(std::string& /*value*/) override { return false; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return false; }
  bool end_array() override { return false; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*why*/) override {
    return false;
  }

 private:
  OnEntry on_entry_;
  std::string key_;
  bool in_object_ = false;
};

}  // namespace

// Ids by their bytes, in a hash table with linear probing. Only loading needs it.
class Vocabulary::TokenIndex {
 public:
  explicit TokenIndex(const Vocabulary& vocabulary)
      : vocabulary_(vocabulary), slots_(2 * vocabulary.size() + 1, no_token) {
    for (std::int32_t id = 0; id < vocabulary.size(); ++id) {
      if (const std::string_view bytes = vocabulary.bytes(id); !bytes.empty()) slots_[slot_of(bytes)] = id;
    }
  }

  [[nodiscard]] std::int32_t find(std::string_view bytes) const { return slots_[slot_of(bytes)]; }

 private:
  [[nodiscard]] std::size_t slot_of(std::string_view bytes) const {
    std::size_t slot = std::hash<std::string_view>{}(bytes) % slots_.size();
    while (slots_[slot] != no_token && vocabulary_.bytes(slots_[slot]) != bytes) slot = (slot + 1) % slots_.size();
    return slot;
  }

  const Vocabulary& vocabulary_;
  std::vector<std::int32_t> slots_;
};

Vocabulary::Vocabulary(const std::filesystem::path& folder) {
  const std::filesystem::path tokens_path = folder / "vocab.json";
  read_tokens(tokens_path);
  const TokenIndex index(*this);
  find_byte_ids(tokens_path, index);
  read_merges(folder / "merges.txt", index);
}

Vocabulary::Vocabulary(const GgufFile& file) {
  const auto list = [&](const char* key) {
    const GgufValue* value = file.find(key);
    if (value == nullptr || !value->is_list) fail(ErrorCode::BadModel, file.path(), " has no list ", key);
    return *value;
  };
  const std::vector<std::string_view> tokens = list("tokenizer.ggml.tokens").strings();
  const nlohmann::json kinds = list("tokenizer.ggml.token_type").json();
  constexpr int ordinary = 1;
  for (std::size_t id = 0; id < std::min(tokens.size(), kinds.size()); ++id) {
    if (kinds[id] == ordinary) set_token(id, spelled_bytes(tokens[id]));
  }
  const TokenIndex index(*this);
  find_byte_ids(file.path(), index);
  for (const std::string_view line : list("tokenizer.ggml.merges").strings()) {
    if (!add_merge(line, static_cast<std::int32_t>(merges_.size()), index)) {
      fail(ErrorCode::BadModel, file.path(), " is damaged: merge ", merges_.size(), " is not of two of its tokens");
    }
  }
  restore_dropped_merges(index);
  finish_merges(file.path());
}

void Vocabulary::set_token(std::size_t id, std::string_view bytes) {
  if (id >= spans_.size()) spans_.resize(id + 1);
  spans_[id] = {static_cast<std::uint32_t>(pool_.size()), static_cast<std::uint32_t>(bytes.size())};
  pool_ += bytes;
}

void Vocabulary::find_byte_ids(const std::filesystem::path& path, const TokenIndex& index) {
  for (int byte = 0; byte < 256; ++byte) {
    byte_ids_[byte] = index.find(std::string(1, static_cast<char>(byte)));
    if (byte_ids_[byte] == no_token) fail(ErrorCode::BadModel, path, " has no token for the byte ", byte);
  }
}

bool Vocabulary::add_merge(std::string_view line, std::int32_t rank, const TokenIndex& index) {
  const std::size_t space = line.find(' ');
  const std::string left = spelled_bytes(line.substr(0, space));
  const std::string right = space == std::string_view::npos ? "" : spelled_bytes(line.substr(space + 1));
  const Merge merge{{index.find(left), index.find(right)}, rank, index.find(left + right)};
  if (merge.parts.first == no_token || merge.parts.second == no_token || merge.merged == no_token) return false;
  merges_.push_back(merge);
  return true;
}

// Other converters take each line of merges.txt that begins with "#" for a comment. In this vocabulary tokens are
// numbered in the order of their merges, so the lost ones can be told from the tokens.
void Vocabulary::restore_dropped_merges(const TokenIndex& index) {
  if (std::ranges::any_of(merges_, [&](const Merge& merge) { return bytes(merge.merged).starts_with('#'); })) return;
  const std::size_t listed = merges_.size();
  constexpr std::size_t longest_token = 256;
  for (std::int32_t id = 0; id < size(); ++id) {
    const std::string_view token = bytes(id);
    for (std::size_t cut = 1; token.starts_with('#') && cut < token.size() && token.size() <= longest_token; ++cut) {
      const std::pair parts(index.find(token.substr(0, cut)), index.find(token.substr(cut)));
      if (parts.first != no_token && parts.second != no_token) merges_.push_back({parts, id, id});
    }
  }
  if (merges_.size() == listed) return;
  for (Merge& merge : merges_) merge.rank = merge.merged;
}

Vocabulary Vocabulary::cached(const DiskCache& cache, const std::vector<const MappedFile*>& sources,
                              const std::function<Vocabulary()>& read) {
  constexpr std::size_t least_source_bytes = 1 << 20;
  constexpr std::uint64_t usual_bytes = 5'000'000;
  if (sources.front()->bytes().size() < least_source_bytes) return read();

  using Counts = std::array<std::size_t, 3>;
  const auto each_table = [](Vocabulary& of, const auto& visit) {
    visit(std::span(of.byte_ids_));
    visit(std::span(of.spans_));
    visit(std::span(of.merges_));
    visit(std::span(of.pool_));
  };
  const auto entry = cache.fetch({sources, "vocabulary"}, usual_bytes, [&](const DiskCache::Append& append) {
    Vocabulary fresh = read();
    const Counts counts{fresh.spans_.size(), fresh.merges_.size(), fresh.pool_.size()};
    append(std::as_bytes(std::span(counts)));
    each_table(fresh, [&](auto table) { append(std::as_bytes(table)); });
  });
  if (!entry) return read();

  const std::byte* next = entry->bytes.data();
  const auto fill = [&](auto table) {
    std::ranges::copy(std::span(next, table.size_bytes()), std::as_writable_bytes(table).begin());
    next += table.size_bytes();
  };
  Counts counts{};
  fill(std::span(counts));
  Vocabulary vocabulary;
  vocabulary.spans_.resize(counts[0]);
  vocabulary.merges_.resize(counts[1]);
  vocabulary.pool_.resize(counts[2]);
  each_table(vocabulary, fill);
  return vocabulary;
}

void Vocabulary::read_tokens(const std::filesystem::path& path) {
  EntryReader reader([&](const std::string& spelling, std::uint64_t id) {
    if (id > max_id) fail(ErrorCode::BadModel, path, " has the id ", id, "; expected at most ", max_id);
    if (id < spans_.size() && spans_[id].length != 0)
      fail(ErrorCode::BadModel, path, " gives the id ", id, " to two tokens");
    const std::string bytes = spelled_bytes(spelling);
    if (bytes.empty()) fail(ErrorCode::BadModel, path, " does not spell token ", id, " in the byte-level alphabet");
    set_token(id, bytes);
  });
  if (!nlohmann::json::sax_parse(MappedFile(path, ErrorCode::BadModel).text(), &reader)) {
    fail(ErrorCode::BadModel, path, " is not valid: expected one complete JSON object of tokens and their ids");
  }
}

void Vocabulary::read_merges(const std::filesystem::path& path, const TokenIndex& index) {
  const MappedFile file(path, ErrorCode::BadModel);
  merges_.reserve(spans_.size());
  std::string_view rest = file.text();
  for (std::int32_t number = 1; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty() || (number == 1 && line.starts_with("#version"))) continue;
    if (!add_merge(line, number, index)) {
      fail(ErrorCode::BadModel, path, " is not valid at line ", number,
           ": expected two tokens of vocab.json that join into a third");
    }
  }
  finish_merges(path);
}

void Vocabulary::finish_merges(const std::filesystem::path& path) {
  std::ranges::sort(merges_, {}, [](const Merge& merge) { return std::pair(merge.parts, merge.rank); });

  // A file cut at a line's end parses, and would quietly give the model ids that it was never trained on. Every longer
  // token comes from a merge, but for the control tokens that some vocabularies list too.
  const auto tokens = std::ranges::count_if(spans_, [](const Span& span) { return span.length > 1; });
  constexpr int max_control_tokens = 64;
  if (std::ssize(merges_) + max_control_tokens < tokens) {
    fail(ErrorCode::BadModel, path, " is cut short: expected about ", tokens, " merges, found ", merges_.size());
  }
}

std::string_view Vocabulary::bytes(std::int32_t id) const {
  if (id < 0 || id >= size()) return {};
  return std::string_view(pool_).substr(spans_[id].start, spans_[id].length);
}

const Merge* Vocabulary::find_merge(std::int32_t left, std::int32_t right) const {
  const std::pair parts(left, right);
  const auto found = std::ranges::lower_bound(merges_, parts, {}, &Merge::parts);
  return found != merges_.end() && found->parts == parts ? &*found : nullptr;
}

}  // namespace quaver
