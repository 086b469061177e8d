#include "speech/lines.h"

#include <utility>

#include "speech/require.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

// Given only punctuation, the model laughs or invents words.
const Passage nothing_to_say{.pause_seconds = 0.25, .exact_pause = true};

}  // namespace

void Lines::note(std::string_view text) { has_text_ = has_text_ || !trim_white_space(text).empty(); }

void Lines::add(Line line) {
  has_lines_ = true;
  queue_.push_back(std::move(line));
}

std::vector<std::string> Lines::take_all(std::string_view text) {
  note(text);
  if (request_.raw || request_.ignore_eos) {
    add({{.spoken = std::string(request_.raw ? text : trim_white_space(text)), .language = language_}});
  } else {
    reader_.emplace(std::string(text), request_.text, language_, passage_characters);
  }
  finish();
  return reader_ ? reader_->voices() : std::vector<std::string>();
}

void Lines::feed(std::vector<FrontEnd::Piece> pieces) {
  for (FrontEnd::Piece& piece : pieces) {
    const bool complete = piece.ends_sentence;
    if (queue_.empty() || queue_.back().complete) {
      add({std::move(piece), /*live=*/true});
    } else {
      queue_.back().spoken += piece.spoken;
    }
    queue_.back().complete = complete;
  }
}

void Lines::write(std::string_view text) {
  require(!finished_, "text was written to a stream that is finished");
  note(text);
  if (request_.raw) {
    raw_text_ += text;
  } else if (!text.empty()) {
    if (!front_end_) front_end_.emplace(request_.text, language_);
    feed(front_end_->write(text));
  }
}

void Lines::flush() {
  if (front_end_) feed(front_end_->flush());
  if (!raw_text_.empty()) to_utf16(raw_text_, "the text");  // refused here, the text is kept for its next bytes
  std::string text = std::exchange(raw_text_, {});
  if (!trim_white_space(text).empty()) add({{.spoken = std::move(text), .language = language_}, /*live=*/true});
}

void Lines::finish() {
  if (finished_) return;
  flush();
  require(has_text_, "the text is empty");
  finished_ = true;
}

Line* Lines::front() {
  if (queue_.empty() && reader_) {
    if (std::optional<Passage> passage = reader_->next()) {
      add({std::move(*passage)});
    } else {
      reader_.reset();
    }
  }
  if (finished_ && !has_lines_) add({nothing_to_say});
  return queue_.empty() ? nullptr : &queue_.front();
}

}  // namespace quaver
