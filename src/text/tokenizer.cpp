#include "text/tokenizer.h"

#include <unicode/normalizer2.h>
#include <unicode/regex.h>
#include <unicode/uniset.h>

#include <functional>
#include <queue>
#include <utility>

#include "core/fail.h"
#include "formats/gguf.h"
#include "text/utf16.h"
#include "text/vocabulary.h"

namespace quaver {
namespace {

// The vocabulary's own pattern; each match is one piece. ICU's \s and case folding agree with the official engine's on
// every character, which tools/compare_tokenizer.py checks. A letter newer than the system's ICU counts as a symbol.
constexpr const char16_t* piece_pattern =
    uR"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

// The official tokenizer normalises with the tables of Unicode 9, so it leaves newer characters where they are.
constexpr const char16_t* normalized_characters = u"[:Age=9.0:]";

// Keeps merging the adjacent pair of lowest rank, leftmost first. A heap keeps a long piece from taking quadratic time.
void append_piece(const Vocabulary& vocabulary, std::string_view piece, std::vector<std::int32_t>& ids) {
  constexpr std::int32_t absorbed = -1;
  struct Symbol {
    std::int32_t id;
    int previous;
    int next;
  };
  const int end = static_cast<int>(piece.size());
  std::vector<Symbol> symbols(end);
  for (int at = 0; at < end; ++at) symbols[at] = {vocabulary.byte_id(piece[at]), at - 1, at + 1};

  const auto merge_at = [&](int at) -> const Merge* {
    if (at < 0 || symbols[at].next == end) return nullptr;
    return vocabulary.find_merge(symbols[at].id, symbols[symbols[at].next].id);
  };
  using Candidate = std::pair<std::int32_t, int>;  // rank, position
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  const auto offer = [&](int at) {
    if (const Merge* merge = merge_at(at)) candidates.emplace(merge->rank, at);
  };
  for (int at = 0; at < end; ++at) offer(at);

  while (!candidates.empty()) {
    const auto [rank, at] = candidates.top();
    candidates.pop();
    const Merge* merge = merge_at(at);
    if (merge == nullptr || merge->rank != rank) continue;  // an earlier merge took one of the pair
    Symbol& left = symbols[at];
    Symbol& right = symbols[left.next];
    left.id = merge->merged;
    left.next = right.next;
    right.id = absorbed;
    if (left.next != end) symbols[left.next].previous = at;
    offer(left.previous);
    offer(at);
  }
  for (int at = 0; at != end; at = symbols[at].next) ids.push_back(symbols[at].id);
}

}  // namespace

struct Tokenizer::Tables {
  explicit Tables(Vocabulary tokens) : vocabulary(std::move(tokens)) {
    UErrorCode status = U_ZERO_ERROR;
    nfc = icu::Normalizer2::getNFCInstance(status);
    normalized.applyPattern(normalized_characters, status).freeze();
    pieces.reset(icu::RegexPattern::compile(piece_pattern, 0, status));
    check_icu(status);
  }

  Vocabulary vocabulary;
  const icu::Normalizer2* nfc = nullptr;
  icu::UnicodeSet normalized;
  std::unique_ptr<const icu::RegexPattern> pieces;
};

Tokenizer::Tokenizer(const std::filesystem::path& folder, const DiskCache& cache) {
  const MappedFile tokens(folder / "vocab.json", ErrorCode::BadModel);
  const MappedFile merges(folder / "merges.txt", ErrorCode::BadModel);
  tables_ = std::make_unique<Tables>(Vocabulary::cached(cache, {&tokens, &merges}, [&] { return Vocabulary(folder); }));
}

Tokenizer::Tokenizer(const GgufFile& file, const DiskCache& cache)
    : tables_(std::make_unique<Tables>(Vocabulary::cached(cache, {&file.file()}, [&] { return Vocabulary(file); }))) {}

Tokenizer::~Tokenizer() = default;

std::vector<std::int32_t> Tokenizer::encode(std::string_view text) const {
  UErrorCode status = U_ZERO_ERROR;
  const icu::FilteredNormalizer2 nfc(*tables_->nfc, tables_->normalized);
  icu::UnicodeString normalized;
  nfc.normalize(to_utf16(text, "the text"), normalized, status);
  const std::unique_ptr<icu::RegexMatcher> matcher(tables_->pieces->matcher(normalized, status));
  check_icu(status);
  // Each character of a run leaves a backtracking entry, so the default limit would refuse a long word.
  matcher->setStackLimit(0, status);

  std::vector<std::int32_t> ids;
  while (matcher->find(status)) append_piece(tables_->vocabulary, to_utf8(matcher->group(status)), ids);
  check_icu(status);
  return ids;
}

std::string Tokenizer::token_bytes(std::int32_t id) const {
  const std::string_view bytes = tables_->vocabulary.bytes(id);
  if (bytes.empty()) fail(ErrorCode::InvalidArgument, "the vocabulary has no token with the id ", id);
  return std::string(bytes);
}

int Tokenizer::size() const { return tables_->vocabulary.size(); }

}  // namespace quaver
