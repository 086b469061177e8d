#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "audio/encoder.h"
#include "audio/sink.h"
#include "command.h"
#include "core/output_file.h"
#include "formats/npy.h"
#include "quaver/model.h"
#include "quaver/stream.h"

namespace quaver::cli {

struct OutputOptions {
  std::optional<std::filesystem::path> audio;  // unset to play it
  const AudioFormat* format = nullptr;         // null to go by the extension
  std::optional<int> sample_rate;
  std::optional<std::filesystem::path> codes;
  std::vector<std::string> dump_names;
  std::vector<std::filesystem::path> dump_files;  // one for each name

  [[nodiscard]] const AudioFormat& format_for(const std::filesystem::path& path) const;
  [[nodiscard]] int rate_for(const AudioFormat* chosen, int model_rate) const;
};

// --output, --format, --sample-rate and --dump.
void add_output_options(Command& command, OutputOptions& options);
// The middle two alone.
void add_format_options(Command& command, OutputOptions& options);

// Everything that one stream is written to. No file is replaced before finish().
class Outputs {
 public:
  // Opens the files and the sound device, so that a mistake costs no wait for the weights. `input` is kept safe.
  Outputs(const OutputOptions& options, const std::filesystem::path& input, const ModelSource& model);

  void write(const Audio& audio);
  void finish(const Stream& stream);

  // Of the audio that write() takes.
  [[nodiscard]] int sample_rate() const { return sample_rate_; }
  // Whether the audio may be heard as it is written: it goes to the sound device, or down a pipe.
  [[nodiscard]] bool is_live() const { return is_live_; }
  [[nodiscard]] double delay_seconds() const { return delay_seconds_; }
  [[nodiscard]] bool use_standard_output() const;

 private:
  std::list<OutputFile> files_;
  std::unique_ptr<AudioSink> sink_;
  int sample_rate_ = 0;
  bool is_live_ = true;
  double delay_seconds_ = 0;
  OutputFile* codes_file_ = nullptr;
  NpyArray<std::int32_t> codes_;
  std::vector<std::pair<std::string, OutputFile*>> dumps_;
};

}  // namespace quaver::cli
