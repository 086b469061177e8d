#include "server/wyoming/session.h"

#include <cmath>

#include "server/wyoming/voices.h"

namespace quaver::server {
namespace {

constexpr std::string_view wyoming_route = "wyoming";
constexpr int sample_bytes = 2;
// A client that sends without reading is not listened to past so many bytes of answers.
constexpr std::size_t max_answer_bytes = 4096;

Json audio_shape(int sample_rate) { return {{"rate", sample_rate}, {"width", sample_bytes}, {"channels", 1}}; }

}  // namespace

WyomingSession::WyomingSession(Service& service, Wake wake)
    : service_(service),
      wake_(std::move(wake)),
      parser_(service.settings.limits.text_message_bytes(), service.settings.limits.json_depth) {}

void WyomingSession::receive(std::string_view bytes) {
  if (failed_) return;
  parser_.feed(bytes);
  take_events();
}

bool WyomingSession::wants_bytes() const {
  return failed_ || parser_.unparsed_bytes() <= service_.settings.limits.text_message_bytes();
}

std::string WyomingSession::next() {
  take_events();
  try {
    while (outgoing_.empty() && response_ && response_->speech) {
      const std::optional<EncodedAudio> audio = response_->speech->read();
      if (!audio) break;
      take_audio(*audio);
    }
  } catch (const ApiError& error) {
    fail(error);
  }
  return std::exchange(outgoing_, {});
}

std::optional<double> WyomingSession::patience_left() const {
  if (has_all_text()) return std::nullopt;
  const Limits& limits = service_.settings.limits;
  return (greeted_ && !response_ ? limits.idle_seconds : limits.input_seconds) - seconds_since(heard_);
}

void WyomingSession::on_silence() { fail(input_timeout(std::round(seconds_since(heard_) * 10) / 10)); }

void WyomingSession::fail(const ApiError& error) {
  if (std::exchange(failed_, true)) return;
  record_answer(service_, response_ ? response_->id : "", wyoming_route, error.status, error.code);
  if (greeted_ || std::string_view(error.code) != not_wyoming) {
    outgoing_ += wyoming_head("error", {{"text", error.what()}, {"code", error.code}});
  }
  // With streamed text, Home Assistant may skip an error, take the end of the connection for the end of the speech,
  // and cache that. An event that breaks off is the one thing that makes it fail.
  if (response_ && response_->live) outgoing_ += wyoming_head("audio-chunk", {}, sample_bytes);
  response_.reset();
}

void WyomingSession::take_events() {
  try {
    while (!failed_ && !has_all_text() && outgoing_.size() < max_answer_bytes) {
      const std::optional<WyomingEvent> event = parser_.next();
      if (!event) return;
      greeted_ = true;
      // Pings keep an idle connection open, but not a response that has run out of text.
      if (!response_) heard_ = Clock::now();
      dispatch(*event);
    }
  } catch (const std::exception&) {
    const ApiError error = current_error();
    log_if_internal(service_, response_ ? response_->id : "", error);
    fail(error);
  }
}

// The protocol has unknown events skipped.
void WyomingSession::dispatch(const WyomingEvent& event) {
  if (event.type == "describe") {
    outgoing_ += wyoming_head_of_text("info", wyoming_info(service_));
  } else if (event.type == "ping") {
    outgoing_ += wyoming_head("pong", {{"text", Field(event.data, "text").json()}});
  } else if (event.type == "synthesize") {
    // Streamed text is sent once more as a whole, for servers that do not stream.
    if (!response_) begin_response(Channel::Streamed, event.data);
  } else if (event.type == "synthesize-start") {
    if (response_) throw bad_request("synthesize-start came before synthesize-stop");
    begin_response(Channel::Live, event.data);
  } else if (event.type == "synthesize-chunk" || event.type == "synthesize-stop") {
    take_live_input(event);
  }
}

void WyomingSession::begin_response(Channel channel, const Json& data) {
  Response& response = response_.emplace(Response{});
  if (channel == Channel::Live) response.live.emplace();
  // These wait for the request, because how to refuse depends on its kind.
  if (service_.draining) throw shutting_down();
  if (service_.connections > service_.settings.limits.connections) throw too_many_connections();
  SpeechRequest request = read_speech_request(service_, channel, wyoming_fields(service_, data));
  response.speech = std::make_unique<Speech>(service_, std::move(request), response.id, wake_);
}

void WyomingSession::take_live_input(const WyomingEvent& event) {
  if (!response_) throw bad_request("expected synthesize-start first");
  heard_ = Clock::now();
  LiveInput& input = *response_->live;
  Speech* speech = response_->speech.get();
  input.count_message(service_.settings.limits);
  if (event.type == "synthesize-stop") {
    input.end();
    return speech != nullptr ? speech->finish() : end_response();
  }
  const std::string& text = Field(event.data, "text").text();
  input.append(service_.settings.limits, text);
  if (speech != nullptr) speech->write(text);
}

void WyomingSession::take_audio(const EncodedAudio& audio) {
  if (audio.bytes.empty() && !audio.last) return;
  const Json shape = audio_shape(response_->speech->request().options.sample_rate);
  if (!std::exchange(response_->started, true)) outgoing_ += wyoming_head("audio-start", shape);
  if (!audio.bytes.empty()) (outgoing_ += wyoming_head("audio-chunk", shape, audio.bytes.size())) += audio.bytes;
  if (!audio.last) return;
  // With fixed frames the speech can end before its text does.
  response_->speech.reset();
  if (has_all_text()) end_response();
}

void WyomingSession::end_response() {
  outgoing_ += wyoming_head("audio-stop", {});
  if (response_->live) outgoing_ += wyoming_head("synthesize-stopped", {});
  record_answer(service_, response_->id, wyoming_route, Status::Ok, "");
  response_.reset();
  heard_ = Clock::now();
}

}  // namespace quaver::server
