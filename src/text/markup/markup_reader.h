#pragma once

#include <string>
#include <variant>
#include <vector>

#include "quaver/options.h"
#include "text/markup/spans.h"
#include "text/markup/tags.h"
#include "text/sentences.h"

namespace quaver {

// Text that is spoken otherwise than it is written.
struct Phrase {
  std::u32string written;
  std::u32string alias;
  std::string interpret_as;  // as in SSML's say-as; empty if there is an alias
  std::string format;
};

// Each of these ends the sentence.
struct BlockEnd {
  Gap gap = Gap::Sentence;
  bool needs_stop = false;  // a heading, an item or a row is often written without one
};
struct Break {
  double seconds = 0;
};
struct VoiceChange {
  std::string name;  // empty for the request's
};

using MarkupEvent = std::variant<std::u32string, Phrase, BlockEnd, Break, VoiceChange>;

// Takes the markup out of cleaned text that arrives in fragments, and says what it meant. Wherever the text is cut, the
// events are the same, but for how the text between them is divided. Throws InvalidArgument for SSML that it cannot
// obey.
class MarkupReader {
 public:
  explicit MarkupReader(Markup markup) : markup_(markup) {}

  std::vector<MarkupEvent> write(Characters fragment);
  // What comes next starts a line. A voice, a table or a block of code goes on.
  std::vector<MarkupEvent> flush();

  // The text that waits for more, as it was written.
  [[nodiscard]] std::u32string held() const;
  // Whether it is in a tag or a link's address, where no punctuation ends a sentence.
  [[nodiscard]] bool inside_markup() const;

 private:
  enum class Block { Prose, Item, Heading, Row, Code };

  void read(bool text_is_complete);
  // These change nothing if they must wait.
  void start_line(Ahead& ahead);
  void start_markdown_line(Ahead& ahead);
  void read_in_line(Ahead& ahead);
  bool read_cell_border(Ahead& ahead);
  bool read_markup_tag(Ahead& ahead);

  void obey(const Tag& tag);
  void add_break(const Tag& tag);
  void change_voice(const Tag& tag);
  void end_line();
  void start_block(Block block, Gap gap);
  void add(MarkupEvent event);
  void add_ready_text();
  [[nodiscard]] bool reads_markdown() const { return markup_ != Markup::None && !is_ssml_document(); }
  [[nodiscard]] bool is_ssml_document() const { return markup_ == Markup::Ssml || in_speak_; }

  Markup markup_;
  std::u32string unread_;
  std::vector<MarkupEvent> events_;
  Spans spans_;

  Block block_ = Block::Prose;
  bool at_text_start_ = true;
  bool at_line_start_ = true;
  bool at_row_start_ = false;
  bool in_table_ = false;
  bool in_speak_ = false;
  bool in_cdata_ = false;
  bool awaits_closing_tag_ = false;  // to tell whether the first unread tag is a word of the sentence
  char32_t last_visible_ = U'\n';    // of what was read, markup included
  std::u32string fence_;             // that opened this block of code
  std::vector<std::string> voices_;  // from the outermost
  double long_break_seconds_ = 0;
};

}  // namespace quaver
