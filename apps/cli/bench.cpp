#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "commands.h"
#include "console.h"
#include "core/clock.h"
#include "core/scratch.h"
#include "core/system.h"
#include "model_options.h"
#include "quaver/synthesizer.h"
#include "quaver/voice.h"
#include "test_model/test_model.h"

namespace quaver::cli {
namespace {

struct BenchOptions {
  SynthesizerOptions synthesizer;
  std::string size = "0.6b";
  std::string text{bench_text};
  Request request{.raw = true, .ignore_eos = true};
  std::filesystem::path recording;
  std::string transcript;
  int frames = 64;
  int streams = 1;
  int runs = 3;
  bool json = false;
};

struct Timing {
  double seconds = 0;
  double first_audio_seconds = 0;
  int tokens = 0;
  Profile profile;
};

Timing time_once(const Synthesizer& synthesizer, const BenchOptions& options) {
  const double start = steady_seconds();
  const auto speak = [&](std::uint64_t seed) {
    Request request = options.request;
    request.seed = seed;
    Stream stream = synthesizer.speak(options.text, request);
    stream.read();
    const double first_audio = steady_seconds() - start;
    while (stream.read()) {
    }
    return Timing{.first_audio_seconds = first_audio, .tokens = stream.usage().text_tokens};
  };
  std::vector<std::future<Timing>> others;
  for (int seed = 1; seed < options.streams; ++seed) others.push_back(std::async(std::launch::async, speak, seed));
  Timing timing = speak(0);
  for (auto& other : others) other.get();
  timing.seconds = steady_seconds() - start;
  timing.profile = synthesizer.take_profile();
  return timing;
}

nlohmann::ordered_json stage_report(const StageProfile& stage, double readings, double bandwidth, double peak) {
  const double limit = stage.least_seconds(readings, stage.rows, bandwidth, peak);
  return {{"ms", 1e3 * stage.seconds}, {"limit_ms", 1e3 * limit}, {"steps", stage.steps}, {"rows", stage.rows}};
}

nlohmann::ordered_json stage_reports(const Profile& profile, const DeviceLimits& limits, Precision precision,
                                     int frames) {
  constexpr double long_chunk_frames = 16;
  const double peak = limits.multiply_adds_per_second(precision);
  const double codec_peak = limits.multiply_adds_per_second(precision == Precision::Q8 ? Precision::Bf16 : precision);
  return {{"prefill", stage_report(profile.prefill, 1, limits.bytes_per_second, peak)},
          {"talker", stage_report(profile.talker, frames - 1, limits.bytes_per_second, peak)},
          {"predictor", stage_report(profile.predictor, frames, limits.repeated_bytes_per_second, peak)},
          {"codec", stage_report(profile.codec, frames / long_chunk_frames, limits.bytes_per_second, codec_peak)}};
}

nlohmann::ordered_json measure(BenchOptions options) {
  describe_device(options.synthesizer.device, options.synthesizer.threads);  // refuses before any weights are written
  Request& request = options.request;
  request.max_frames = options.frames;
  if (!options.recording.empty()) {
    request.reference = std::make_shared<Reference>(Reference{read_recording(options.recording), options.transcript});
  } else if (!options.transcript.empty()) {
    fail(ErrorCode::InvalidArgument, "--ref-text needs --ref-audio");
  }
  const bool random = options.synthesizer.model.name.empty();
  std::optional<TemporaryFolder> folder;
  if (random) {
    show_progress("Writing random weights");
    make_test_model(
        folder.emplace().path(),
        {.size = options.size, .type = model_kind_for(request) == ModelKind::Base ? "base" : "custom_voice"});
    options.synthesizer.model.name = folder->path();
    setenv("QUAVER_CACHE_DIR", "off", 1);  // nothing will load these weights again
  }
  show_progress("Loading the model");
  // One, as for say; or enough that the slots kept for listeners leave room.
  options.synthesizer.max_streams = 2 * options.streams - 1;
  options.synthesizer.prefix_cache = request.reference || !request.voice.empty();
  const Synthesizer synthesizer(options.synthesizer);
  if (std::ranges::count(synthesizer.info().languages, "english", &LanguageInfo::name) > 0)
    request.language = "english";
  const double adding = steady_seconds();
  if (request.reference) synthesizer.prepare(request);
  const double add_voice_seconds = steady_seconds() - adding;

  // The first request of a process also pays for touching its memory.
  BenchOptions warm_up = options;
  warm_up.request.max_frames = 2;
  time_once(synthesizer, warm_up);

  Timing best;
  double first_audio_seconds = INFINITY;
  for (int run = 0; run < options.runs; ++run) {
    show_progress(fmt::format("Run {} of {}", run + 1, options.runs));
    const Timing timing = time_once(synthesizer, options);
    if (run == 0 || timing.seconds < best.seconds) best = timing;
    first_audio_seconds = std::min(first_audio_seconds, timing.first_audio_seconds);
  }
  const auto peak_bytes = static_cast<double>(peak_resident_bytes());
  show_progress("Measuring the machine");
  const DeviceInfo device = synthesizer.device();
  const bool gpu = device.device == Device::Cuda;
  const DeviceLimits limits = measure_device_limits(device.device, device.threads);
  clear_progress();

  const nlohmann::ordered_json stages =
      stage_reports(best.profile, limits, gpu ? device.precision : Precision::Q8, options.frames);
  double limit_ms = 0;
  for (const auto& stage : stages) limit_ms += stage["limit_ms"].get<double>();
  const ModelInfo& info = synthesizer.info();
  const double audio_seconds = 1.0 * options.streams * options.frames * info.samples_per_frame / info.sample_rate;
  nlohmann::ordered_json report{
      {"model", random ? options.size + " with random weights" : options.synthesizer.model.name},
      {"processor", device.processor},
      {"kernels", device.kernels},
      {"threads", device.threads},
      {"streams", options.streams},
      {"tokens", best.tokens},
      {"frames", options.frames},
      {"rtf", best.seconds / audio_seconds},
      {"audio_seconds_per_second", audio_seconds / best.seconds},
      {"first_audio_ms", 1e3 * first_audio_seconds},
      {"peak_memory_gb", peak_bytes / 1e9},
      {"limit_share", limit_ms / 1e3 / best.seconds},
      {"stages", stages},
      {"read_gb_per_second", limits.bytes_per_second / 1e9},
      {"reread_gb_per_second", limits.repeated_bytes_per_second / 1e9},
      {"bits16_g_per_second", limits.bits16_multiply_adds_per_second / 1e9}};
  if (request.reference) report["add_voice_ms"] = 1e3 * add_voice_seconds;
  if (gpu) {
    report["float32_g_per_second"] = limits.float32_multiply_adds_per_second / 1e9;
    report["gpu_memory_gb"] = static_cast<double>(device.reserved_bytes) / 1e9;
    report["self_check"] = device.self_check;
  } else {
    report["int8_g_per_second"] = limits.int8_multiply_adds_per_second / 1e9;
  }
  return report;
}

void print_report(const nlohmann::ordered_json& report) {
  const auto text = [&](const char* key) { return report[key].get<std::string>(); };
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print(fmt::format("{}; {}, {}, {:.0f} threads; {:.0f} x {:.0f} tokens and {:.0f} frames\n\n", text("model"),
                    text("processor"), text("kernels"), number("threads"), number("streams"), number("tokens"),
                    number("frames")));
  print(
      fmt::format("real-time factor  {:.3f} ({:.2f} s of audio per second)\nfirst audio       {:.1f} ms\n"
                  "peak memory       {:.2f} GB\nshare of limit    {:.0f}%\n\n",
                  number("rtf"), number("audio_seconds_per_second"), number("first_audio_ms"), number("peak_memory_gb"),
                  100 * number("limit_share")));
  if (report.contains("add_voice_ms")) print(fmt::format("adding the voice  {:.0f} ms\n\n", number("add_voice_ms")));
  print("stage      ms/frame    limit  share  steps\n");
  const double frames = number("streams") * number("frames");
  for (const auto& [name, stage] : report["stages"].items()) {
    const auto ms = stage["ms"].get<double>();
    const auto limit = stage["limit_ms"].get<double>();
    if (ms == 0) continue;
    print(fmt::format("{:<10} {:8.2f} {:8.2f} {:5.0f}% {:6}\n", name, ms / frames, limit / frames, 100 * limit / ms,
                      stage["steps"].get<int>()));
  }
  if (report.contains("self_check")) {
    print(
        fmt::format("\nThe limit is from {:.0f} GB/s and {:.0f} G multiply-adds/s in 16 bits, or {:.0f} in 32. The "
                    "codec runs beside "
                    "the other stages, so their times overlap.\nGPU memory {:.2f} GB; self-check: {}\n",
                    number("read_gb_per_second"), number("bits16_g_per_second"), number("float32_g_per_second"),
                    number("gpu_memory_gb"), text("self_check")));
    return;
  }
  print(fmt::format(
      "\nThe limit is for q8: {:.1f} GB/s ({:.1f} on 80 MB), {:.0f} G multiply-adds/s in 8 bits, {:.0f} in 16\n",
      number("read_gb_per_second"), number("reread_gb_per_second"), number("int8_g_per_second"),
      number("bits16_g_per_second")));
}

}  // namespace

void add_bench(Command& root) {
  const auto options = std::make_shared<BenchOptions>();
  Command command = root.subcommand("bench", "Measure speed and memory, on random weights unless a model is named");
  command.text("--size", "0.6b|1.7b|tiny", options->size, "Of the random weights (default: 0.6b)");
  command.text("--text,-t", "TEXT", options->text, "Default: a sentence of 26 tokens");
  command.choice("--layout", options->request.layout, layouts, "Of the prompt (default: whole)");
  command.text("--voice", "NAME", options->request.voice, "A preset or a saved voice, with its prompt header cached");
  command.text("--ref-audio", "FILE", options->recording, "The same for a clone of this, and the time to add it");
  command.text("--ref-text", "TEXT", options->transcript, "What the recording says");
  command.number("--frames", options->frames, 1, "For each stream (default: 64)");
  command.number("--streams", options->streams, 1, "Generated together (default: 1)");
  command.number("--runs,--iterations,-i", options->runs, 1, "The fastest counts (default: 3)");
  command.flag("--json", options->json, "Print JSON");
  add_synthesizer_options(command, options->synthesizer);
  command.action([options] {
    constexpr int most_streams = 1024;  // each is read by a thread
    if (options->streams > most_streams) fail(ErrorCode::InvalidArgument, "--streams may be at most ", most_streams);
    const nlohmann::ordered_json report = measure(*options);
    if (options->json) {
      print(json_line(report));
    } else {
      print_report(report);
    }
    return ExitStatus::Success;
  });
}

}  // namespace quaver::cli
