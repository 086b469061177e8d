#include "book/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "audio/file_sink.h"
#include "book/m4b.h"
#include "core/fail.h"
#include "core/output_file.h"
#include "text/unicode.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

class Subtitles {
 public:
  static bool is_vtt(const fs::path& path) {
    const std::string extension = lower_case(path.extension().native());
    if (extension != ".srt" && extension != ".vtt") {
      fail(ErrorCode::InvalidArgument, "cannot write subtitles to ", path,
           ": expected a name that ends in .srt or .vtt");
    }
    return extension == ".vtt";
  }

  explicit Subtitles(const fs::path& path) : vtt_(is_vtt(path)), file_(path) {
    if (vtt_) file_.write("WEBVTT\n\n");
  }

  void add(const Sentence& sentence, double start, double end) {
    file_.write(
        fmt::format("{}\n{} --> {}\n{}\n\n", sentence.number, time(start), time(end), escaped(sentence.written)));
  }
  void commit() { file_.commit(); }

 private:
  [[nodiscard]] std::string time(double seconds) const {
    const auto ms = std::lround(seconds * 1000);
    return fmt::format("{:02}:{:02}:{:02}{}{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, vtt_ ? '.' : ',',
                       ms % 1000);
  }

  [[nodiscard]] std::string escaped(std::string_view text) const {
    std::string line;
    for (const char byte : text) {
      if (vtt_ && (byte == '&' || byte == '<' || byte == '>')) {
        line += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : "&gt;";
      } else {
        // SRT has no escapes, and an arrow would read as a cue's times.
        if (byte == '>' && line.ends_with("--")) line += ' ';
        line += byte == '\n' ? ' ' : byte;
      }
    }
    return line;
  }

  bool vtt_;
  OutputFile file_;
};

// The sentences of one audio file, and its name.
struct Volume {
  std::size_t first = 0;
  std::size_t end = 0;
  fs::path audio;
  std::optional<fs::path> subtitles;
};

std::vector<Volume> volumes_of(const BookOutput& output, const std::vector<Sentence>& sentences) {
  std::vector<Volume> volumes;
  for (std::size_t i = 0; i < sentences.size(); ++i) {
    if (i == 0 || (output.split_chapters && sentences[i].chapter != sentences[i - 1].chapter)) {
      volumes.push_back({i, i, output.audio, output.subtitles});
    }
    ++volumes.back().end;
  }
  if (!output.split_chapters) return volumes;
  const std::size_t digits = std::max<std::size_t>(2, std::to_string(volumes.size()).size());
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    const auto number = [&](fs::path& path) {
      path.replace_filename(fmt::format("{}-{:0{}}{}", path.stem().native(), i + 1, digits, path.extension().native()));
    };
    number(volumes[i].audio);
    if (volumes[i].subtitles) number(*volumes[i].subtitles);
  }
  return volumes;
}

// One Shaper serves all the volumes, so that loudness holds from one to the next.
class Assembler {
 public:
  Assembler(const Book& book, const Narration& narration, const BookOutput& output, const fs::path& scratch)
      : book_(book), narration_(narration), output_(output), scratch_(scratch), shaper_(output.shaper) {}

  void write(const Volume& volume, const std::function<void(double)>& report) {
    // An M4B file is encoded from a FLAC one.
    std::optional<Draft> drafts;
    std::optional<fs::path> flac;
    if (output_.format == nullptr) flac = drafts.emplace(scratch_, Draft::Kind::Folder).path() / "book.flac";
    OutputFile file(flac.value_or(volume.audio));
    const int rate = output_.shaper.output_rate;
    FileSink sink(file, flac ? *find_audio_format("flac") : *output_.format, rate);
    std::optional<Subtitles> subtitles;
    if (volume.subtitles) subtitles.emplace(*volume.subtitles);

    std::size_t position = 0;
    // Returns where the file now ends, in seconds.
    const auto put = [&] {
      sink.write(out_);
      position += out_.size();
      out_.clear();
      return static_cast<double>(position) / rate;
    };
    // Breaks can add up to hours, so they are written in pieces.
    const auto begin = [&](const Sentence& sentence) {
      constexpr double piece_seconds = 10;
      const int voice = voices_.emplace(sentence.voice, voices_.size()).first->second;
      Join join{sentence.pause_seconds, sentence.exact_pause, voice};
      for (; join.exact && join.pause_seconds > piece_seconds; join.pause_seconds -= piece_seconds) {
        shaper_.begin({piece_seconds, /*exact=*/true, voice}, out_);
        put();
      }
      shaper_.begin(join, out_);
    };
    const std::vector<Sentence>& sentences = narration_.sentences();
    std::vector<ChapterMark> marks;
    for (std::size_t i = volume.first; i < volume.end; ++i) {
      if (i == 0) begin(sentences[i]);
      const double start = put();
      if (i == volume.first || sentences[i].chapter != sentences[i - 1].chapter) {
        marks.push_back({book_.chapters[sentences[i].chapter].title, i == volume.first ? 0 : start});
      }
      const std::vector<float> samples = narration_.samples(i);
      result_.model_samples += samples.size();
      shaper_.write(samples, out_);
      shaper_.flush(out_);
      const double end = put();
      if (subtitles && !samples.empty()) subtitles->add(sentences[i], start, end);
      // The pause before a chapter ends the one before it.
      if (i + 1 < sentences.size()) begin(sentences[i + 1]);
      report(static_cast<double>(i + 1) / static_cast<double>(sentences.size()));
    }
    const double seconds = put();
    result_.seconds += seconds;
    sink.finish();
    file.commit();
    if (flac) write_m4b(*flac, book_, marks, seconds, volume.audio);
    if (subtitles) subtitles->commit();
  }

  [[nodiscard]] Assembled result() const { return result_; }

 private:
  const Book& book_;
  const Narration& narration_;
  const BookOutput& output_;
  const fs::path& scratch_;
  Shaper shaper_;
  std::map<std::string, int> voices_;
  std::vector<float> out_;
  Assembled result_;
};

}  // namespace

void BookOutput::check() const {
  if (subtitles) Subtitles::is_vtt(*subtitles);
  (format != nullptr ? format : find_audio_format("aac"))->check_rate(shaper.output_rate);
  if (format == nullptr) check_m4b_encoder();
}

std::vector<fs::path> BookOutput::files(const std::vector<Sentence>& sentences) const {
  std::vector<fs::path> paths;
  for (const Volume& volume : volumes_of(*this, sentences)) {
    paths.push_back(volume.audio);
    if (volume.subtitles) paths.push_back(*volume.subtitles);
  }
  return paths;
}

Assembled assemble(const Book& book, const Narration& narration, const BookOutput& output, const fs::path& scratch,
                   const std::function<void(double)>& report) {
  Assembler assembler(book, narration, output, scratch);
  for (const Volume& volume : volumes_of(output, narration.sentences())) assembler.write(volume, report);
  return assembler.result();
}

}  // namespace quaver
