#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/api_error.h"
#include "server/speech_request.h"

namespace quaver::server {

struct EncodedAudio {
  std::string bytes;
  std::vector<UtteranceStart> starts;
  bool last = false;  // the speech is complete
};

// A stream with its encoder. Destroying it cancels the stream, and records how it went in the log and the metrics.
class Speech {
 public:
  // Speaks the request's text or, if it has none, waits for live text.
  Speech(Service& service, SpeechRequest request, std::string id, Wake wake);
  Speech(const Speech&) = delete;
  Speech& operator=(const Speech&) = delete;
  ~Speech();

  void write(std::string_view text);
  void flush() { stream_.flush(); }
  void finish() { stream_.finish(); }

  // Nothing means that `wake` will be called. Speech that fails or is cut short throws, after the audio it had made.
  std::optional<EncodedAudio> read();
  // The same for Framing::Buffered: all of the audio, once it is complete. Throws if that is more than `max_bytes`.
  std::optional<std::string> read_all(std::size_t max_bytes);

  [[nodiscard]] const SpeechRequest& request() const { return request_; }
  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] std::uint64_t seed() const { return stream_.seed(); }
  [[nodiscard]] Usage usage() const { return stream_.usage(); }
  [[nodiscard]] std::size_t samples() const { return samples_; }
  [[nodiscard]] double audio_seconds() const;
  [[nodiscard]] std::size_t buffered_bytes() const { return buffered_.size(); }

 private:
  std::optional<EncodedAudio> encode_next();
  [[nodiscard]] ApiError cut_short() const;

  Service& service_;
  SpeechRequest request_;
  std::string id_;
  Wake wake_;
  Clock::time_point started_ = Clock::now();
  Stream stream_;
  std::unique_ptr<Encoder> encoder_;
  std::string buffered_;
  std::size_t characters_;
  std::size_t samples_ = 0;
  std::optional<double> first_audio_seconds_;
  std::optional<ApiError> failure_;
  bool complete_ = false;
};

}  // namespace quaver::server
