#include <fmt/core.h>

#include <memory>

#include "audio/shaper.h"
#include "commands.h"
#include "console.h"
#include "formats/npy.h"
#include "model_options.h"
#include "outputs.h"
#include "speech/decoder.h"

namespace quaver::cli {
namespace {

struct DecodeOptions {
  std::filesystem::path codes;
  SynthesizerOptions synthesizer{.max_streams = 1};
  OutputOptions output;
};

void check_shape(const std::filesystem::path& path, const Shape& shape, int codes_per_frame) {
  const bool one_utterance = shape.size() == 2 || (shape.size() == 3 && shape[0] == 1);
  if (!one_utterance || shape.back() != codes_per_frame || element_count(shape) == 0) {
    fail(ErrorCode::InvalidArgument, path, " has shape (", join(shape), "); expected (frames, ", codes_per_frame,
         ") with at least one frame");
  }
}

ExitStatus decode(const DecodeOptions& options) {
  const auto codes = read_npy<std::int32_t>(options.codes);
  const ModelSource model = chosen_model(options.synthesizer);
  Outputs outputs(options.output, options.codes, model);
  check_shape(options.codes, codes.shape, describe_model(model).codes_per_frame);

  show_progress("Loading the model");
  const CodeDecoder decoder = load_decoder(options.synthesizer);
  Stream stream = decoder(codes.values, options.output.dump_names);
  std::size_t done = 0;
  Shaper resampler({.input_rate = stream.sample_rate(), .output_rate = outputs.sample_rate()});
  while (const auto audio = stream.read()) {
    Audio resampled;
    resampler.write(audio->samples, resampled.samples);
    outputs.write(resampled);
    done += audio->codes.size();
    show_progress(fmt::format("Decoding: {}%", 100 * done / codes.values.size()));
  }
  Audio rest;
  resampler.flush(rest.samples);
  outputs.write(rest);
  outputs.finish(stream);
  clear_progress();
  return ExitStatus::Success;
}

}  // namespace

void add_decode(Command& root) {
  const auto options = std::make_shared<DecodeOptions>();
  Command command = root.subcommand("decode", "Turn codes into audio");
  command.text("CODES", "", options->codes, "A .npy file of integers, as encode and say --save-codes write").required();
  add_output_options(command, options->output);
  add_synthesizer_options(command, options->synthesizer);
  command.action([options] { return decode(*options); });
}

}  // namespace quaver::cli
