// Quaver's C API.
//
//   quaver_synthesizer* synthesizer = NULL;
//   quaver_stream* stream = NULL;
//   const char* const request[] = {"voice", "ryan", "speed", "1.1", NULL};
//   const float* samples;
//   size_t count;
//
//   quaver_status status = quaver_load(NULL, NULL, NULL, NULL, &synthesizer);
//   if (status == QUAVER_OK) status = quaver_speak(synthesizer, "Hello.", request, &stream);
//   while (status == QUAVER_OK && (status = quaver_read(stream, &samples, &count)) == QUAVER_OK) play(samples, count);
//   if (status != QUAVER_FINISHED) fprintf(stderr, "%s\n", quaver_last_error());
//   quaver_stream_free(stream);
//   quaver_synthesizer_free(synthesizer);
//
// Threads: any number may use a synthesizer at once, and its streams are generated together. One thread may write to a
// stream while another reads it, and any may cancel it. Nothing else may be using a handle when it is freed.
//
// Strings are UTF-8, and are copied. Options are a name, its value, the next name and so on, up to a NULL; NULL alone
// means the defaults. docs/c.md lists them. A function that fails leaves NULL in the handle that it would have made.

#ifndef QUAVER_QUAVER_H
#define QUAVER_QUAVER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming)

typedef struct quaver_synthesizer quaver_synthesizer;
typedef struct quaver_stream quaver_stream;

// A negative one is a failure, which quaver_last_error describes. Later versions may add failures.
typedef enum quaver_status {
  QUAVER_OK = 0,
  QUAVER_FINISHED = 1,           // all of the text was said, and all of its audio has been read
  QUAVER_AGAIN = 2,              // there is no audio yet
  QUAVER_INVALID_ARGUMENT = -1,  // the caller asked for something that cannot be done
  QUAVER_BAD_MODEL = -2,         // a checkpoint is missing, damaged or of another kind
  QUAVER_IO = -3,                // a file could not be read or written
  QUAVER_NETWORK = -4,           // the model hub could not be reached, or refused
  QUAVER_DEVICE = -5,            // the processor cannot run the model
  QUAVER_NUMERICS = -6,          // the model produced a value that is not a number
  QUAVER_OVERLOADED = -7,        // a stream waited too long for its turn
  QUAVER_BAD_SPEECH = -8,        // the model fell silent, looped or stopped far too early
  QUAVER_TRUNCATED = -9,         // the speech was cut short at a frame limit
  QUAVER_CANCELLED = -10,
  QUAVER_SYSTEM = -11  // memory, threads or something else ran out
} quaver_status;

// NOLINTEND(readability-identifier-naming)

// Takes a string that lasts until it returns.
typedef void (*quaver_text_callback)(void* context, const char* text);
// Returns 0 to go on, or anything else to fail with QUAVER_CANCELLED. What has arrived is kept for the next try.
typedef int (*quaver_download_callback)(void* context, const char* model, uint64_t done_bytes, uint64_t total_bytes);

// Such as "0.1.0".
const char* quaver_version(void);
// One line on this thread's latest failure. It lasts until the next one.
const char* quaver_last_error(void);

// Loads a model, after downloading it if need be. Either callback may be NULL. They may be called on any thread, until
// the synthesizer and its streams are all freed, and must not call the library.
quaver_status quaver_load(const char* const* options, quaver_text_callback on_warning,
                          quaver_download_callback on_download, void* context, quaver_synthesizer** synthesizer);
// Cancels its streams, which must still be freed. It takes NULL.
void quaver_synthesizer_free(quaver_synthesizer* synthesizer);

// These call `each` with every name before they return. The voices are the presets, and then the saved ones.
quaver_status quaver_list_voices(quaver_synthesizer* synthesizer, quaver_text_callback each, void* context);
quaver_status quaver_list_languages(quaver_synthesizer* synthesizer, quaver_text_callback each, void* context);
// Saves the voice of the recording in the option "ref_audio", or of the description in "instruct". It blocks.
quaver_status quaver_save_voice(quaver_synthesizer* synthesizer, const char* name, const char* const* options);
quaver_status quaver_remove_voice(quaver_synthesizer* synthesizer, const char* name);

// Starts a stream of one complete text.
quaver_status quaver_speak(quaver_synthesizer* synthesizer, const char* text, const char* const* options,
                           quaver_stream** stream);
// Starts a stream that waits for live text.
quaver_status quaver_open(quaver_synthesizer* synthesizer, const char* const* options, quaver_stream** stream);
// Adds text, which may be cut anywhere, even inside a character.
quaver_status quaver_write(quaver_stream* stream, const char* text, size_t bytes);
// Ends the current sentence.
quaver_status quaver_flush(quaver_stream* stream);
// Flushes, and promises no more text.
quaver_status quaver_finish(quaver_stream* stream);
// Drops the unread audio, and makes reading fail with QUAVER_CANCELLED.
void quaver_cancel(quaver_stream* stream);

// Waits for audio. QUAVER_OK gives at least one sample, mono and in [-1, 1]; they last until the next read. Any other
// status gives none, and is what every later read returns. Only QUAVER_FINISHED means that the speech is whole.
quaver_status quaver_read(quaver_stream* stream, const float** samples, size_t* count);
// The same, but it returns QUAVER_AGAIN where that would wait.
quaver_status quaver_try_read(quaver_stream* stream, const float** samples, size_t* count);
// `wake` is called once now, and then whenever it is time to call quaver_try_read until QUAVER_AGAIN. It may run on the
// engine's thread, so it must only signal, and must not call the library. It is never called once the stream is freed,
// or once it is replaced, as it may be by NULL.
quaver_status quaver_on_ready(quaver_stream* stream, void (*wake)(void* context), void* context);

int quaver_sample_rate(const quaver_stream* stream);
// The one that was drawn, if the options had none.
uint64_t quaver_seed(const quaver_stream* stream);
// Cancels it too. It takes NULL.
void quaver_stream_free(quaver_stream* stream);

#ifdef __cplusplus
}
#endif

#endif
