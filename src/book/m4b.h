#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "book/book.h"

namespace quaver {

struct ChapterMark {
  std::string title;
  double seconds = 0;
};

// Throws unless ffmpeg is there, and can write M4B.
void check_m4b_encoder();

// Encodes `flac`, which lasts `seconds`, through a file beside it.
void write_m4b(const std::filesystem::path& flac, const Book& book, const std::vector<ChapterMark>& chapters,
               double seconds, const std::filesystem::path& target);

}  // namespace quaver
