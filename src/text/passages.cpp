#include "text/passages.h"

#include <array>
#include <deque>
#include <set>
#include <tuple>
#include <utility>

#include "text/cleaning.h"
#include "text/front_end.h"
#include "text/markup/markup_reader.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

constexpr std::size_t slice_bytes = 2048;

// Where the part that starts at `start` ends.
std::size_t part_end(Characters text, std::size_t start, int max_length) {
  std::size_t limit = start + 1;
  for (int length = length_of(text[start]); limit < text.size(); ++limit) {
    length += length_of(text[limit]);
    if (length > max_length) break;
  }
  if (limit == text.size()) return limit;

  // A pause near the start would leave a stub.
  for (std::size_t at = limit; at > start + (limit - start) / 3; --at) {
    if (is_pause(text, at)) return at;
  }
  for (std::size_t at = limit; at > start; --at) {
    if (is_space(text[at])) return at;
  }
  std::size_t at = limit;
  while (at > start && is_mark(text[at])) --at;
  return at > start ? at : limit;
}

// The place in `written` near `guess` that is most like the end of `spoken_part`: after the same characters, if
// they were not rewritten, or else between two words.
std::size_t matching_end(Characters written, std::size_t guess, Characters spoken_part) {
  constexpr std::size_t reach = 150;
  constexpr std::size_t worth_of_a_character = 20;
  std::size_t best = guess;
  std::size_t best_score = 0;
  for (std::size_t at = guess > reach ? guess - reach : 1; at <= std::min(guess + reach, written.size()); ++at) {
    const auto head = written.substr(0, at);
    const std::size_t same =
        std::mismatch(head.rbegin(), head.rend(), spoken_part.rbegin(), spoken_part.rend()).first - head.rbegin();
    const bool ends_word = at == written.size() || is_space(written[at]) || is_unspaced(head.back());
    if (!ends_word && same < std::min(at, spoken_part.size())) continue;
    const std::size_t score = same * worth_of_a_character + reach - (at > guess ? at - guess : guess - at);
    if (score > best_score) std::tie(best, best_score) = std::pair(at, score);
  }
  return best;
}

// What stood between two sentences.
std::string_view separator(std::string_view before, Gap gap) {
  const std::u32string end = to_characters(before.substr(before.size() - std::min<std::size_t>(before.size(), 16)));
  if (gap != Gap::Clause && !ends_in_punctuation(end)) return "\n";
  return end.empty() || is_unspaced(end.back()) || (end.size() > 1 && end.back() == U'”' && is_unspaced(end.end()[-2]))
             ? ""
             : " ";
}

// Reading all the markup first also refuses what is wrong with it before anything is spoken.
std::set<std::string> voices_in(std::string_view text, Markup markup) {
  std::set<std::string> names;
  if (markup == Markup::None || text.find('<') == std::string_view::npos) return names;
  const auto take = [&](const std::vector<MarkupEvent>& events) {
    for (const MarkupEvent& event : events) {
      if (const auto* change = std::get_if<VoiceChange>(&event)) names.insert(change->name);
    }
  };
  Cleaner cleaner;
  MarkupReader reader(markup);
  for (std::size_t at = 0; at < text.size(); at += slice_bytes)
    take(reader.write(cleaner.write(text.substr(at, slice_bytes))));
  take(reader.flush());
  names.erase("");
  return names;
}

}  // namespace

double pause_seconds(Gap gap) {
  constexpr std::array seconds = {0.15, 0.35, 0.45, 0.7, 1.1};
  return seconds[static_cast<std::size_t>(gap)];
}

std::vector<Passage> cut_passage(const Passage& passage, int max_length) {
  const std::u32string spoken = to_characters(passage.spoken);
  if (length_of(spoken) <= max_length) return {passage};
  const std::u32string all_written = to_characters(passage.written);
  Characters written = all_written;

  std::vector<Passage> parts;
  for (std::size_t start = 0; start < spoken.size();) {
    const std::size_t end = part_end(spoken, start, max_length);
    const Characters part = Characters(spoken).substr(start, end - start);
    const std::size_t share = written.size() * part.size() / (spoken.size() - start);
    const Characters written_part =
        written.substr(0, end == spoken.size() ? share : matching_end(written, share, part));
    parts.push_back({.written = to_bytes(written_part),
                     .spoken = to_bytes(part),
                     .language = passage.language,
                     .voice = passage.voice,
                     .pause_seconds = start == 0 ? passage.pause_seconds : pause_seconds(Gap::Clause),
                     .exact_pause = start == 0 && passage.exact_pause});
    written = trim(written.substr(written_part.size()));
    start = std::min(spoken.find_first_not_of(U' ', end), spoken.size());
  }
  return parts;
}

class PassageReader::State {
 public:
  State(std::string text, const TextOptions& options, std::string language, int max_length)
      : text_(std::move(text)), front_end_(options, std::move(language)), max_length_(max_length) {
    check_utf8(text_, "the text");
    voices_ = voices_in(text_, options.markup);
  }

  std::optional<Passage> next() {
    if (!has_sentence()) return std::nullopt;
    Passage passage = std::move(sentences_.front().passage);
    int length = sentences_.front().length;
    for (sentences_.pop_front(); max_length_ > 0 && has_sentence(); sentences_.pop_front()) {
      const auto& [sentence, gap, more] = sentences_.front();
      const std::string_view space = separator(passage.spoken, gap);
      length += static_cast<int>(space.size()) + more;
      const bool same_language =
          sentence.language == passage.language || sentence.language.empty() || passage.language.empty();
      if (length > max_length_ || gap > Gap::Line || sentence.exact_pause || sentence.voice != passage.voice ||
          !same_language)
        break;
      passage.written.append(separator(passage.written, gap)).append(sentence.written);
      passage.spoken.append(space).append(sentence.spoken);
      if (passage.language.empty()) passage.language = sentence.language;
    }
    return passage;
  }

  [[nodiscard]] std::vector<std::string> voices() const { return {voices_.begin(), voices_.end()}; }

 private:
  struct Sentence {
    Passage passage;
    Gap gap;
    int length;
  };

  bool has_sentence() {
    while (sentences_.empty() && !flushed_) {
      const std::string_view slice = std::string_view(text_).substr(read_, slice_bytes);
      read_ += slice.size();
      flushed_ = slice.empty();
      for (FrontEnd::Piece& piece : flushed_ ? front_end_.flush() : front_end_.write(slice)) add(std::move(piece));
    }
    return !sentences_.empty();
  }

  void add(FrontEnd::Piece piece) {
    const bool ends_sentence = piece.ends_sentence;
    if (started_) {
      started_->written += piece.written;
      started_->spoken += piece.spoken;
    } else {
      started_ = std::move(piece);
    }
    if (!ends_sentence) return;
    Gap gap = started_->gap;
    for (Passage& part : max_length_ > 0 ? cut_passage(*started_, max_length_) : std::vector<Passage>{*started_}) {
      if (!part.exact_pause && !has_letter_or_digit(part.spoken)) continue;
      if (!has_letter_or_digit(part.spoken)) part.spoken.clear();
      const int length = length_of(to_characters(part.spoken));
      sentences_.push_back({std::move(part), std::exchange(gap, Gap::Clause), length});
    }
    started_.reset();
  }

  std::string text_;
  FrontEnd front_end_;
  int max_length_;
  std::set<std::string> voices_;
  std::size_t read_ = 0;
  bool flushed_ = false;
  std::optional<FrontEnd::Piece> started_;
  std::deque<Sentence> sentences_;
};

PassageReader::PassageReader(std::string text, const TextOptions& options, std::string language, int max_characters)
    : state_(std::make_unique<State>(std::move(text), options, std::move(language), max_characters)) {}
PassageReader::PassageReader(PassageReader&&) noexcept = default;
PassageReader& PassageReader::operator=(PassageReader&&) noexcept = default;
PassageReader::~PassageReader() = default;

std::optional<Passage> PassageReader::next() { return state_->next(); }
std::vector<std::string> PassageReader::voices() const { return state_->voices(); }

}  // namespace quaver
