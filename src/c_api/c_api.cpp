#include <array>
#include <cstdio>
#include <exception>

#include "c_api/voiced_synthesizer.h"
#include "quaver/quaver.h"
#include "speech/require.h"

// NOLINTBEGIN(readability-identifier-naming)
struct quaver_synthesizer : quaver::VoicedSynthesizer {
  using VoicedSynthesizer::VoicedSynthesizer;
};

struct quaver_stream {
  quaver::Stream stream;
  std::vector<float> samples;
  std::exception_ptr failure;  // the stream throws it only once
};
// NOLINTEND(readability-identifier-naming)

namespace quaver {
namespace {

// Fixed, so that running out of memory can be reported.
thread_local std::array<char, 2048> last_error{};

struct DownloadStopped : std::runtime_error {
  DownloadStopped() : std::runtime_error("the download was cancelled") {}
};

quaver_status failed(quaver_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

quaver_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::InvalidArgument:
      return QUAVER_INVALID_ARGUMENT;
    case ErrorCode::BadModel:
      return QUAVER_BAD_MODEL;
    case ErrorCode::Io:
      return QUAVER_IO;
    case ErrorCode::Network:
      return QUAVER_NETWORK;
    case ErrorCode::Device:
      return QUAVER_DEVICE;
    case ErrorCode::Numerics:
      return QUAVER_NUMERICS;
    case ErrorCode::Overloaded:
      return QUAVER_OVERLOADED;
    case ErrorCode::BadSpeech:
      return QUAVER_BAD_SPEECH;
  }
  return QUAVER_SYSTEM;
}

quaver_status status_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return failed(status_of(error.code()), error.what());
  } catch (const DownloadStopped& stop) {
    return failed(QUAVER_CANCELLED, stop.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return failed(QUAVER_IO, error.what());
  } catch (const std::exception& error) {
    return failed(QUAVER_SYSTEM, error.what());
  }
}

template <class Body>
quaver_status attempt(const Body& body) {
  try {
    body();
    return QUAVER_OK;
  } catch (const std::exception&) {
    return status_of(std::current_exception());
  }
}

template <class Pointer>
Pointer given(Pointer pointer, const char* name) {
  if (pointer == nullptr) fail(ErrorCode::InvalidArgument, name, " is NULL");
  return pointer;
}

template <class Handle, class Make>
quaver_status make_handle(Handle** handle, const Make& make) {
  return attempt([&] {
    *given(handle, "the place for the handle") = nullptr;
    *handle = make();
  });
}

NamedOptions named_options(const char* const* options) {
  NamedOptions named;
  for (; options != nullptr && options[0] != nullptr; options += 2) {
    if (options[1] == nullptr) fail(ErrorCode::InvalidArgument, "the option ", shown(options[0]), " has no value");
    named.emplace_back(options[0], options[1]);
  }
  return named;
}

quaver_status list_names(quaver_synthesizer* synthesizer, std::vector<std::string> (VoicedSynthesizer::*names)() const,
                         quaver_text_callback each, void* context) {
  return attempt([&] {
    given(each, "the callback");
    for (const std::string& name : (given(synthesizer, "the synthesizer")->*names)()) each(context, name.c_str());
  });
}

quaver_status read_samples(quaver_stream* handle, std::optional<Audio> (Stream::*read)(), const float** samples,
                           size_t* count) {
  if (samples != nullptr) *samples = nullptr;
  if (count != nullptr) *count = 0;
  if (handle == nullptr || samples == nullptr || count == nullptr) {
    return failed(QUAVER_INVALID_ARGUMENT, "the stream, or the place for its samples or their count, is NULL");
  }
  try {
    while (std::optional<Audio> audio = (handle->stream.*read)()) {
      if (audio->samples.empty()) continue;
      handle->samples = std::move(audio->samples);
      *samples = handle->samples.data();
      *count = handle->samples.size();
      return QUAVER_OK;
    }
  } catch (const std::exception&) {
    handle->failure = std::current_exception();
  }
  if (handle->failure) return status_of(handle->failure);
  const std::optional<StopReason> reason = handle->stream.stop_reason();
  if (!reason) return QUAVER_AGAIN;
  if (reason == StopReason::Finished) return QUAVER_FINISHED;
  return reason == StopReason::FrameLimit ? failed(QUAVER_TRUNCATED, "the speech was cut short at a frame limit")
                                          : failed(QUAVER_CANCELLED, "the stream was cancelled");
}

}  // namespace
}  // namespace quaver

using quaver::attempt;
using quaver::given;
using quaver::make_handle;
using quaver::named_options;

const char* quaver_version() { return QUAVER_VERSION; }
const char* quaver_last_error() { return quaver::last_error.data(); }

quaver_status quaver_load(const char* const* options, quaver_text_callback on_warning,
                          quaver_download_callback on_download, void* context, quaver_synthesizer** synthesizer) {
  return make_handle(synthesizer, [&] {
    quaver::SynthesizerOptions parsed = quaver::parse_synthesizer_options(named_options(options));
    if (on_warning != nullptr) parsed.on_warning = [=](const std::string& text) { on_warning(context, text.c_str()); };
    if (on_download != nullptr) {
      quaver::watch_downloads(parsed, [=](const quaver::DownloadProgress& progress) {
        if (on_download(context, progress.model.c_str(), progress.done_bytes, progress.total_bytes) != 0) {
          throw quaver::DownloadStopped();
        }
      });
    }
    return new quaver_synthesizer(parsed);
  });
}

void quaver_synthesizer_free(quaver_synthesizer* synthesizer) { delete synthesizer; }

quaver_status quaver_list_voices(quaver_synthesizer* synthesizer, quaver_text_callback each, void* context) {
  return quaver::list_names(synthesizer, &quaver_synthesizer::voice_names, each, context);
}

quaver_status quaver_list_languages(quaver_synthesizer* synthesizer, quaver_text_callback each, void* context) {
  return quaver::list_names(synthesizer, &quaver_synthesizer::language_names, each, context);
}

quaver_status quaver_save_voice(quaver_synthesizer* synthesizer, const char* name, const char* const* options) {
  return attempt([&] {
    const quaver::VoiceOptions parsed = quaver::parse_voice_options(named_options(options));
    const quaver::SavedVoice voice = given(synthesizer, "the synthesizer")->make_voice(given(name, "the name"), parsed);
    synthesizer->save_voice(name, voice, parsed.replace);
  });
}

quaver_status quaver_remove_voice(quaver_synthesizer* synthesizer, const char* name) {
  return attempt([&] { given(synthesizer, "the synthesizer")->remove_voice(given(name, "the name")); });
}

quaver_status quaver_speak(quaver_synthesizer* synthesizer, const char* text, const char* const* options,
                           quaver_stream** stream) {
  return make_handle(stream, [&] {
    const quaver::Request request = quaver::parse_request(named_options(options));
    return new quaver_stream{given(synthesizer, "the synthesizer")->speak(given(text, "the text"), request)};
  });
}

quaver_status quaver_open(quaver_synthesizer* synthesizer, const char* const* options, quaver_stream** stream) {
  return make_handle(stream, [&] {
    const quaver::Request request = quaver::parse_request(named_options(options));
    return new quaver_stream{given(synthesizer, "the synthesizer")->open(request)};
  });
}

quaver_status quaver_write(quaver_stream* stream, const char* text, size_t bytes) {
  return attempt([&] { given(stream, "the stream")->stream.write({bytes > 0 ? given(text, "the text") : "", bytes}); });
}

quaver_status quaver_flush(quaver_stream* stream) {
  return attempt([&] { given(stream, "the stream")->stream.flush(); });
}

quaver_status quaver_finish(quaver_stream* stream) {
  return attempt([&] { given(stream, "the stream")->stream.finish(); });
}

void quaver_cancel(quaver_stream* stream) {
  if (stream != nullptr) stream->stream.cancel();
}

quaver_status quaver_read(quaver_stream* stream, const float** samples, size_t* count) {
  return quaver::read_samples(stream, &quaver::Stream::read, samples, count);
}

quaver_status quaver_try_read(quaver_stream* stream, const float** samples, size_t* count) {
  return quaver::read_samples(stream, &quaver::Stream::try_read, samples, count);
}

quaver_status quaver_on_ready(quaver_stream* stream, void (*wake)(void* context), void* context) {
  return attempt([&] {
    given(stream, "the stream")->stream.on_ready([=] {
      if (wake != nullptr) wake(context);
    });
  });
}

int quaver_sample_rate(const quaver_stream* stream) { return stream != nullptr ? stream->stream.sample_rate() : 0; }
uint64_t quaver_seed(const quaver_stream* stream) { return stream != nullptr ? stream->stream.seed() : 0; }
void quaver_stream_free(quaver_stream* stream) { delete stream; }
