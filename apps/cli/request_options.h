#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "command.h"
#include "quaver/voice.h"

namespace quaver::cli {

// A recording that is fit to be cloned. Throws if it is not.
Reference read_reference(const std::filesystem::path& recording, std::string_view transcript);

// The options that say who speaks, and how codes are drawn.
class RequestOptions {
 public:
  void add_options(Command& command);
  // Only those that leave the speaker and the text alone.
  void add_generation_options(Command& command);
  // Reads the recording, if one is named. Throws if one option would make another pointless.
  [[nodiscard]] Request request() const;

 private:
  void add_speaker_options(Command& command);
  void add_sampling_options(Command& command);

  Request request_;
  std::optional<std::filesystem::path> recording_;
  std::optional<std::string> transcript_;
  bool greedy_ = false;
};

}  // namespace quaver::cli
