#pragma once

#include <string>

#include "text/characters.h"

namespace quaver {

// Markdown within a block: emphasis, links, images and code. md4c parses only complete pieces, so the text is held from
// a mark that may open a span to the one that closes it. What is more likely arithmetic or a name is kept from md4c.
class Spans {
 public:
  // Takes at least one character, which is no line break, unless it must wait; and then it changes nothing.
  void read(Ahead& ahead);
  // Text that is no markup, whatever it looks like.
  void add_literal(Characters text);
  // Ends the spans that are open.
  void close();

  // The text that is ready, without its markup.
  std::u32string take();
  // What is held back, with its markup.
  [[nodiscard]] Characters held() const { return held_; }
  [[nodiscard]] bool in_address() const { return parentheses_ > 0; }
  // Of what was read.
  [[nodiscard]] char32_t last() const { return last_; }

 private:
  void read_emphasis(Ahead& ahead);
  void read_code(Ahead& ahead);
  void read_bracket(Ahead& ahead);
  void read_address(Ahead& ahead);
  void hold(Characters marks);

  std::u32string ready_;
  std::u32string held_;
  char32_t last_ = U'\n';
  // How many of each are open.
  std::size_t stars_ = 0;
  std::size_t underscores_ = 0;
  int brackets_ = 0;
  int parentheses_ = 0;
  bool in_index_ = false;          // as in "f[i](x)"
  std::size_t address_start_ = 0;  // in `held_`
};

}  // namespace quaver
