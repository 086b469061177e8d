#include "audio/file_sink.h"

#include <vector>

#include "core/fail.h"

namespace quaver {

const AudioFormat& format_of_file(const std::filesystem::path& path) {
  if (const AudioFormat* format = audio_format_for(path)) return *format;
  std::vector<std::string_view> names;
  for (const AudioFormat& known : audio_formats()) names.push_back(known.name);
  fail(ErrorCode::InvalidArgument, "cannot write ", path.extension(), " files: the formats are ", join(names));
}

FileSink::FileSink(OutputFile& file, const AudioFormat& format, int sample_rate)
    : file_(file), encoder_(format.make_encoder(sample_rate, file.is_streamed() ? Delivery::Stream : Delivery::File)) {}

void FileSink::write(std::span<const float> samples) { file_.write(encoder_->encode(samples)); }

void FileSink::finish() {
  file_.write(encoder_->finish());
  if (file_.is_streamed()) return;
  file_.rewind();
  file_.write(encoder_->final_header());
}

}  // namespace quaver
