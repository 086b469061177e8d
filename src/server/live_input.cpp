#include "server/live_input.h"

#include "core/fail.h"
#include "server/api_error.h"
#include "text/unicode.h"

namespace quaver::server {

void LiveInput::count_message(const Limits& limits) {
  if (++messages_ <= limits.live_events) return;
  throw ApiError(Status::BadRequest, "too_many_input_events",
                 concat("a response takes ", limits.live_events, " messages at most"));
}

void LiveInput::append(const Limits& limits, std::string_view text) {
  characters_ += count_characters(text);
  if (characters_ > limits.live_characters) {
    throw ApiError(Status::BadRequest, "input_too_large",
                   concat("a response takes ", limits.live_characters, " characters at most"));
  }
  has_text_ = has_text_ || !trim_white_space(text).empty();
}

void LiveInput::end() {
  if (!has_text_) throw ApiError(Status::BadRequest, "empty_input", "there is no text to speak");
  ended_ = true;
}

}  // namespace quaver::server
