#pragma once

// How written text becomes spoken text. None of it needs a model.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/options.h"

namespace quaver {

// Says how words are spoken. It never changes, so any number of threads may share it.
class Dictionary {
 public:
  // `entries` has a line `written = spoken` for each. Throws InvalidArgument, naming `origin` and the line, for a bad
  // one.
  // The entries of `base` apply too, but give way to these.
  explicit Dictionary(std::string_view entries, std::string_view origin = "the dictionary",
                      std::shared_ptr<const Dictionary> base = nullptr);
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary();

  class Entries;
  [[nodiscard]] const Entries& entries() const { return *entries_; }

 private:
  std::unique_ptr<const Entries> entries_;
};

// The file is in UTF-8, or in UTF-16 or UTF-32 with a byte order mark.
std::shared_ptr<const Dictionary> read_dictionary(const std::filesystem::path& path);

// What is spoken as one utterance.
struct Passage {
  std::string written;       // as a subtitle would show it: without markup, but with its digits
  std::string spoken;        // as the model gets it; empty only for a break at the very end
  std::string language;      // a lower-case English name; empty if the text does not tell
  std::string voice;         // from SSML; empty for the request's
  double pause_seconds = 0;  // the whole silence wanted before it
  bool exact_pause = false;  // the text asked for just this pause

  bool operator==(const Passage&) const = default;
};

// The `max_characters` that Synthesizer::speak uses.
constexpr int passage_characters = 300;

// Cuts a complete text into passages of whole sentences, as they are asked for.
class PassageReader {
 public:
  // `language` is a lower-case English name, or empty to tell it from the text. A passage has at most `max_characters`
  // spoken characters, where a Chinese, Japanese or Korean one counts as three; 0 gives one sentence at a time.
  // Throws InvalidArgument if the text is not valid UTF-8.
  PassageReader(std::string text, const TextOptions& options, std::string language, int max_characters);
  PassageReader(PassageReader&&) noexcept;
  PassageReader& operator=(PassageReader&&) noexcept;
  ~PassageReader();

  // Nothing at the end. What has nothing to say is left out.
  std::optional<Passage> next();
  // Those that the whole text's SSML names, each once.
  [[nodiscard]] std::vector<std::string> voices() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace quaver
