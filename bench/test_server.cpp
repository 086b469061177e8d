// test_server MODEL PORT [FRAME_MS] [--cuda] [--max-streams=N] [--second-frame] [--protocols] [--books] [--library=N]
//
// Quaver's server for load tests on random weights: each request gets 4.6 s, of which the first 80 to 160 ms are
// silent, or with --second-frame exactly the first frame. With FRAME_MS nothing is computed, a frame takes that long
// whatever the batch, and there are 2,500 slots.
//
// --protocols  adds gRPC and Wyoming, on any free ports
// --books      takes a million characters, and gives each passage 20 s
// --library=N  serves nothing, but prints the median time to first audio of N requests to the library itself

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "server/server.h"
#include "simulation/backends.h"
#include "speech/device.h"

using namespace quaver;

namespace {

class EndingUtterances : public simulation::WrappedBackend {
 public:
  using WrappedBackend::WrappedBackend;

  Step& wait() override {
    constexpr int frames = 250;
    Step& step = WrappedBackend::wait();
    for (Span& span : step.spans) {
      if (step.values.empty() && span.frame >= frames) span.status = SlotStatus::Ended;
    }
    return step;
  }
};

double median_first_audio_ms(const Synthesizer& synthesizer, int frames, int requests) {
  std::vector<std::chrono::duration<double, std::milli>> times;
  while (std::ssize(times) < requests) {
    const auto start = std::chrono::steady_clock::now();
    Stream stream = synthesizer.speak("Hello there.", {.max_frames = frames, .ignore_eos = true, .live = true});
    while (stream.read().value().samples.empty()) continue;
    times.emplace_back(std::chrono::steady_clock::now() - start);
    while (stream.read()) continue;
  }
  std::ranges::sort(times);
  return times[times.size() / 2].count();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string usage =
      "usage: test_server MODEL PORT [FRAME_MS] [--cuda] [--max-streams=N] [--second-frame] [--protocols] [--books] "
      "[--library=N]";
  if (argc < 3) throw Error(ErrorCode::InvalidArgument, usage);
  SynthesizerOptions options{.model = {.name = argv[1]}, .device = Device::Cpu, .calibrate = true};
  server::Settings settings{.port = std::stoi(argv[2]), .fixed_frames = 58, .log_level = server::LogLevel::Warning};
  std::optional<double> frame_ms;
  double most_silent_frames = 2;
  int library_requests = 0;
  for (const std::string& argument : std::vector<std::string>(argv + 3, argv + argc)) {
    if (argument == "--cuda") {
      options.device = Device::Cuda;
    } else if (argument == "--second-frame") {
      most_silent_frames = 1;
    } else if (argument == "--protocols") {
      settings.grpc = settings.wyoming = {.enabled = true};
    } else if (argument == "--books") {
      settings.fixed_frames.reset();
      settings.limits.input_characters = 1'000'000;
    } else if (argument.starts_with("--library=")) {
      library_requests = std::stoi(argument.substr(argument.find('=') + 1));
    } else if (argument.starts_with("--max-streams=")) {
      options.max_streams = std::stoi(argument.substr(argument.find('=') + 1));
    } else if (argument.starts_with('-')) {
      throw Error(ErrorCode::InvalidArgument, usage);
    } else {
      frame_ms = std::stod(argument);
    }
  }

  server::Server server(settings);
  options.on_warning = [&server](const std::string& message) { server.warn(message); };
  std::unique_ptr<Backend> backend;
  if (frame_ms) {
    options.max_streams = options.max_streams.value_or(2500);
    backend = std::make_unique<simulation::SimulatedBackend>(
        simulation::FrameCost{.fixed_seconds = *frame_ms / 1e3},
        [](double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); });
  } else {
    backend = make_backend(options);
  }
  if (!settings.fixed_frames) backend = std::make_unique<EndingUtterances>(std::move(backend));
  auto owned = std::make_unique<simulation::LeadingSilence>(std::move(backend), 1, most_silent_frames);
  simulation::LeadingSilence& silence = *owned;
  silence.suspend(true);
  const Synthesizer synthesizer(options, std::move(owned));
  silence.suspend(false);
  if (library_requests > 0) {
    fmt::print("{:.3f}\n", median_first_audio_ms(synthesizer, settings.fixed_frames.value(), library_requests));
    return 0;
  }
  return server.run(synthesizer, [&] { fmt::print(stderr, "{}", server.announcement()); });
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
