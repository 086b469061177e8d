#include "text/sentence_end.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <unordered_set>

#include "text/sentence_facts.h"

namespace quaver {
namespace {

namespace facts = sentence_facts;

constexpr std::size_t reach = 32;         // the longest word, gap or run of punctuation that is examined
constexpr std::size_t wrapped_line = 60;  // a line this long may have been broken only to fit a page
static_assert(wrapped_line <= sentence_context);

bool is_stop(char32_t character) { return is_among(character, facts::stops); }
bool is_line_break(char32_t character) { return character == U'\n'; }
bool is_closer(char32_t character) { return is_among(character, facts::closers) || is_emoji(character); }

// Removes the characters that pass `test` from the end of `text`, and returns them.
template <class Test>
Characters take_tail(Characters& text, Test test) {
  std::size_t count = 0;
  while (count < std::min(reach, text.size()) && test(text[text.size() - 1 - count])) ++count;
  const Characters tail = text.substr(text.size() - count);
  text.remove_suffix(count);
  return tail;
}

template <const Characters& list>
const std::unordered_set<Characters>& words_of() {
  static const std::unordered_set<Characters> words = [] {
    std::unordered_set<Characters> listed;
    for_each_word(list, [&](Characters word) { listed.insert(word); });
    return listed;
  }();
  return words;
}

template <const Characters& list>
bool is_listed(Characters word) {
  std::u32string lower(word);
  for (char32_t& character : lower) character = to_lower(character);
  return words_of<list>().contains(word) || words_of<list>().contains(lower);
}

// What stands before a possible end, from the right.
struct Ending {
  explicit Ending(const TextPosition& position) {
    Characters rest = position.text.substr(position.start, position.at - position.start);
    const Characters opening = rest.substr(0, reach);
    const auto* first = std::ranges::find_if(opening, is_spoken);
    says_something = first != opening.end() || rest.size() > reach;
    starts_small = first != opening.end() && is_lower(*first);

    const Characters recent = rest.substr(rest.size() - std::min(rest.size(), reach));
    inside_title = recent.rfind(U'《') + 1 > recent.rfind(U'》') + 1;

    closers = take_tail(rest, is_closer);
    if (!closers.empty()) take_tail(rest, is_space);  // French sets its quotation marks apart
    stops = take_tail(rest, is_stop);
    if (stops.empty()) return;
    word = take_tail(rest, [](char32_t c) { return (is_spoken(c) && !is_wide(c)) || is_among(c, U".°"); });
    if (!rest.empty() && is_among(rest.back(), U"'’") && word.size() == 1)
      word = {};  // the end of "it's" is no initial
    after_wide = word.empty() && !rest.empty() && is_wide(rest.back());
    const Characters gap = take_tail(rest, [](char32_t c) { return !is_spoken(c); });
    opens_line = rest.empty() || std::ranges::any_of(gap, is_line_break) || (gap == U": " && word == U"1");
    previous_word = take_tail(rest, is_letter);
    previous_is_first = rest.empty();
  }

  Characters closers;
  Characters stops;
  Characters word;
  Characters previous_word;
  bool previous_is_first = false;
  bool opens_line = false;  // `word` does
  bool after_wide = false;
  bool inside_title = false;
  bool says_something = false;
  bool starts_small = false;
};

// What a full stop follows.
enum class Word { Ordinary, ListMarker, Leading, Doubtful, Closing, Numbered, SmallNumber };

Word classify(const Ending& ending) {
  const Characters word = ending.word;
  if (ending.stops != U"." || word.empty()) return Word::Ordinary;
  if (std::ranges::none_of(word, is_letter)) {
    if (word.size() > 2) return Word::Ordinary;
    if (ending.opens_line) return Word::ListMarker;
    return is_listed<facts::before_ordinals>(ending.previous_word) ? Word::Doubtful : Word::SmallNumber;
  }
  if (word.size() == 1 && ending.opens_line) return Word::ListMarker;
  if (is_listed<facts::leading_abbreviations>(word)) {
    // "Elm Dr." and "Main St." may close a sentence.
    const bool after_name =
        !ending.previous_is_first && !ending.previous_word.empty() && is_upper(ending.previous_word[0]);
    return after_name ? Word::Doubtful : Word::Leading;
  }
  // "т. д." and "ad es." are listed without their spaces.
  const std::u32string pair = std::u32string(ending.previous_word) + U'.' + std::u32string(word);
  if (is_listed<facts::leading_abbreviations>(pair) && is_lower(pair[0])) return Word::Leading;
  if (is_listed<facts::closing_abbreviations>(pair) || is_listed<facts::closing_abbreviations>(word))
    return Word::Closing;
  if (is_listed<facts::numbered_abbreviations>(word)) return Word::Numbered;
  const std::size_t last_part = word.size() - (word.rfind(U'.') + 1);
  const bool is_initials = last_part == 1 && is_letter(word.back()) && std::ranges::none_of(word, is_digit);
  return is_initials || is_listed<facts::doubtful_abbreviations>(word) ? Word::Doubtful : Word::Ordinary;
}

bool quotation_goes_on(const Ending& ending, Ahead& ahead) {
  return !ending.closers.empty() && std::ranges::any_of(words_of<facts::after_quotations>(),
                                                        [&](Characters word) { return ahead.starts_with(word); });
}

bool ends_without_space(const Ending& ending, Ahead& ahead) {
  if (ending.stops.empty() || !ending.says_something || ending.inside_title) return false;
  const char32_t next = ahead.peek();
  const bool wide_stop = is_among(ending.stops.back(), facts::wide_stops);
  if (wide_stop && is_among(next, facts::openers_after_wide_stop)) return true;
  if (is_stop(next) || is_closer(next) || is_mark(next) || is_among(next, facts::pauses)) return false;
  if (quotation_goes_on(ending, ahead)) return false;
  if (ending.stops == U"．" && !ending.word.empty()) return !is_digit(next) && !ending.opens_line;
  return wide_stop ||
         (ending.after_wide && is_wide(next) && !ending.stops.ends_with(U'…') && !ending.stops.ends_with(U".."));
}

bool starts_block(Ahead& ahead) {
  if (is_among(ahead.peek(), facts::block_markers)) return true;
  std::size_t digits = 0;
  while (digits < 2 && is_digit(ahead.peek(digits))) ++digits;
  return digits > 0 && is_among(ahead.peek(digits), U".)") && !is_digit(ahead.peek(digits + 1));
}

bool ends_line_on_purpose(const TextPosition& position, Ahead& ahead) {
  const Characters line =
      position.text.substr(0, position.at).substr(position.at - std::min(position.at, wrapped_line));
  const bool is_short = line.size() < wrapped_line || std::ranges::any_of(line, is_line_break);
  return is_short && !is_lower(ahead.peek()) && !is_among(line.back(), U",，、");
}

bool starts_with_first_word(Ahead& ahead) {
  return words_of<facts::first_words>().contains(ahead.take(is_letter, reach)) && ahead.peek() != U'.';
}

bool ends_after_stop(const Ending& ending, bool at_line_end, Ahead& ahead) {
  const Word word = classify(ending);
  if (word == Word::Leading || !ending.says_something) return false;
  if (word == Word::ListMarker) return at_line_end;
  if (ending.closers.starts_with(U']') && (ending.stops == U"..." || ending.stops == U"…"))
    return false;  // an omission
  if (at_line_end && word == Word::Ordinary) return true;
  if (is_stop(ahead.peek()) && !is_spoken(ahead.peek(1))) return false;
  if (ahead.peek() == U'»' && !is_spoken(ahead.peek(1))) return false;
  if (quotation_goes_on(ending, ahead)) return false;
  if (is_among(ending.stops.back(), facts::wide_stops)) return true;

  const Characters opening = ahead.take([](char32_t c) { return !is_spoken(c) && !is_line_break(c); }, reach);
  const char32_t first = ahead.peek();
  if (is_lower(first)) {
    // Whoever starts a sentence with a small letter does so with the next one too.
    const bool is_bare = opening.empty() && ending.closers.empty() && ending.stops.size() == 1 && ending.stops != U"…";
    return ending.starts_small && is_bare && (word == Word::Ordinary || word == Word::Numbered);
  }
  switch (word) {
    case Word::Doubtful:
      if (opening.find_first_of(U"¿¡") != Characters::npos) return true;
      return starts_with_first_word(ahead);
    case Word::SmallNumber:
      return !is_listed<facts::after_ordinals>(ahead.take(is_letter, reach));
    case Word::Closing:
    case Word::Numbered:
      return !is_digit(first);
    default:
      return true;
  }
}

bool ends_here(const TextPosition& position, Ahead& ahead) {
  const Ending ending(position);
  if (!is_space(ahead.peek())) return ends_without_space(ending, ahead);

  const Characters gap = ahead.take(is_space, reach);
  const auto line_breaks = std::ranges::count(gap, U'\n');
  if (line_breaks > 1 || gap.size() == reach) return true;
  if (line_breaks == 1 && starts_block(ahead)) return true;
  if (!ending.stops.empty()) return ends_after_stop(ending, line_breaks == 1, ahead);
  if (line_breaks == 1) return ends_line_on_purpose(position, ahead);
  // In chat, an emoji stands for the stop.
  return ending.says_something && std::ranges::any_of(ending.closers, is_emoji) && starts_with_first_word(ahead);
}

}  // namespace

Verdict ends_sentence(const TextPosition& position, bool text_is_complete) {
  const char32_t last = position.text[position.at - 1];
  if (is_space(last) || (is_spoken(last) && !is_space(position.text[position.at]))) return Verdict::No;
  Ahead ahead(position.text.substr(position.at), text_is_complete);
  if (is_spoken(last) && ahead.peek() == U' ' && is_spoken(ahead.peek(1))) return Verdict::No;  // the usual case
  const bool ends = ends_here(position, ahead);
  if (ahead.must_wait()) return Verdict::NeedsMoreText;
  return ends ? Verdict::Yes : Verdict::No;
}

bool may_end_sentence(const TextPosition& position) {
  const Characters tail = position.text.substr(position.at);
  if (std::ranges::any_of(tail, is_spoken)) return false;
  const Ending ending(position);
  if (!ending.stops.empty()) return classify(ending) != Word::Leading;
  // A colon after a digit is probably inside a time.
  const Characters sentence = position.text.substr(position.start, position.at - position.start);
  const bool introduces = sentence.size() > 1 && is_among(sentence.back(), U":：") && !is_digit(sentence.end()[-2]);
  return introduces || std::ranges::any_of(tail, is_line_break);
}

}  // namespace quaver
