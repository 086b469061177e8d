#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/live_input.h"
#include "server/speech.h"
#include "server/wyoming/events.h"

namespace quaver::server {

// Wyoming's conversation, one response after another. It does no I/O.
class WyomingSession {
 public:
  WyomingSession(Service& service, Wake wake);

  void receive(std::string_view bytes);
  // False while too much of what it was given waits for its turn.
  [[nodiscard]] bool wants_bytes() const;
  // What to send next, if anything. Audio is read only here, so a slow reader pauses its speech.
  std::string next();
  // What is ready to be sent, without any more work.
  [[nodiscard]] const std::string& unsent() const { return outgoing_; }

  // Seconds until the client has been silent for too long; nothing while it waits for the rest of a response.
  [[nodiscard]] std::optional<double> patience_left() const;
  void on_silence();
  // Ends the session, after what next() still gives.
  void fail(const ApiError& error);

  [[nodiscard]] bool responding() const { return response_.has_value(); }
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Response {
    std::string id = new_request_id();
    std::optional<LiveInput> live;
    std::unique_ptr<Speech> speech;  // gone once all of its audio is read
    bool started = false;
  };

  [[nodiscard]] bool has_all_text() const { return response_ && (!response_->live || response_->live->ended()); }
  void take_events();
  void dispatch(const WyomingEvent& event);
  void begin_response(Channel channel, const Json& data);
  void take_live_input(const WyomingEvent& event);
  void take_audio(const EncodedAudio& audio);
  void end_response();

  Service& service_;
  Wake wake_;
  WyomingParser parser_;
  std::optional<Response> response_;
  std::string outgoing_;
  Clock::time_point heard_ = Clock::now();
  bool greeted_ = false;  // an event has come
  bool failed_ = false;
};

}  // namespace quaver::server
