#include "text/markup/spans.h"

#include <md4c.h>

#include <new>
#include <optional>
#include <utility>

namespace quaver {
namespace {

constexpr std::size_t longest_span = 1000;
constexpr std::size_t longest_run = 32;
// An address is not read, so no more of it than this is kept. That of an embedded picture can have megabytes.
constexpr std::size_t kept_of_address = 200;
// Held for a line break, after which md4c would look for the start of a block.
constexpr char32_t held_line_break = U'\u2028';

bool is_ascii_punctuation(char32_t character) { return character > U' ' && character < 0x7F && !is_spoken(character); }
bool is_blank(char32_t character) { return character == U'\0' || is_space(character); }

std::u32string without_markdown(Characters spans) {
  const auto ignore = [](auto, void*, void*) { return 0; };
  const auto append = [](MD_TEXTTYPE, const MD_CHAR* bytes, MD_SIZE size, void* text) {
    static_cast<std::string*>(text)->append(bytes, size);
    return 0;
  };
  const MD_PARSER parser{.flags = MD_FLAG_NOHTML,
                         .enter_block = ignore,
                         .leave_block = ignore,
                         .enter_span = ignore,
                         .leave_span = ignore,
                         .text = append};
  // Between two words it is all one paragraph, and keeps its spaces.
  const std::string source = "x " + to_bytes(spans) + " x";
  std::string text;
  text.reserve(source.size());  // so that nothing throws through md4c
  if (md_parse(source.data(), source.size(), &parser, &text) != 0) throw std::bad_alloc();
  std::u32string characters = to_characters(std::string_view(text).substr(2, text.size() - 4));
  std::ranges::replace(characters, held_line_break, U'\n');
  return characters;
}

// The text up to the next run of as many backticks, on the same line.
std::optional<Characters> read_code_text(Ahead& ahead, std::size_t backticks) {
  const std::size_t start = ahead.position();
  while (ahead.position() < longest_span && !ahead.at_line_end()) {
    ahead.take_until(U"`\n", longest_span);
    const Characters text = ahead.since(start);
    if (ahead.take_among(U"`", longest_run).size() == backticks) return text;
  }
  return std::nullopt;
}

bool skip_footnote_marker(Ahead& ahead) {
  return ahead.skip(U"[^") && !ahead.take(is_digit, 4).empty() && ahead.skip(U"]");
}

}  // namespace

void Spans::read(Ahead& ahead) {
  const char32_t character = ahead.peek();
  if (in_address()) return read_address(ahead);
  if (is_among(character, U"*_~")) return read_emphasis(ahead);
  if (character == U'`') return read_code(ahead);
  if (is_among(character, U"[]") || ahead.starts_with(U"![")) return read_bracket(ahead);
  if (character == U'\\' && is_among(ahead.peek(1), U"\\`*_~[]()<>#+-.!|$&")) ahead.skip(U"\\");
  if (!ahead.must_wait()) add_literal(ahead.take_until(U"", 1));
}

void Spans::read_emphasis(Ahead& ahead) {
  const char32_t mark = ahead.peek();
  Characters run = ahead.take_among({&mark, 1}, longest_run);
  const char32_t next = ahead.peek();
  if (ahead.must_wait()) return;

  const bool after_operand = is_word_part(last_) || last_ == U')';
  const bool is_operator = after_operand && (is_word_part(next) || next == U'(');
  if (is_operator || (is_blank(last_) && is_blank(next))) return add_literal(run);
  // Double stars and tildes mean nothing else at the edge of a word, so their words need not wait for the closing pair.
  if (mark != U'_') run = run.substr(0, run.size() % 2);
  std::size_t& open = mark == U'*' ? stars_ : underscores_;
  if (run.empty()) return;
  if (mark == U'~') return add_literal(run);

  if (open > 0 && !is_blank(last_)) {
    open -= std::min(open, run.size());
  } else if (!after_operand && !is_among(last_, U"/=.@") && !is_blank(next) && !is_among(next, U".,;:/)")) {
    open += run.size();
  } else {
    return add_literal(run);
  }
  hold(run);
}

void Spans::read_code(Ahead& ahead) {
  const Characters run = ahead.take_among(U"`", longest_run);
  const auto read_text = [&](Ahead& rest) { return read_code_text(rest, run.size()); };
  const std::optional<Characters> code = is_word_part(last_) ? std::nullopt : ahead.attempt(read_text);
  if (!ahead.must_wait()) add_literal(code.value_or(run));
}

void Spans::read_bracket(Ahead& ahead) {
  if (ahead.attempt(skip_footnote_marker)) return;
  const bool opens_address = brackets_ > 0 && !in_index_ && ahead.skip(U"](");
  if (!opens_address && !ahead.skip(U"![")) ahead.take_until(U"", 1);
  if (ahead.must_wait()) return;

  const Characters marks = ahead.since(0);
  const bool closes = marks.starts_with(U']');
  const bool is_literal = closes ? brackets_ == 0 || in_index_ : marks == U"[" && is_word_part(last_);
  in_index_ = is_literal && !closes;
  if (is_literal) return add_literal(marks);
  brackets_ += closes ? -1 : 1;
  parentheses_ = opens_address ? 1 : 0;
  address_start_ = held_.size();
  hold(marks);
}

void Spans::read_address(Ahead& ahead) {
  const Characters text = ahead.take_until(U"", 1);
  parentheses_ += text == U"(" ? 1 : text == U")" ? -1 : 0;
  const bool is_excess = held_.size() == address_start_ + kept_of_address && !is_among(text[0], U"() ");
  if (!is_excess || held_.find(U' ', address_start_) != Characters::npos) hold(text);
}

void Spans::hold(Characters marks) {
  held_ += marks;
  last_ = marks.back();
  const bool is_open = stars_ > 0 || underscores_ > 0 || brackets_ > 0 || parentheses_ > 0;
  if (!is_open || held_.size() >= longest_span) close();
}

void Spans::add_literal(Characters text) {
  for (const char32_t character : text) {
    if (character == U'\n' && in_address()) close();
    if (held_.empty()) {
      ready_ += character;
    } else {
      if (is_ascii_punctuation(character)) held_ += U'\\';
      hold({character == U'\n' ? &held_line_break : &character, 1});
    }
    last_ = character;
  }
}

void Spans::close() {
  if (!held_.empty()) ready_ += without_markdown(std::exchange(held_, {}));
  stars_ = underscores_ = 0;
  brackets_ = parentheses_ = 0;
}

std::u32string Spans::take() { return std::exchange(ready_, {}); }

}  // namespace quaver
