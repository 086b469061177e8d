#include "text/markup/markup_reader.h"

#include <utility>

#include "core/fail.h"
#include "text/markup/lines.h"

namespace quaver {
namespace {

constexpr std::size_t longest_phrase = 200;
constexpr std::size_t deepest_voices = 16;
// A few bytes must not be able to ask for days of audio, but a book has any number of short breaks.
constexpr double longest_break_seconds = 60;
constexpr double short_break_seconds = 3;
constexpr double most_long_break_seconds = 3600;

constexpr Characters ticks = U"✓✔✅☑";
constexpr Characters crosses = U"✗✘❌❎";

// What follows the opening tag of a sub, a say-as or a desc, with the closing one.
std::optional<Phrase> read_phrase(Ahead& ahead, const Tag& opening) {
  Phrase phrase{.interpret_as = opening.attribute("interpret-as"), .format = opening.attribute("format")};
  if (opening.name == "sub" && opening.attributes.contains("alias")) {
    phrase.alias = opening.attributes.at("alias");
  } else if (opening.name != "desc" && (opening.name != "say-as" || phrase.interpret_as.empty())) {
    return std::nullopt;
  }
  if (opening.closes) return phrase;
  phrase.written = decode_entities(trim(ahead.take_until(U"<", longest_phrase)));
  const std::optional<Tag> closing = read_tag(ahead);
  return closing && !closing->opens && closing->name == opening.name ? std::optional(phrase) : std::nullopt;
}

// Whether a tag in mid-sentence is a word of it, as in "use the <p> tag": it needs closing, and nothing soon closes it.
bool is_mentioned(const Tag& tag, Ahead& after) {
  const bool stands_alone = tag.name.empty() || tag.name == "br" || tag.name == "hr" || tag.name == "break";
  if (tag.closes || stands_alone || !tag.attributes.empty()) return false;
  if (!after.at_line_end() && !is_among(after.peek(), U" .,;:!?)") && !is_unspaced(after.peek())) return false;
  const std::size_t start = after.position();
  bool is_closed = false;
  while (!is_closed && after.position() - start < longest_phrase && !after.at_line_end()) {
    const std::optional<Tag> next = after.starts_with(U"</") ? read_tag(after) : std::nullopt;
    is_closed = next && next->name == tag.name;
    if (!next && !after.at_line_end()) after.take_until(U"", 1);
  }
  after.go_to(start);
  return !is_closed;
}

std::optional<Gap> gap_at(std::string_view name) {
  if (name == "s") return Gap::Sentence;
  if (name == "br" || name == "li" || name == "tr" || name == "div" || name == "summary") return Gap::Line;
  if (name == "p" || name == "blockquote" || (name.size() == 2 && name[0] == 'h')) return Gap::Paragraph;
  return std::nullopt;
}

}  // namespace

std::vector<MarkupEvent> MarkupReader::write(Characters fragment) {
  unread_ += fragment;
  read(/*text_is_complete=*/false);
  add_ready_text();
  return std::exchange(events_, {});
}

std::vector<MarkupEvent> MarkupReader::flush() {
  read(/*text_is_complete=*/true);
  start_block(Block::Prose, block_ == Block::Heading ? Gap::Paragraph : Gap::Sentence);
  spans_ = {};
  last_visible_ = U'\n';
  at_line_start_ = true;
  return std::exchange(events_, {});
}

std::u32string MarkupReader::held() const { return std::u32string(spans_.held()) + unread_; }

bool MarkupReader::inside_markup() const {
  return spans_.in_address() || (unread_.starts_with(U'<') && !awaits_closing_tag_);
}

void MarkupReader::read(bool text_is_complete) {
  std::size_t at = 0;
  while (at < unread_.size()) {
    Ahead ahead(Characters(unread_).substr(at), text_is_complete);
    awaits_closing_tag_ = false;
    if (at_line_start_) {
      start_line(ahead);
    } else {
      read_in_line(ahead);
    }
    if (ahead.must_wait()) break;
    if (const std::size_t visible = ahead.since(0).find_last_not_of(U' '); visible != Characters::npos) {
      last_visible_ = unread_[at + visible];
    }
    at += ahead.position();
    at_text_start_ = false;
  }
  unread_.erase(0, at);
}

void MarkupReader::start_line(Ahead& ahead) {
  if (ahead.skip(U" ")) return;
  if (!fence_.empty()) {
    const bool closes = ahead.attempt([&](Ahead& line) { return skip_closing_fence(line, fence_); });
    if (ahead.must_wait()) return;
    start_block(closes ? Block::Prose : Block::Code, closes ? Gap::Paragraph : Gap::Line);
    if (closes) fence_.clear();
    at_line_start_ = closes;
  } else if (ahead.skip(U"\n")) {
    start_block(Block::Prose, Gap::Paragraph);
    in_table_ = false;
  } else if (reads_markdown()) {
    if (!at_text_start_ || !ahead.attempt(skip_front_matter)) start_markdown_line(ahead);
  } else {
    at_line_start_ = false;
  }
}

void MarkupReader::start_markdown_line(Ahead& ahead) {
  const LineKind kind = read_line_start(ahead);
  if (ahead.must_wait()) return;
  const Characters marker = ahead.since(0);
  switch (kind) {
    case LineKind::Quotation:
    case LineKind::LinkDefinition:
      return;
    case LineKind::RowDivider:
      in_table_ = true;
      return start_block(Block::Prose, Gap::Line);
    case LineKind::Fence:
      fence_ = marker.substr(0, marker.find_first_not_of(marker[0]));
      return start_block(Block::Prose, Gap::Paragraph);
    case LineKind::Rule:
      if (marker.starts_with(U"==") || marker.starts_with(U"--")) block_ = Block::Heading;  // it underlines one
      return start_block(Block::Prose, Gap::Section);
    case LineKind::Item:
      in_table_ = false;
      return start_block(Block::Item, Gap::Line);
    case LineKind::NumberedItem:
      in_table_ = false;
      start_block(Block::Item, Gap::Line);
      break;
    case LineKind::Heading:
      in_table_ = false;
      start_block(Block::Heading, Gap::Section);
      break;
    case LineKind::Row:
    case LineKind::Text:
      if (kind == LineKind::Row || in_table_) {
        ahead.go_to(0);
        start_block(Block::Row, Gap::Line);
        at_row_start_ = true;
      }
  }
  at_line_start_ = false;
}

void MarkupReader::read_in_line(Ahead& ahead) {
  if (ahead.skip(U"\n")) return end_line();
  if (is_ssml_document() && ahead.skip(in_cdata_ ? U"]]>" : U"<![CDATA[")) {
    in_cdata_ = !in_cdata_;
    return;
  }
  if (ahead.must_wait()) return;
  const bool is_literal = markup_ == Markup::None || block_ == Block::Code || in_cdata_;
  if (!is_literal && !spans_.in_address()) {
    if (block_ == Block::Heading && ahead.attempt(skip_closing_hashes)) return;
    if (block_ == Block::Row && read_cell_border(ahead)) return;
    if (ahead.peek() == U'<' && !ahead.must_wait() && read_markup_tag(ahead)) return;
    if (ahead.peek() == U'&') {
      if (const auto entity = ahead.attempt(read_entity)) return spans_.add_literal(*entity);
    }
    if (ahead.must_wait()) return;
  }
  if (!is_literal && reads_markdown()) return spans_.read(ahead);
  spans_.add_literal(ahead.take_until(U"", 1));
}

bool MarkupReader::read_cell_border(Ahead& ahead) {
  if (!ahead.starts_with(U"|") && !ahead.starts_with(U" |")) {
    if (!ahead.must_wait()) at_row_start_ = false;
    return false;
  }
  ahead.take_among(U"| ", longest_phrase);
  const bool is_last = ahead.at_line_end();
  // Here an emoji is not an ornament, but the answer.
  const char32_t mark = ahead.peek();
  const bool is_answer = (is_among(mark, ticks) || is_among(mark, crosses)) &&
                         (ahead.peek(1) == U'|' || (ahead.peek(1) == U' ' && ahead.peek(2) == U'|'));
  if (ahead.must_wait() || is_last) return true;

  const char32_t last = spans_.last();
  if (!std::exchange(at_row_start_, false)) spans_.add_literal(ends_in_punctuation({&last, 1}) ? U" " : U", ");
  if (is_answer) {
    add(Phrase{.written = std::u32string(ahead.take_until(U"", 1)),
               .interpret_as = is_among(mark, ticks) ? "yes" : "no"});
  }
  return true;
}

bool MarkupReader::read_markup_tag(Ahead& ahead) {
  const std::optional<Tag> tag = ahead.attempt([&](Ahead& rest) {
    std::optional<Tag> found = read_tag(rest);
    if (!found || is_ssml_document()) return found;
    if (!found->is_html() && !found->is_ssml()) return std::optional<Tag>();
    const bool mid_sentence = is_spoken(last_visible_) || is_among(last_visible_, U",(");
    if (mid_sentence && is_mentioned(*found, rest)) {
      awaits_closing_tag_ = rest.must_wait();
      found.reset();
    }
    return found;
  });
  if (!tag) {
    const std::optional<Characters> address = reads_markdown() ? ahead.attempt(read_autolink) : std::nullopt;
    if (address && !ahead.must_wait()) spans_.add_literal(*address);
    return address.has_value();
  }
  const bool has_phrase = tag->opens && markup_ != Markup::Markdown;
  const auto phrase = has_phrase ? ahead.attempt([&](Ahead& rest) { return read_phrase(rest, *tag); }) : std::nullopt;
  if (ahead.must_wait()) return true;
  if (phrase) {
    add(*phrase);
  } else {
    obey(*tag);
  }
  return true;
}

void MarkupReader::obey(const Tag& tag) {
  if (const std::optional<Gap> gap = gap_at(tag.name)) {
    // In a cell, <br> is the only way to write a second line.
    if (block_ == Block::Row) return add(BlockEnd{.gap = Gap::Sentence, .needs_stop = true});
    return start_block(Block::Prose, *gap);
  }
  if (tag.name == "td" || tag.name == "th") return spans_.add_literal(tag.opens ? U"" : U", ");
  if (tag.name == "sup" && tag.opens && is_digit(spans_.last())) return spans_.add_literal(U"^");
  if (markup_ == Markup::Markdown) return;
  if (tag.name == "speak") in_speak_ = !tag.closes;
  if (tag.name == "break" && tag.opens) add_break(tag);
  if (tag.name == "voice" && tag.opens != tag.closes) change_voice(tag);
}

void MarkupReader::add_break(const Tag& tag) {
  const std::optional<double> seconds = break_seconds(tag);
  if (!seconds) return;
  if (*seconds > short_break_seconds) long_break_seconds_ += *seconds;
  if (*seconds > longest_break_seconds || long_break_seconds_ > most_long_break_seconds) {
    fail(ErrorCode::InvalidArgument, "a <break> can last at most ", longest_break_seconds, " s, and those above ",
         short_break_seconds, " s at most ", most_long_break_seconds, " s together");
  }
  add(Break{*seconds});
}

void MarkupReader::change_voice(const Tag& tag) {
  const auto current = [&] { return voices_.empty() ? std::string() : voices_.back(); };
  const std::string before = current();
  if (tag.opens) {
    if (voices_.size() == deepest_voices) {
      fail(ErrorCode::InvalidArgument, "more than ", deepest_voices,
           " <voice> tags are open; close each with </voice>");
    }
    const std::string name = tag.attribute("name");
    voices_.push_back(name.empty() ? before : name);
  } else if (!voices_.empty()) {
    voices_.pop_back();
  }
  if (current() != before) add(VoiceChange{current()});
}

void MarkupReader::end_line() {
  if (block_ == Block::Heading) start_block(Block::Prose, Gap::Paragraph);
  if (block_ == Block::Row || block_ == Block::Code) start_block(Block::Prose, Gap::Line);
  spans_.add_literal(is_ssml_document() ? U" " : U"\n");
  at_line_start_ = true;
}

void MarkupReader::start_block(Block block, Gap gap) {
  add(BlockEnd{.gap = gap, .needs_stop = block_ != Block::Prose && block_ != Block::Code});
  block_ = block;
}

void MarkupReader::add(MarkupEvent event) {
  spans_.close();
  add_ready_text();
  events_.push_back(std::move(event));
}

void MarkupReader::add_ready_text() {
  if (std::u32string text = spans_.take(); !text.empty()) events_.emplace_back(std::move(text));
}

}  // namespace quaver
