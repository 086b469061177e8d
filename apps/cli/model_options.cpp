#include "model_options.h"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "console.h"

namespace quaver::cli {
namespace {

std::string size_text(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.2f} GB", size / 1e9);
  if (size >= 1e6) return fmt::format("{:.1f} MB", size / 1e6);
  return fmt::format("{:.1f} kB", size / 1e3);
}

class DownloadReporter {
 public:
  void operator()(const DownloadProgress& progress) {
    const auto now = std::chrono::steady_clock::now();
    if (progress.file.empty()) {
      note(fmt::format("Downloading {} of {}", size_text(progress.total_bytes), progress.model));
    } else if (progress.done_bytes >= progress.total_bytes) {
      clear_progress();
    } else if (now - last_shown_ > std::chrono::milliseconds(100)) {
      last_shown_ = now;
      show_progress(fmt::format("{:3}%  {} of {}  {}", 100 * progress.done_bytes / progress.total_bytes,
                                size_text(progress.done_bytes), size_text(progress.total_bytes), progress.file));
    }
  }

 private:
  std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace

ModelSource reported_source(const std::string& name) { return {.name = name, .on_download = DownloadReporter()}; }

Option add_model_options(Command& command, ModelSource& source) {
  source.on_download = DownloadReporter();
  command.section("Model");
  Option model =
      command.text("--model,-m", "NAME", source.name,
                   "A folder, a GGUF file, a hub id or a short name (default: 0.6b on a CPU, 1.7b on a GPU)");
  return model.excludes(command.option("--model-dir", "DIR", "A checkpoint's folder",
                                       [&source](const std::string& path) { source.name = model_folder(path); }));
}

void add_synthesizer_options(Command& command, SynthesizerOptions& options) {
  add_model_options(command, options.model);
  add_device_options(command, options);
}

void add_device_options(Command& command, SynthesizerOptions& options) {
  options.on_warning = [](const std::string& warning) { note("quaver: " + warning); };
  command.choice("--device", options.device, devices, "Where the model runs (default: auto)");
  command.choice("--precision", options.precision, precisions,
                 "Of the multiplies (default: q8 on a CPU, bf16 on a GPU)");
  command.flag("--int8-codec", options.int8_codec, "On a CPU: a faster codec, with more noise");
  add_encoder_options(command, options);
}

void add_encoder_options(Command& command, SynthesizerOptions& options) {
  command.text("--codec-dir", "DIR", options.model.codec_dir,
               "The codec's folder or GGUF file (default: the checkpoint's own)");
  command.number("--threads", options.threads, 0, "CPU threads (default: 0, every core that may be used)");
}

ModelSource chosen_model(const SynthesizerOptions& options) { return with_name(options.model, options.device); }

void note_reservation(const DeviceInfo& device) {
  if (device.device != Device::Cuda) return;
  note(fmt::format("Reserved {} on {} for {} stream{}", size_text(device.reserved_bytes), device.processor,
                   device.max_streams, device.max_streams == 1 ? "" : "s"));
}

std::string model_folder(const std::string& path) {
  if (!std::filesystem::is_directory(path)) fail(ErrorCode::BadModel, "there is no folder \"", path, "\"");
  return std::filesystem::absolute(path);
}

}  // namespace quaver::cli
