#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "audio/file_sink.h"
#include "book/readers.h"
#include "book/stream_pool.h"
#include "book/workload.h"
#include "commands.h"
#include "destinations.h"
#include "model_options.h"
#include "outputs.h"
#include "request_options.h"
#include "server/json.h"
#include "speech_report.h"
#include "text/unicode.h"
#include "text_input.h"

namespace quaver::cli {
namespace {

namespace fs = std::filesystem;
using server::Field;

struct BatchOptions {
  std::string file;
  std::string encoding;
  fs::path folder;
  OutputOptions output;
  RequestOptions request;
  SynthesizerOptions synthesizer;
};

struct Item {
  std::size_t line = 0;
  std::string text;
  fs::path output;
  const AudioFormat* format = nullptr;
  Request request;
};

// The server's spellings are taken too.
const std::map<std::string, void (*)(const Field&, Item&)> field_readers = {
    {"text", [](const Field& field, Item& item) { item.text = field.text(); }},
    {"input", [](const Field& field, Item& item) { item.text = field.text(); }},
    {"output", [](const Field& field, Item& item) { item.output = field.text(); }},
    {"voice",
     [](const Field& field, Item& item) {
       item.request.voice = field.text();
       item.request.reference = nullptr;
     }},
    {"language", [](const Field& field, Item& item) { item.request.language = field.text(); }},
    {"instruct", [](const Field& field, Item& item) { item.request.instruct = field.text(); }},
    {"instructions", [](const Field& field, Item& item) { item.request.instruct = field.text(); }},
    {"seed", [](const Field& field, Item& item) { item.request.seed = field.unsigned_integer(); }},
    {"speed", [](const Field& field, Item& item) { item.request.speed = field.number(); }},
    {"max_frames", [](const Field& field,
                      Item& item) { item.request.max_frames = field.integer(1, std::numeric_limits<int>::max()); }},
};

class ItemReader {
 public:
  explicit ItemReader(const BatchOptions& options)
      : options_(options),
        defaults_(options.request.request()),
        destinations_(options.file == "-" ? "/dev/stdin" : options.file) {
    defaults_.buffered = true;
  }

  Item read(std::string_view line, std::size_t number) {
    Item item{.line = number, .request = defaults_};
    const server::Json fields = server::parse_object(line, 2);
    for (const auto& [name, value] : fields.items()) {
      const auto reader = field_readers.find(name);
      if (reader == field_readers.end()) {
        std::vector<std::string> names;
        for (const auto& known : field_readers) names.push_back(known.first);
        fail(ErrorCode::InvalidArgument, "unknown field \"", name, "\"; the fields are ", join(names));
      }
      if (!value.is_null()) reader->second(Field(fields, name), item);
    }
    if (trim_white_space(item.text).empty()) fail(ErrorCode::InvalidArgument, "expected a \"text\" that is not empty");
    if (item.output.native().find('\0') != std::string::npos)
      fail(ErrorCode::InvalidArgument, "a file's name cannot hold NUL");
    if (item.output.empty()) {
      const std::string_view format = options_.output.format != nullptr ? options_.output.format->name : "wav";
      item.output = fmt::format("{:04}.{}", number, format.substr(0, format.find('-')));
    }
    item.output = options_.folder / item.output;
    item.format = &options_.output.format_for(item.output);
    item.request.sample_rate = options_.output.rate_for(item.format, model_rate(item.request));
    item.format->check_rate(item.request.sample_rate);
    if (!item.request.raw) {
      check_voices(options_.synthesizer, item.request, PassageReader(item.text, item.request.text, "", 0).voices());
    }
    destinations_.check(item.output);
    return item;
  }

 private:
  // Checking a request reads its model's configuration, so lines that are alike are checked once.
  int model_rate(const Request& request) {
    int& rate = rates_[{request.voice, request.language, request.instruct, request.speed}];
    if (rate == 0) {
      check_voices(options_.synthesizer, request, {""});
      rate = describe_model(model_for(options_.synthesizer, request)).sample_rate;
    }
    return rate;
  }

  const BatchOptions& options_;
  Request defaults_;
  Destinations destinations_;
  std::map<std::tuple<std::string, std::string, std::string, float>, int> rates_;
};

std::vector<Item> read_items(const BatchOptions& options) {
  const TextFile file = read_text_file(options.file, options.encoding);
  const std::string text = decode(file);
  ItemReader reader(options);
  if (!options.folder.empty()) fs::create_directories(options.folder);
  std::vector<Item> items;
  for (std::size_t number = 0; const std::string_view line : split_lines(text)) {
    ++number;
    try {
      if (!trim_white_space(line).empty()) items.push_back(reader.read(line, number));
    } catch (const Error& error) {
      fail(error.code(), "line ", number, " of ", file.origin, ": ", error.what());
    } catch (const server::ApiError& error) {
      fail(ErrorCode::InvalidArgument, "line ", number, " of ", file.origin, ": ", error.what());
    }
  }
  if (items.empty()) fail(ErrorCode::InvalidArgument, file.origin, " is empty; expected a JSON object on each line");
  return items;
}

// One line's file, while it is written.
class ItemFile {
 public:
  explicit ItemFile(const Item& item) : file_(item.output), sink_(file_, *item.format, item.request.sample_rate) {}

  void write(const Audio& audio) {
    sink_.write(audio.samples);
    samples += audio.samples.size();
  }
  void commit() {
    sink_.finish();
    file_.commit();
  }

  std::size_t samples = 0;

 private:
  OutputFile file_;
  FileSink sink_;
};

// Keeps the file unless the line failed, and prints what became of it.
ExitStatus conclude(const Item& item, std::optional<ItemFile>& file, StreamPool::Outcome outcome) {
  try {
    if (outcome.reason != StopReason::Failed) file->commit();
  } catch (const Error& error) {
    outcome = {.problem = error.what()};
  }
  const bool failed = outcome.reason == StopReason::Failed;
  Json result = {{"line", item.line}, {"output", item.output.native()}};
  result["stop_reason"] = failed ? "failed" : outcome.problem.empty() ? "finished" : "frame_limit";
  if (failed) {
    result["error"] = outcome.problem;
  } else {
    result["audio_seconds"] = static_cast<double>(file->samples) / item.request.sample_rate;
    result["seed"] = outcome.seed;
  }
  if (!outcome.problem.empty()) note(concat("quaver: line ", item.line, ": ", outcome.problem));
  print(json_line(result));
  return failed ? ExitStatus::Failure : outcome.problem.empty() ? ExitStatus::Success : ExitStatus::Incomplete;
}

ExitStatus batch(const BatchOptions& options) {
  describe_device(options.synthesizer.device, options.synthesizer.threads);
  const std::vector<Item> items = read_items(options);
  SynthesizerOptions engine = options.synthesizer;
  engine.model.kind = model_kind_for(items[0].request, engine.voices_dir);
  std::size_t passages = 0;
  for (const Item& item : items) passages += estimate_passages(item.text);
  engine.max_streams = slots_for(passages, engine);
  SpeechReport report;
  const Synthesizer synthesizer = report.load(engine);

  ExitStatus status = ExitStatus::Success;
  std::size_t done = 0;
  StreamPool pool(synthesizer);
  auto next = items.begin();
  pool.run([&] {
    if (next == items.end()) return false;
    const Item& item = *next++;
    const auto file = std::make_shared<std::optional<ItemFile>>();
    const auto open = [&, file] {
      file->emplace(item);
      return synthesizer.speak(item.text, item.request);
    };
    const auto end = [&, file](const StreamPool::Outcome& outcome) {
      const ExitStatus own = conclude(item, *file, outcome);
      if (own != ExitStatus::Success && status != ExitStatus::Failure) status = own;
      const double fraction = static_cast<double>(++done) / static_cast<double>(items.size());
      show_progress(fmt::format("Speaking: {} of {} lines, {}", done, items.size(), report.time_left(fraction)));
    };
    pool.add({open, [file](const Audio& audio) { (*file)->write(audio); }, end});
    return true;
  });
  clear_progress();
  return status;
}

}  // namespace

void add_batch(Command& root) {
  const auto options = std::make_shared<BatchOptions>();
  Command command = root.subcommand("batch", "Write a file of speech for each line of a JSON Lines file");
  command.text("FILE", "", options->file, R"(Lines such as {"text": "Hello.", "output": "hello.mp3"}, or - for stdin)")
      .required();
  add_encoding_option(command, options->encoding);
  command.section("Output");
  command.text("--output-dir,-o", "DIR", options->folder, "Where the files go (default: the current folder)");
  add_format_options(command, options->output);
  add_synthesizer_options(command, options->synthesizer);
  options->request.add_options(command);
  command.action([options] { return batch(*options); });
}

}  // namespace quaver::cli
