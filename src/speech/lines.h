#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "quaver/text.h"
#include "text/front_end.h"

namespace quaver {

// The text of one utterance.
struct Line : Passage {
  bool live = false;
  bool complete = true;  // only the last line of live text may not be
};

// One stream's text as a queue of lines. A complete text is read only as far as it is asked for.
class Lines {
 public:
  // The request must outlive it. `language` is empty if the text has to tell.
  Lines(const Request& request, std::string language) : request_(request), language_(std::move(language)) {}

  // All the text at once. Returns the voices that it names.
  std::vector<std::string> take_all(std::string_view text);

  // Live text, as in Stream.
  void write(std::string_view text);
  void flush();
  // Throws if there was no text.
  void finish();
  [[nodiscard]] bool at_closing_punctuation() const { return front_end_ && front_end_->at_closing_punctuation(); }

  // The first line, if there is one. Whoever takes text from an incomplete line leaves the line where it is.
  Line* front();
  void pop() { queue_.pop_front(); }
  // No line will be added.
  [[nodiscard]] bool finished() const { return finished_; }

 private:
  void note(std::string_view text);
  void add(Line line);
  void feed(std::vector<FrontEnd::Piece> pieces);

  const Request& request_;
  std::string language_;
  std::optional<PassageReader> reader_;
  std::optional<FrontEnd> front_end_;  // made for the first live text
  std::string raw_text_;               // waits for a flush
  std::deque<Line> queue_;
  bool has_text_ = false;
  bool has_lines_ = false;
  bool finished_ = false;
};

}  // namespace quaver
