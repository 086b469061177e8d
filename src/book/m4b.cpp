#include "book/m4b.h"

#include <cmath>

#include "core/fail.h"
#include "core/files.h"
#include "core/output_file.h"
#include "core/process.h"
#include "core/scratch.h"
#include "text/unicode.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

// `target` must be a file that can be sought.
void encode(std::vector<std::string> arguments, std::string_view input, const fs::path& target) {
  arguments.insert(arguments.begin(), {"ffmpeg", "-nostdin", "-v", "error", "-y"});
  // The default coder takes nearly twice as long, and is meant for rates that leave fewer bits for each sample.
  arguments.insert(arguments.end(), {"-c:a", "aac", "-aac_coder", "fast", "-b:a", "64k", "-movflags", "+faststart",
                                     "-brand", "M4B ", "-f", "ipod", "file:" + target.native()});
  const ProcessResult result = run_process(arguments, {.input = input});
  if (!result.succeeded) fail(ErrorCode::Io, "ffmpeg cannot write M4B: ", trim_white_space(result.errors));
}

std::string tag(std::string_view name, std::string_view value) {
  std::string line = concat(name, '=');
  for (const char byte : value) {
    if (std::string_view("=;#\\\n").find(byte) != std::string_view::npos) line += '\\';
    line += byte;
  }
  // ffmpeg takes even an escaped backslash at a line's end for the line going on.
  return line + (value.ends_with('\\') ? " \n" : "\n");
}

}  // namespace

void check_m4b_encoder() {
  const TemporaryFolder folder;
  encode({"-f", "s16le", "-i", "pipe:0"}, std::string(4096, '\0'), folder.path() / "trial");
}

void write_m4b(const fs::path& flac, const Book& book, const std::vector<ChapterMark>& chapters, double seconds,
               const fs::path& target) {
  const std::string title = book.title.empty() ? target.stem().native() : book.title;
  std::string metadata = ";FFMETADATA1\n" + tag("title", title) + tag("album", title) + tag("artist", book.author) +
                         tag("genre", "Audiobook") + tag("media_type", "2");
  for (std::size_t i = 0; i < chapters.size(); ++i) {
    const double end = i + 1 < chapters.size() ? chapters[i + 1].seconds : seconds;
    metadata += concat("[CHAPTER]\nTIMEBASE=1/1000\nSTART=", std::lround(chapters[i].seconds * 1000),
                       "\nEND=", std::lround(end * 1000), '\n', tag("title", chapters[i].title));
  }
  const ScratchPath encoded(fs::path(flac).replace_extension(".m4b"));
  encode(
      {"-i", "file:" + flac.native(), "-f", "ffmetadata", "-i", "pipe:0", "-map_metadata", "1", "-map_chapters", "1"},
      metadata, encoded.path());

  const MappedFile source(encoded.path(), ErrorCode::Io);
  OutputFile file(target);
  constexpr std::size_t step = 1 << 22;
  for (std::size_t at = 0; at < source.text().size(); at += step) {
    file.write(source.text().substr(at, step));
    source.release();
  }
  file.commit();
}

}  // namespace quaver
