#include "text/front_end.h"

#include <utility>

#include "core/files.h"
#include "text/sentences.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {

class FrontEnd::State {
 public:
  std::vector<Piece> speak(const std::vector<SentenceSplitter::Piece>& written) {
    std::vector<Piece> pieces;
    for (const auto& [text, ends_sentence] : written) {
      waiting += text;
      if (in_sentence || has_letter_or_digit(waiting)) {
        pieces.push_back(
            {{.written = waiting, .spoken = waiting, .language = language, .pause_seconds = pause}, ends_sentence});
        waiting.clear();
        in_sentence = true;
        pause = 0.35;
      }
      if (!ends_sentence) continue;
      waiting.clear();
      in_sentence = false;
    }
    return pieces;
  }

  SentenceSplitter splitter;
  std::string language;
  std::string waiting;
  bool in_sentence = false;
  double pause = 0;
};

FrontEnd::FrontEnd(const TextOptions&, std::string language) : state_(std::make_unique<State>()) {
  state_->language = std::move(language);
}
FrontEnd::~FrontEnd() = default;

std::vector<FrontEnd::Piece> FrontEnd::write(std::string_view fragment) {
  return state_->speak(state_->splitter.write(fragment));
}
std::vector<FrontEnd::Piece> FrontEnd::flush() { return state_->speak(state_->splitter.flush()); }
bool FrontEnd::at_closing_punctuation() const { return state_->splitter.at_closing_punctuation(); }

class PassageReader::State {
 public:
  std::vector<std::string> passages;
  std::string language;
  std::size_t next = 0;
};

PassageReader::PassageReader(std::string text, const TextOptions&, std::string language, int max_characters)
    : state_(std::make_unique<State>()) {
  state_->language = std::move(language);
  if (max_characters > 0) {
    state_->passages = split_passages(text, max_characters);
  } else {
    SentenceSplitter splitter;
    std::string sentence;
    for (const auto& pieces : {splitter.write(text), splitter.flush()}) {
      for (const auto& piece : pieces) {
        sentence += piece.text;
        if (piece.ends_sentence) state_->passages.push_back(std::exchange(sentence, {}));
      }
    }
  }
  std::erase_if(state_->passages, [](const std::string& passage) { return !has_letter_or_digit(passage); });
}
PassageReader::PassageReader(PassageReader&&) noexcept = default;
PassageReader& PassageReader::operator=(PassageReader&&) noexcept = default;
PassageReader::~PassageReader() = default;

std::optional<Passage> PassageReader::next() {
  if (state_->next == state_->passages.size()) return std::nullopt;
  const double pause = state_->next == 0 ? 0 : 0.35;
  const std::string& text = state_->passages[state_->next++];
  return Passage{.written = text, .spoken = text, .language = state_->language, .pause_seconds = pause};
}

std::vector<std::string> PassageReader::voices() const { return {}; }

class Dictionary::Entries {};
Dictionary::Dictionary(std::string_view, std::string_view) {}
Dictionary::~Dictionary() = default;

std::shared_ptr<const Dictionary> read_dictionary(const std::filesystem::path& path) {
  return std::make_shared<const Dictionary>(MappedFile(path, ErrorCode::InvalidArgument).text());
}

}  // namespace quaver
