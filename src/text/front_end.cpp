#include "text/front_end.h"

#include <deque>
#include <optional>
#include <utility>

#include "core/fail.h"
#include "text/cleaning.h"
#include "text/dictionary.h"
#include "text/language_guesser.h"
#include "text/markup/markup_reader.h"
#include "text/normalize/normalizer.h"
#include "text/passages.h"
#include "text/say_as.h"
#include "text/sentence_facts.h"
#include "text/unicode.h"

namespace quaver {
namespace {

// Written out, a sentence of numbers can be ten times as long as an utterance should be.
constexpr int longest_rewritten = 600;
// How long numbers at the start of a text wait for words that tell their language.
constexpr std::size_t most_sentences_held = 4;
// A limit on a text's length would bound nothing if a dictionary could give 200 characters for each one.
constexpr std::size_t most_growth = 10;
constexpr std::size_t free_growth_characters = 2000;

struct Sentence {
  std::u32string text;  // as written, with the marks around its phrases
  std::optional<std::string> language;
  std::string voice;
  Gap gap = Gap::Clause;
  std::optional<double> break_seconds;
  bool needs_stop = false;

  // The plain words at its start: how far they have been guessed from, checked and released.
  std::size_t guessed = 0;
  std::size_t plain = 0;
  std::size_t released = 0;
  bool waits = false;  // for its end, as a word was not plain
};

bool has_only_letters(Characters word) {
  if (word.ends_with(U"...")) word.remove_suffix(3);
  return std::ranges::all_of(word, [](char32_t c) {
    return is_letter(c) || c == U' ' || is_mark(c) || is_among(c, sentence_facts::plain_punctuation);
  });
}

// With the space before it. `text` stops at the end of a word.
Characters word_at(Characters text, std::size_t start) {
  std::size_t end = start + 1;
  while (end < text.size() && !is_word_end(text, end)) ++end;
  return text.substr(start, end - start);
}

std::string as_written(Characters text) {
  std::u32string written(text);
  std::erase_if(written, [](char32_t c) { return c == phrase_start || c == phrase_end; });
  return to_bytes(written);
}

}  // namespace

class FrontEnd::State {
 public:
  State(TextOptions options, std::string language)
      : options_(std::move(options)), language_(std::move(language)), markup_(options_.markup) {}

  std::vector<Piece> write(std::string_view fragment) {
    take(markup_.write(cleaner_.write(fragment)));
    return std::exchange(pieces_, {});
  }

  std::vector<Piece> flush() {
    cleaner_.flush();
    take(markup_.flush());
    speak_held("");
    if (break_seconds_.value_or(0) > 0) {
      pieces_.push_back({{.voice = voice_, .pause_seconds = *break_seconds_, .exact_pause = true}, true});
      break_seconds_ = 0;
    }
    return std::exchange(pieces_, {});
  }

  [[nodiscard]] bool at_closing_punctuation() const {
    if (cleaner_.inside_character() || markup_.inside_markup()) return false;
    const std::u32string held = markup_.held();
    if (held.empty()) return splitter_.empty() ? !held_.empty() : splitter_.at_closing_punctuation();
    SentenceSplitter trial = splitter_;
    trial.write(held);
    return trial.at_closing_punctuation();
  }

 private:
  void take(const std::vector<MarkupEvent>& events) {
    for (const MarkupEvent& event : events) std::visit([this](const auto& each) { take(each); }, event);
  }

  void take(const std::u32string& text) {
    for (const SentenceSplitter::Piece& piece : splitter_.write(text)) add(piece);
  }

  void take(const Phrase& phrase) {
    phrases_.push_back(phrase);
    take(phrase_start + phrase.written + phrase_end);
  }

  void take(const BlockEnd& end) {
    const std::vector<SentenceSplitter::Piece> pieces = splitter_.flush();
    for (const SentenceSplitter::Piece& piece : pieces) {
      sentence_.needs_stop = end.needs_stop && &piece == &pieces.back();
      add(piece);
    }
    gap_ = std::max(gap_, end.gap);
  }

  void take(const Break& pause) {
    take(BlockEnd());
    break_seconds_ = break_seconds_.value_or(0) + pause.seconds;
  }

  void take(const VoiceChange& change) {
    take(BlockEnd());
    voice_ = change.name;
  }

  void add(const SentenceSplitter::Piece& piece) {
    append_unwrapped(sentence_.text, settle_accents(piece.text, options_.keep_stress_marks));
    if (!sentence_.language) guess_language(piece.ends_sentence);
    if (!sentence_.language) return;
    const bool is_unclear = sentence_.language->empty() && !guesser_.has_language();
    if (!is_unclear) speak_held(*sentence_.language);

    // What stood before a sentence that has nothing to say goes on to the next.
    if (sentence_.released == 0) {
      sentence_.voice = voice_;
      sentence_.gap = gap_;
      sentence_.break_seconds = break_seconds_;
    }
    if (!piece.ends_sentence) return release_plain_words(sentence_);

    Sentence sentence = std::exchange(sentence_, {});
    const bool has_numbers =
        std::ranges::any_of(sentence.text, [](char32_t c) { return is_spoken(c) && !is_letter(c); });
    bool is_said = true;
    if (is_unclear && (has_numbers || !held_.empty()) && std::ranges::any_of(sentence.text, is_spoken)) {
      held_.push_back(std::move(sentence));
      if (held_.size() > most_sentences_held) speak_held("");
    } else {
      is_said = speak(sentence);
    }
    gap_ = is_said ? piece.gap : std::max(gap_, piece.gap);
    if (is_said) break_seconds_.reset();
  }

  // Words that must wait for the sentence's end anyway give it the chance to be judged whole.
  void guess_language(bool is_complete) {
    Sentence& sentence = sentence_;
    if (!language_.empty()) {
      sentence.language = language_;
      return;
    }
    bool is_sure = false;
    while (!is_sure && sentence.guessed < sentence.text.size()) {
      const Characters word = word_at(sentence.text, sentence.guessed);
      sentence.guessed += word.size();
      guesser_.add(word);
      sentence.waits |= !has_only_letters(word);
      is_sure = !sentence.waits && guesser_.is_sure();
    }
    if (is_sure || is_complete) sentence.language = guesser_.decide();
    if (sentence.language) sentence.waits = false;
  }

  void speak_held(const std::string& language) {
    for (Sentence& sentence : std::exchange(held_, {})) {
      sentence.language = language.empty() && is_bare_numbers(sentence.text) ? "english" : language;
      speak(sentence);
    }
  }

  [[nodiscard]] bool is_plain(Characters word, const std::string& language) const {
    if (!has_only_letters(word) || (options_.dictionary && options_.dictionary->entries().may_apply(word)))
      return false;
    bool plain = is_letter(word.back()) || ends_in_punctuation(word);  // or else a stop may yet join its last token
    if (options_.normalize) {
      for_each_word(trim(word), [&](Characters part) { plain = plain && is_plain_word(to_bytes(part), language); });
    }
    return plain;
  }

  void release_plain_words(Sentence& sentence) {
    while (!sentence.waits && sentence.plain < sentence.text.size()) {
      const Characters word = word_at(sentence.text, sentence.plain);
      sentence.waits = !is_plain(word, *sentence.language);
      if (!sentence.waits) sentence.plain += word.size();
    }
    const Characters words = Characters(sentence.text).substr(sentence.released, sentence.plain - sentence.released);
    if (words.empty() || (sentence.released == 0 && std::ranges::none_of(words, is_letter))) return;
    const std::string bytes = to_bytes(words);
    pieces_.push_back({passage_of(sentence, bytes, bytes), false, sentence.gap});
    sentence.released = sentence.plain;
    has_spoken_ = true;
  }

  [[nodiscard]] Passage passage_of(const Sentence& sentence, std::string written, std::string spoken) const {
    return {.written = std::move(written),
            .spoken = std::move(spoken),
            .language = *sentence.language,
            .voice = sentence.voice,
            .pause_seconds = sentence.break_seconds.value_or(has_spoken_ ? pause_seconds(sentence.gap) : 0),
            .exact_pause = sentence.break_seconds.has_value()};
  }

  // False if it has nothing to say.
  bool speak(Sentence& sentence) {
    release_plain_words(sentence);
    const Characters plain = Characters(sentence.text).substr(0, sentence.released);
    const Characters rest = Characters(sentence.text).substr(sentence.released);
    std::u32string spoken = rest.empty() ? U"" : rewrite(plain, rest, *sentence.language);
    if (options_.dictionary) limit_growth(sentence, rest, spoken);
    const Characters end = spoken.empty() ? plain : spoken;
    if (sentence.needs_stop && !end.empty() && !ends_in_punctuation(end))
      spoken += is_unspaced(end.back()) ? U'。' : U'.';

    bool goes_on = !plain.empty();
    bool is_said = goes_on;
    for (Passage& part : cut_passage(passage_of(sentence, as_written(rest), to_bytes(spoken)), longest_rewritten)) {
      if (!goes_on && !has_letter_or_digit(part.spoken)) continue;
      pieces_.push_back({std::move(part), true, is_said && !goes_on ? Gap::Clause : sentence.gap});
      is_said = has_spoken_ = true;
      goes_on = false;
    }
    return is_said;
  }

  void limit_growth(const Sentence& sentence, Characters rest, Characters spoken) {
    growth_left_ += most_growth * sentence.text.size();
    if (spoken.size() <= rest.size() || !options_.dictionary->entries().may_apply(rest)) return;
    if (spoken.size() > growth_left_) {
      fail(ErrorCode::InvalidArgument, "the dictionary makes the text more than ", most_growth, " times as long");
    }
    growth_left_ -= spoken.size();
  }

  // What is said for `rest`, after plain words that may have been released.
  std::u32string rewrite(Characters plain, Characters rest, const std::string& language) {
    std::u32string spoken = without_emoji(substitute(rest, language));
    if (options_.normalize && !language.empty()) {
      const std::string start = to_bytes(plain);
      const std::string whole = normalize_sentence(start + to_bytes(spoken), language);
      spoken = to_characters(whole.starts_with(start) ? whole.substr(start.size())
                                                      : normalize_sentence(to_bytes(spoken), language));
    }
    // The tokenizer must start a new piece here, as it did when the plain words were released.
    const Characters words = trim(spoken);
    if (plain.empty() || words.empty()) return std::u32string(words);
    const bool is_apart = is_letter(plain.back()) && !is_letter(words[0]);
    return (is_apart && !is_space(spoken[0]) ? U"" : U" ") + std::u32string(words);
  }

  // Applies the phrases, and between them the dictionary.
  std::u32string substitute(Characters text, const std::string& language) {
    std::u32string spoken;
    for (Ahead ahead(text, /*text_is_complete=*/true); ahead.peek() != U'\0';) {
      const Characters between = ahead.take_until({&phrase_start, 1}, text.size());
      spoken += options_.dictionary ? options_.dictionary->entries().apply(between) : between;
      if (ahead.take_until({&phrase_end, 1}, text.size()).empty()) break;
      ahead.skip({&phrase_end, 1});
      spoken += say_phrase(phrases_.front(), language);
      phrases_.pop_front();
    }
    return settle_accents(spoken, options_.keep_stress_marks);
  }

  TextOptions options_;
  std::string language_;
  Cleaner cleaner_;
  MarkupReader markup_;
  SentenceSplitter splitter_;
  LanguageGuesser guesser_;

  std::deque<Phrase> phrases_;  // one for each pair of marks that is still to be spoken
  std::vector<Sentence> held_;  // for want of a language
  Sentence sentence_;
  // For the next sentence.
  std::string voice_;
  Gap gap_ = Gap::Clause;
  std::optional<double> break_seconds_;
  bool has_spoken_ = false;
  std::size_t growth_left_ = free_growth_characters;
  std::vector<Piece> pieces_;
};

FrontEnd::FrontEnd(const TextOptions& options, std::string language)
    : state_(std::make_unique<State>(options, std::move(language))) {}
FrontEnd::~FrontEnd() = default;

std::vector<FrontEnd::Piece> FrontEnd::write(std::string_view fragment) { return state_->write(fragment); }
std::vector<FrontEnd::Piece> FrontEnd::flush() { return state_->flush(); }
bool FrontEnd::at_closing_punctuation() const { return state_->at_closing_punctuation(); }

}  // namespace quaver
