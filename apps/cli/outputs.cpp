#include "outputs.h"

#include <algorithm>
#include <map>

#include "audio/file_sink.h"
#include "audio/player.h"
#include "destinations.h"

namespace quaver::cli {
namespace {

namespace fs = std::filesystem;

constexpr int lowest_sample_rate = 8000;
constexpr int highest_sample_rate = 48000;

std::unique_ptr<AudioSink> open_player(int sample_rate) {
  try {
    return std::make_unique<Player>(sample_rate);
  } catch (const Error& error) {
    fail(error.code(), error.what(), "; use -o FILE.wav to write the speech to a file");
  }
}

}  // namespace

const AudioFormat& OutputOptions::format_for(const fs::path& path) const {
  return format != nullptr ? *format : format_of_file(path);
}

int OutputOptions::rate_for(const AudioFormat* chosen, int model_rate) const {
  return sample_rate.value_or(chosen != nullptr && chosen->usual_rate != 0 ? chosen->usual_rate : model_rate);
}

void add_format_options(Command& command, OutputOptions& options) {
  Choices<const AudioFormat*> formats;
  for (const AudioFormat& format : audio_formats()) formats.emplace_back(format.name, &format);
  command.choice("--format", options.format, formats, "Default: from the extension, else wav");
  const auto take_rate = [&options](const std::string& value) {
    options.sample_rate = parse_number(value, lowest_sample_rate);
    if (options.sample_rate > highest_sample_rate) {
      fail(ErrorCode::InvalidArgument, "expected at most ", highest_sample_rate, ", got ", value);
    }
  };
  command.option("--sample-rate", "N", "8000 to 48000 (default: 8000 for mulaw and alaw, else the model's 24000)",
                 take_rate);
}

void add_output_options(Command& command, OutputOptions& options) {
  command.section("Output");
  command.text("--output,-o", "FILE", options.audio, "Write the audio here, or - for stdout (default: play it)");
  add_format_options(command, options);
  const auto take_dump = [&options](const std::string& value) {
    const std::size_t split = value.find('=');
    if (split == std::string::npos) fail(ErrorCode::InvalidArgument, "expected NAME=FILE.npy, got \"", value, "\"");
    options.dump_names.push_back(value.substr(0, split));
    options.dump_files.emplace_back(value.substr(split + 1));
  };
  command.option("--dump", "NAME=FILE.npy", "Save every row of a buffer (see info --buffers); repeatable", take_dump)
      .repeatable();
}

Outputs::Outputs(const OutputOptions& options, const fs::path& input, const ModelSource& model) {
  if (options.format != nullptr && !options.audio) {
    fail(ErrorCode::InvalidArgument, "--format needs -o FILE, or -o - for standard output");
  }
  Destinations destinations(input);
  const AudioFormat* format = options.audio ? &options.format_for(*options.audio) : nullptr;
  OutputFile* audio_file = options.audio ? &destinations.open(*options.audio, files_) : nullptr;
  if (options.codes) codes_file_ = &destinations.open(*options.codes, files_);
  for (std::size_t i = 0; i < options.dump_names.size(); ++i) {
    dumps_.emplace_back(options.dump_names[i], &destinations.open(options.dump_files[i], files_));
  }

  const ModelInfo info = describe_model(model);
  codes_.shape = {0, info.codes_per_frame};
  sample_rate_ = options.rate_for(format, info.sample_rate);
  if (audio_file == nullptr) {
    sink_ = open_player(sample_rate_);
    return;
  }
  sink_ = std::make_unique<FileSink>(*audio_file, *format, sample_rate_);
  is_live_ = is_pipe(*options.audio);
  delay_seconds_ = format->delay_seconds(sample_rate_);
}

void Outputs::write(const Audio& audio) {
  sink_->write(audio.samples);
  if (codes_file_ != nullptr) codes_.values.insert(codes_.values.end(), audio.codes.begin(), audio.codes.end());
}

void Outputs::finish(const Stream& stream) {
  codes_.shape[0] = std::ssize(codes_.values) / codes_.shape[1];
  if (codes_file_ != nullptr) write_npy(*codes_file_, codes_);
  std::map<std::string, Dump> dumps = stream.dumps();
  for (const auto& [name, file] : dumps_) {
    const Dump& dump = dumps[name];
    write_npy<float>(*file, {{std::ssize(dump.values) / std::max(dump.width, 1), dump.width}, dump.values});
  }
  sink_->finish();
  for (OutputFile& file : files_) file.commit();
}

bool Outputs::use_standard_output() const { return std::ranges::any_of(files_, &OutputFile::is_standard_output); }

}  // namespace quaver::cli
