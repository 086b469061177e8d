#include <memory>

#include "audio/reader.h"
#include "commands.h"
#include "console.h"
#include "destinations.h"
#include "formats/npy.h"
#include "model_options.h"
#include "quaver/encoder.h"

namespace quaver::cli {
namespace {

struct EncodeOptions {
  std::filesystem::path audio;
  std::filesystem::path codes;
  SynthesizerOptions model;
};

ExitStatus encode(const EncodeOptions& options) {
  OutputFile file(options.codes);
  check_output(file, options.codes, options.audio);
  const std::vector<float> samples = read_audio_file(options.audio, {reference_sample_rate, max_encoded_seconds});
  const ModelSource model = chosen_model(options.model);
  const int width = describe_model(model).codes_per_frame;

  show_progress("Encoding");
  const std::vector<std::int32_t> codes = encode_samples(model, samples, options.model.threads);
  write_npy<std::int32_t>(file, {{std::ssize(codes) / width, width}, codes});
  file.commit();
  clear_progress();
  return ExitStatus::Success;
}

}  // namespace

void add_encode(Command& root) {
  const auto options = std::make_shared<EncodeOptions>();
  Command command = root.subcommand("encode", "Turn audio into codes");
  command.text("FILE", "", options->audio, "A recording: WAV, FLAC, MP3, Ogg, or through ffmpeg M4A or WebM")
      .required();
  command.text("--output,-o", "CODES.npy", options->codes, "Write the codes here, or - for stdout").required();
  add_model_options(command, options->model.model);
  add_encoder_options(command, options->model);
  command.action([options] { return encode(*options); });
}

}  // namespace quaver::cli
