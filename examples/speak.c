// speak_c MODEL TEXT [OPTION VALUE]... | aplay -f FLOAT_LE -r 24000

#include <quaver/quaver.h>
#include <stdio.h>

int main(int argc, const char** argv) {
  if (argc < 3) {
    fputs("usage: speak_c MODEL TEXT [OPTION VALUE]...\n", stderr);
    return 2;
  }
  const char* const options[] = {"model", argv[1], NULL};
  quaver_synthesizer* synthesizer = NULL;
  quaver_stream* stream = NULL;
  const float* samples;
  size_t count;

  quaver_status status = quaver_load(options, NULL, NULL, NULL, &synthesizer);
  if (status == QUAVER_OK) status = quaver_speak(synthesizer, argv[2], argv + 3, &stream);
  while (status == QUAVER_OK && (status = quaver_read(stream, &samples, &count)) == QUAVER_OK) {
    fwrite(samples, sizeof *samples, count, stdout);
  }
  if (status != QUAVER_FINISHED) fprintf(stderr, "%s\n", quaver_last_error());

  quaver_stream_free(stream);
  quaver_synthesizer_free(synthesizer);
  return status != QUAVER_FINISHED;
}
