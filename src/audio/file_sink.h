#pragma once

#include <memory>
#include <span>

#include "audio/encoder.h"
#include "audio/sink.h"
#include "core/output_file.h"

namespace quaver {

// As audio_format_for, but it throws InvalidArgument for an unknown extension.
const AudioFormat& format_of_file(const std::filesystem::path& path);

// Encodes into a file, which the caller keeps open and commits.
class FileSink final : public AudioSink {
 public:
  FileSink(OutputFile& file, const AudioFormat& format, int sample_rate);

  void write(std::span<const float> samples) override;
  void finish() override;

 private:
  OutputFile& file_;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace quaver
