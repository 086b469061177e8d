// first_audio MODEL REQUESTS
//
// The median milliseconds from a request to its first audio, through the C++ API and through the C API, in turns.
// first_audio.py runs it, and adds Python.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#include "quaver/quaver.h"
#include "quaver/synthesizer.h"

namespace {

using Clock = std::chrono::steady_clock;
constexpr const char* text = "Hello there.";

double since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times.at(times.size() / 2);
}

void check(quaver_status status) {
  if (status != QUAVER_OK) throw std::runtime_error(quaver_last_error());
}

double time_cpp(const quaver::Synthesizer& synthesizer) {
  const auto start = Clock::now();
  quaver::Stream stream = synthesizer.speak(text, {.seed = 1, .max_frames = 1, .trim_silence = false, .live = true});
  if (!stream.read()) throw std::runtime_error("there was no audio");
  return since(start);
}

double time_c(quaver_synthesizer* synthesizer) {
  const std::array<const char*, 9> options{"seed", "1", "max_frames", "1", "trim_silence", "false", "live", "true"};
  quaver_stream* stream = nullptr;
  const float* samples = nullptr;
  std::size_t count = 0;
  const auto start = Clock::now();
  check(quaver_speak(synthesizer, text, options.data(), &stream));
  check(quaver_read(stream, &samples, &count));
  const double taken = since(start);
  quaver_stream_free(stream);
  return taken;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: first_audio MODEL REQUESTS");
  const quaver::Synthesizer cpp({.model = {.name = argv[1]}, .device = quaver::Device::Cpu, .threads = 1});
  const std::array<const char*, 7> options{"model", argv[1], "device", "cpu", "threads", "1"};
  quaver_synthesizer* c = nullptr;
  check(quaver_load(options.data(), nullptr, nullptr, nullptr, &c));
  std::vector<double> cpp_times;
  std::vector<double> c_times;
  for (int left = std::stoi(argv[2]); left > 0; --left) {
    cpp_times.push_back(time_cpp(cpp));
    c_times.push_back(time_c(c));
  }
  quaver_synthesizer_free(c);
  std::printf("%.4f %.4f\n", median(cpp_times), median(c_times));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
