#include "text/sentences.h"

#include "text/sentence_end.h"
#include "text/sentence_facts.h"

namespace quaver {
namespace {

namespace facts = sentence_facts;

// The lengths at which a sentence is ended: at its next pause, at its next space, and anywhere.
constexpr int length_for_pause = 300;
constexpr int length_for_space = 450;
constexpr int length_for_anywhere = 500;
constexpr int longest_run_of_marks = 30;
// No page is wrapped this wide, so a longer line is a whole paragraph.
constexpr int longest_wrapped_line = 120;

}  // namespace

// The tokenizer joins punctuation to the letters and the punctuation after it, so the words that end in a closing
// mark, to which a stop may be added, go with the next word.
bool is_word_end(Characters text, std::size_t at) {
  const char32_t last = text[at - 1];
  if (is_space(text[at])) return (is_letter(last) && !is_unspaced(last)) || is_among(last, U",;:!?…—");
  return is_wide(last) && is_among(text[at], facts::pauses);
}

// The comma of "1,000" has neither a space nor a wide letter after it.
bool is_pause(Characters text, std::size_t at) {
  return is_among(text[at - 1], facts::pauses) && (is_space(text[at]) || is_wide(text[at]));
}

bool ends_in_punctuation(Characters text) {
  while (!text.empty() && (is_among(text.back(), facts::closers) || is_space(text.back()))) text.remove_suffix(1);
  return !text.empty() && (is_among(text.back(), facts::stops) || is_among(text.back(), facts::pauses));
}

std::vector<SentenceSplitter::Piece> SentenceSplitter::write(Characters fragment) {
  text_ += fragment;
  std::vector<Piece> pieces = scan(/*text_is_complete=*/false);
  if (word_end_ > released_) pieces.push_back({.text = release(word_end_)});

  const std::size_t unneeded = start_ - std::min(start_, sentence_context);
  text_.erase(0, unneeded);
  for (std::size_t* index : {&start_, &released_, &word_end_, &at_}) *index -= unneeded;
  return pieces;
}

std::vector<SentenceSplitter::Piece> SentenceSplitter::flush() {
  std::vector<Piece> pieces = scan(/*text_is_complete=*/true);
  if (!empty()) {
    pieces.push_back({release(start_ + trim(Characters(text_).substr(start_)).size()), true, Gap::Sentence});
  }
  *this = {};
  return pieces;
}

bool SentenceSplitter::at_closing_punctuation() const { return at_ > start_ && may_end_sentence({text_, start_, at_}); }

// Moves on for as long as it is certain where sentences end.
std::vector<SentenceSplitter::Piece> SentenceSplitter::scan(bool text_is_complete) {
  std::vector<Piece> pieces;
  if (at_ == start_) begin_sentence();
  while (at_ < text_.size()) {
    if (at_ > start_ && !in_phrase_) {
      if (is_word_end(text_, at_)) word_end_ = at_;
      const Verdict verdict = ends_sentence({text_, start_, at_}, text_is_complete);
      if (verdict == Verdict::NeedsMoreText) break;
      if (verdict == Verdict::Yes || is_too_long()) {
        pieces.push_back({release(at_), true, verdict == Verdict::Yes ? gap() : Gap::Clause});
        begin_sentence();
        continue;
      }
    }
    pass_character();
  }
  return pieces;
}

void SentenceSplitter::begin_sentence() {
  while (at_ < text_.size() && is_space(text_[at_])) pass_character();
  start_ = word_end_ = released_ = at_;
  length_ = 0;
}

void SentenceSplitter::pass_character() {
  const char32_t character = text_[at_++];
  const int length = length_of(character);
  length_ += length;
  line_length_ = character == U'\n' ? 0 : std::min(line_length_ + length, longest_wrapped_line);
  if (character == phrase_start || character == phrase_end) in_phrase_ = character == phrase_start;
}

bool SentenceSplitter::is_too_long() const {
  if (length_ < length_for_pause || is_space(text_[at_ - 1])) return false;
  if (is_pause(text_, at_)) return true;
  if (is_space(text_[at_])) return length_ >= length_for_space;
  return length_ >= length_for_anywhere + (is_mark(text_[at_]) ? longest_run_of_marks : 0);
}

// It looks no further than the verdict did.
Gap SentenceSplitter::gap() const {
  const Characters next = Characters(text_).substr(at_, 2);
  if (!next.starts_with(U'\n') && next != U" \n") return Gap::Sentence;
  return line_length_ < longest_wrapped_line ? Gap::Line : Gap::Paragraph;
}

std::u32string SentenceSplitter::release(std::size_t end) {
  std::u32string text = text_.substr(released_, end - released_);
  released_ = end;
  return text;
}

}  // namespace quaver
