#pragma once

#include <cstddef>
#include <string_view>

#include "server/settings.h"

namespace quaver::server {

// Holds the live text of one response to its limits. Each step throws if it passes one.
class LiveInput {
 public:
  void count_message(const Limits& limits);
  void append(const Limits& limits, std::string_view text);
  void end();

  [[nodiscard]] int messages() const { return messages_; }
  [[nodiscard]] bool has_text() const { return has_text_; }
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  int messages_ = 0;
  std::size_t characters_ = 0;
  bool has_text_ = false;
  bool ended_ = false;
};

}  // namespace quaver::server
