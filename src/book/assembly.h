#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "audio/encoder.h"
#include "audio/shaper.h"
#include "book/narration.h"

namespace quaver {

// Where a book's audio goes.
struct BookOutput {
  std::filesystem::path audio;
  const AudioFormat* format = nullptr;             // null for M4B
  std::optional<std::filesystem::path> subtitles;  // SRT or VTT, by the extension
  bool split_chapters = false;  // then each of the two is a file per chapter, with its number after the stem
  ShaperOptions shaper;

  // Throws what can be known before any work: a wrong extension or rate, or no ffmpeg for M4B.
  void check() const;
  // All that assemble() writes.
  [[nodiscard]] std::vector<std::filesystem::path> files(const std::vector<Sentence>& sentences) const;
};

struct Assembled {
  double seconds = 0;
  std::size_t model_samples = 0;  // before trimming, pauses, speed and rate
};

// Joins the sentences in order. `scratch` is a folder with room for the audio; `report` gets the fraction done.
Assembled assemble(const Book& book, const Narration& narration, const BookOutput& output,
                   const std::filesystem::path& scratch, const std::function<void(double)>& report);

}  // namespace quaver
