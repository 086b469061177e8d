// speak_cpp MODEL TEXT | aplay -f FLOAT_LE -r 24000

#include <quaver/synthesizer.h>

#include <cstdio>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: speak_cpp MODEL TEXT\n", stderr);
    return 2;
  }
  const quaver::Synthesizer synthesizer({.model = {.name = argv[1]}});
  quaver::Stream stream = synthesizer.speak(argv[2], {.layout = quaver::Layout::Streaming, .live = true});
  while (const auto audio = stream.read()) {
    std::fwrite(audio->samples.data(), sizeof(float), audio->samples.size(), stdout);
  }
  if (stream.stop_reason() == quaver::StopReason::Finished) return 0;
  std::fputs("the speech was cut short\n", stderr);
  return 1;
} catch (const quaver::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
