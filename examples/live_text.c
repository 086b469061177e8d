// chatbot | live_text MODEL | aplay -f FLOAT_LE -r 24000
//
// Speaks text as it arrives, on one thread, which waits for text and for audio together.

#include <poll.h>
#include <quaver/quaver.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void wake(void* event) { eventfd_write(*(int*)event, 1); }

static quaver_status pass_text(quaver_stream* stream, struct pollfd* input) {
  char text[4096];
  const ssize_t bytes = read(input->fd, text, sizeof text);
  if (bytes > 0) return quaver_write(stream, text, (size_t)bytes);
  input->fd = -1;
  return quaver_finish(stream);
}

static quaver_status pass_audio(quaver_stream* stream, int event) {
  eventfd_t wakes;
  const float* samples;
  size_t count;
  quaver_status status;
  eventfd_read(event, &wakes);
  while ((status = quaver_try_read(stream, &samples, &count)) == QUAVER_OK) {
    fwrite(samples, sizeof *samples, count, stdout);
  }
  fflush(stdout);
  return status == QUAVER_AGAIN ? QUAVER_OK : status;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: live_text MODEL\n", stderr);
    return 2;
  }
  const char* const options[] = {"model", argv[1], NULL};
  const char* const request[] = {"live", "true", NULL};
  quaver_synthesizer* synthesizer = NULL;
  quaver_stream* stream = NULL;
  int event = eventfd(0, 0);
  struct pollfd waits[] = {{STDIN_FILENO, POLLIN, 0}, {event, POLLIN, 0}};

  quaver_status status = quaver_load(options, NULL, NULL, NULL, &synthesizer);
  if (status == QUAVER_OK) status = quaver_open(synthesizer, request, &stream);
  if (status == QUAVER_OK) status = quaver_on_ready(stream, wake, &event);
  while (status == QUAVER_OK && poll(waits, 2, -1) > 0) {
    if (waits[0].revents) status = pass_text(stream, &waits[0]);
    if (waits[1].revents && status == QUAVER_OK) status = pass_audio(stream, event);
  }
  if (status != QUAVER_FINISHED) fprintf(stderr, "%s\n", quaver_last_error());

  quaver_stream_free(stream);
  quaver_synthesizer_free(synthesizer);
  return status != QUAVER_FINISHED;
}
