#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/live_input.h"
#include "server/speech.h"

namespace quaver::server {

inline constexpr std::string_view websocket_protocol = "nari.speech.v1";

enum class CloseCode {
  Normal = 1000,
  GoingAway = 1001,
  ProtocolError = 1002,
  PolicyViolation = 1008,
  TooBig = 1009,
  InternalError = 1011,
  TryAgainLater = 1013,
};

struct Message {
  std::string bytes;
  bool binary = false;
};

// Nari's protocol for live text, with Quaver's extensions. It does no I/O.
class Session {
 public:
  Session(Service& service, Wake wake);

  // Told of each part of a message as it arrives, with the size so far. False if the rest is not wanted.
  bool expect(std::size_t bytes);
  void receive(Message message);
  // While a recording is being read, the messages after it wait.
  [[nodiscard]] bool is_configuring() const { return configuring_.valid(); }
  // What to send next. Audio is read only here, so a slow reader pauses its speech.
  std::optional<Message> next();
  // Once next() has given everything, how to close the socket; nothing while it stays open.
  [[nodiscard]] std::optional<CloseCode> close_code() const { return close_code_; }

  // How long the client may stay silent; nothing while it waits for the rest of a response.
  [[nodiscard]] std::optional<double> patience_seconds() const;
  void on_silence();
  // Ends the session now, or after the response that is under way.
  void on_drain();

  [[nodiscard]] bool responding() const { return response_.has_value(); }
  [[nodiscard]] std::size_t queued_messages() const { return outgoing_.size(); }

 private:
  struct Response {
    std::string id;
    std::unique_ptr<Speech> speech;  // gone once all of its audio is read
    LiveInput input;
    bool started = false;
    int audio_chunks = 0;
  };

  void dispatch(Message message);
  void configure_later(std::string text);
  void configure(SpeechRequest request);
  void begin_response();
  void take_input(const std::string& type, const Json& event);
  void append(const Field& text);
  void take_audio(EncodedAudio audio);
  void end_response(const char* stop_reason);
  void fail(const ApiError& error);
  void send(const Json& event);

  Service& service_;
  Wake wake_;
  std::optional<Counted> upload_;
  std::future<SpeechRequest> configuring_;
  std::optional<SpeechRequest> request_;
  std::optional<Response> response_;
  std::deque<Message> outgoing_;
  std::optional<CloseCode> close_code_;
};

}  // namespace quaver::server
