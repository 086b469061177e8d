#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "book/assembly.h"
#include "book/workload.h"
#include "core/scratch.h"
#include "destinations.h"
#include "say.h"
#include "speech_report.h"
#include "text/unicode.h"

namespace quaver::cli {
namespace {

namespace fs = std::filesystem;

// About five minutes of speech.
constexpr std::size_t shortest_book_characters = 5000;

bool is_m4b(const OutputOptions& output) {
  return output.audio && output.format == nullptr && lower_case(output.audio->extension().native()) == ".m4b";
}

// The job that the options name, or the book's own, or else one that ends with this run.
class ChosenJob {
 public:
  ChosenJob(const SayOptions& options, std::optional<std::uint64_t> seed) {
    if (options.book.job) {
      job_.emplace(*options.book.job, seed);
    } else if (!options.book.no_job && fs::is_regular_file(options.text.file())) {
      open_default(options.text.file(), seed);
    }
    if (!job_) job_.emplace(temporary_.emplace().path(), seed);
  }

  [[nodiscard]] const BookJob& job() const { return *job_; }
  [[nodiscard]] bool is_kept() const { return !temporary_; }

 private:
  void open_default(const fs::path& book, std::optional<std::uint64_t> seed) {
    const fs::path folder = default_job_folder(book);
    try {
      if (!folder.empty()) job_.emplace(folder, seed);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::Io) throw;
      note(concat("quaver: this run cannot be resumed without --job DIR: ", error.what()));
    }
  }

  std::optional<TemporaryFolder> temporary_;
  std::optional<BookJob> job_;
};

BookOutput checked_output(const SayOptions& options, const Request& request, const ModelInfo& model) {
  const AudioFormat* format = is_m4b(options.output) ? nullptr : &options.output.format_for(*options.output.audio);
  BookOutput output{.audio = *options.output.audio,
                    .format = format,
                    .subtitles = options.book.subtitles,
                    .split_chapters = options.book.split_chapters,
                    .shaper = {.input_rate = model.sample_rate,
                               .output_rate = options.output.rate_for(format, model.sample_rate),
                               .speed = request.speed,
                               .trim_silence = request.trim_silence,
                               .passing_silence_seconds = 0}};
  output.check();
  return output;
}

void make_missing(Narration& narration, SynthesizerOptions options, SpeechReport& report) {
  options.max_streams = slots_for(narration.missing(), options);
  const Synthesizer synthesizer = report.load(options);
  const int total = narration.spoken_sentences();
  narration.make(synthesizer, [&](const NarrationProgress& progress) {
    std::string line = fmt::format("Speaking: {} of {} sentences", total - progress.sentences_left, total);
    if (progress.fraction_done > 0) {
      report.mark_audio();
      line += ", " + report.time_left(progress.fraction_done);
    }
    show_progress(line);
  });
}

std::vector<int> note_failures(const Narration& narration) {
  std::vector<int> numbers;
  for (std::size_t i = 0; i < narration.sentences().size(); ++i) {
    const std::string* problem = narration.failure(i);
    if (problem == nullptr) continue;
    const Sentence& sentence = narration.sentences()[i];
    note(fmt::format("quaver: sentence {} failed ({}): {}", sentence.number, *problem, sentence.written));
    numbers.push_back(sentence.number);
  }
  return numbers;
}

}  // namespace

void add_book_options(Command& command, BookOptions& options) {
  command.section("Books (-o FILE.m4b writes one with chapters)");
  command.text("--subtitles", "FILE", options.subtitles, "Write a cue for each sentence, as .srt or .vtt");
  command.flag("--split-chapters", options.split_chapters, "Write a file for each chapter: NAME-01.mp3, and so on");
  const Option job =
      command.text("--job", "DIR", options.job, "Keep the sentences here (default: the cache, for 30 days)");
  const Option no_job = command.flag("--no-job", options.no_job, "Keep nothing for a later run").excludes(job);
  const auto take_redo = [&options](const std::string& value) { options.redo.push_back(parse_number(value, 1)); };
  command.option("--redo", "N", "Make sentence N again, with a new seed; repeatable", take_redo)
      .repeatable()
      .excludes(no_job);
}

bool needs_job(const SayOptions& options, const Book& book, const Request& request) {
  const BookOptions& asked = options.book;
  const char* reason = asked.job                ? "--job"
                       : !asked.redo.empty()    ? "--redo"
                       : asked.subtitles        ? "--subtitles"
                       : asked.split_chapters   ? "--split-chapters"
                       : is_m4b(options.output) ? "M4B"
                                                : nullptr;
  const char* obstacle = request.raw                          ? "--raw"
                         : request.max_frames                 ? "--max-frames"
                         : options.output.codes               ? "--save-codes"
                         : !options.output.dump_names.empty() ? "--dump"
                                                              : nullptr;
  const auto goes_to_file = [&] { return options.output.audio && is_plain_file(*options.output.audio); };
  if (reason == nullptr) {
    const bool is_long = book.is_ebook || count_characters(book.text()) >= shortest_book_characters;
    return obstacle == nullptr && is_long && fs::is_regular_file(options.text.file()) && goes_to_file();
  }
  if (obstacle != nullptr) fail(ErrorCode::InvalidArgument, reason, " cannot be used with ", obstacle);
  if (!goes_to_file()) fail(ErrorCode::InvalidArgument, reason, " needs -o FILE, and not a pipe or a device");
  return true;
}

ExitStatus say_book(const SayOptions& options, const Book& book, const Request& request) {
  SynthesizerOptions engine = options.synthesizer;
  const ModelSource source = model_for(engine, request);
  engine.model.kind = source.kind;
  const ModelInfo model = describe_model(source);
  const BookOutput output = checked_output(options, request, model);
  Narration narration(book, request, engine);
  Destinations destinations(options.text.file());
  for (const fs::path& file : output.files(narration.sentences())) destinations.check(file);
  const int total = narration.spoken_sentences();
  for (const int number : options.book.redo) {
    if (number > total) fail(ErrorCode::InvalidArgument, "--redo ", number, ": the book has ", total, " sentences");
  }

  const ChosenJob chosen(options, request.seed);
  const BookJob& job = chosen.job();
  if (job.is_new() && !options.book.redo.empty()) {
    fail(ErrorCode::InvalidArgument, "--redo needs the job of an earlier run, and there is none");
  }
  narration.plan(job, options.book.redo);
  expire_jobs();
  const std::size_t missing = narration.missing();
  if (chosen.is_kept() && stderr_is_terminal()) {
    note(fmt::format("{} sentences, {} to make. They are kept in {}", total, missing, job.folder().native()));
  }

  SpeechReport report;
  if (missing > 0) make_missing(narration, engine, report);
  const std::vector<int> failed = note_failures(narration);
  if (std::ssize(failed) == total) fail(ErrorCode::BadSpeech, "no sentence could be made, so nothing was written");
  const Assembled assembled = assemble(book, narration, output, job.folder(), [](double done) {
    show_progress(done < 1 ? fmt::format("Writing: {:.0f}%", 100 * done) : "Finishing the file");
  });

  report.audio_seconds = assembled.seconds;
  report.frames = assembled.model_samples / model.samples_per_frame;
  report.seed = job.seed();
  report.note_summary();
  if (!failed.empty()) {
    note(fmt::format("quaver: the audio lacks {} of {} sentences{}", failed.size(), total,
                     chosen.is_kept() ? "; run the command again to try them with new seeds" : ""));
  }
  if (options.json) {
    Json json = report.json(failed.empty() ? "finished" : "incomplete");
    json.update({{"sentences", total},
                 {"made", narration.made()},
                 {"failed", failed},
                 {"job", chosen.is_kept() ? Json(job.folder().native()) : Json()}});
    print(json_line(json));
  }
  return failed.empty() ? ExitStatus::Success : ExitStatus::Incomplete;
}

}  // namespace quaver::cli
