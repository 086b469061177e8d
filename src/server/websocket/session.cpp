#include "server/websocket/session.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.h"

namespace quaver::server {
namespace {

Json audio_object(std::string_view format, int sample_rate) {
  return {{"encoding", format == "pcm" ? "pcm_s16le" : format}, {"sample_rate", sample_rate}, {"channels", 1}};
}

ApiError violation(const char* code, const std::string& message) { return {Status::BadRequest, code, message}; }

ApiError message_too_large(const Limits& limits) {
  return violation("input_too_large", concat("a message holds ", limits.message_bytes, " bytes at most, or ",
                                             limits.upload_bytes, " if it is a request.start with a recording"));
}

CloseCode close_code_for(const ApiError& error) {
  const std::string_view code = error.code;
  if (code == "input_too_large") return CloseCode::TooBig;
  if (error.status == Status::TooManyRequests) return CloseCode::TryAgainLater;
  if (error.status == Status::Unavailable) return CloseCode::GoingAway;
  return error.status == Status::InternalError || code == "frame_limit" ? CloseCode::InternalError
                                                                        : CloseCode::PolicyViolation;
}

}  // namespace

Session::Session(Service& service, Wake wake) : service_(service), wake_(std::move(wake)) {
  send({{"type", "session.created"},
        {"protocol", websocket_protocol},
        {"audio", audio_object("pcm", service.synthesizer.info().sample_rate)}});
}

bool Session::expect(std::size_t bytes) {
  const Limits& limits = service_.settings.limits;
  try {
    if (!close_code_ && bytes > limits.message_bytes) {
      if (response_ || bytes > limits.upload_bytes) throw message_too_large(limits);
      if (!upload_) upload_.emplace(service_.arriving_uploads, limits.uploads);
    }
  } catch (const ApiError& error) {
    fail(error);
  }
  return !close_code_;
}

void Session::receive(Message message) {
  upload_.reset();
  if (close_code_) return;
  try {
    dispatch(std::move(message));
  } catch (const std::exception&) {
    fail(current_error());
  }
}

std::optional<Message> Session::next() {
  try {
    if (is_ready(configuring_)) configure(configuring_.get());
    while (outgoing_.empty() && response_ && response_->speech) {
      std::optional<EncodedAudio> audio = response_->speech->read();
      if (!audio) break;
      take_audio(std::move(*audio));
    }
  } catch (const std::exception&) {
    fail(current_error());
  }
  if (outgoing_.empty()) return std::nullopt;
  Message message = std::move(outgoing_.front());
  outgoing_.pop_front();
  return message;
}

std::optional<double> Session::patience_seconds() const {
  const Limits& limits = service_.settings.limits;
  if (is_configuring() || (response_ && response_->input.ended())) return std::nullopt;
  return request_ && !response_ ? limits.idle_seconds : limits.input_seconds;
}

void Session::on_silence() { fail(input_timeout(patience_seconds().value_or(0))); }

void Session::on_drain() {
  if (!close_code_ && !(response_ && response_->input.has_text())) fail(shutting_down());
}

void Session::dispatch(Message message) {
  const Limits& limits = service_.settings.limits;
  if (message.binary) throw bad_request("expected a text message");
  if (message.bytes.size() > limits.message_bytes) return configure_later(std::move(message.bytes));
  const Json event = parse_object(message.bytes, limits.json_depth);
  const std::string& type = Field(event, "type").text();
  if (type == "request.start") {
    if (response_) throw bad_request("request.start came before response.done");
    if (names_recording(event)) return configure_later(std::move(message.bytes));
    configure(read_speech_request(service_, Channel::WebSocket, event));
  } else if (type == "input_text.append" || type == "input_text.flush" || type == "input_text.end") {
    take_input(type, event);
  } else if (type == "response.cancel") {
    // One that crosses response.done on the wire has nothing left to do.
    if (response_) end_response("cancelled");
  } else {
    throw violation("unknown_event",
                    "expected request.start, input_text.append, input_text.flush, input_text.end or response.cancel");
  }
}

void Session::configure_later(std::string text) {
  auto read = [&service = service_, text = std::move(text)] {
    const Limits& limits = service.settings.limits;
    const Json event = parse_object(text, limits.json_depth);
    if (Field(event, "type").text() != "request.start" || !names_recording(event)) throw message_too_large(limits);
    return read_speech_request(service, Channel::WebSocket, event);
  };
  configuring_ = service_.background.start(std::move(read), wake_);
}

void Session::configure(SpeechRequest request) {
  request_ = std::move(request);
  begin_response();
  Json configured{{"type", "request.configured"}};
  if (!request_->ignored.empty()) configured["ignored"] = request_->ignored;
  send(configured);
}

void Session::begin_response() {
  if (service_.draining) throw shutting_down();
  auto speech = std::make_unique<Speech>(service_, *request_, new_request_id(), wake_);
  response_ = Response{.id = speech->id()};
  response_->speech = std::move(speech);
}

void Session::take_input(const std::string& type, const Json& event) {
  if (!request_) throw bad_request("expected request.start first");
  if (!response_) begin_response();
  Response& response = *response_;
  if (response.input.ended()) throw bad_request("text came after input_text.end, before response.done");
  const std::uint64_t sequence = Field(event, "sequence").unsigned_integer();
  if (std::cmp_not_equal(sequence, response.input.messages())) {
    throw violation("invalid_sequence", concat("expected sequence ", response.input.messages(), ", got ", sequence));
  }
  response.input.count_message(service_.settings.limits);

  if (type == "input_text.append") {
    append(Field(event, "text"));
  } else if (type == "input_text.flush") {
    if (response.speech) response.speech->flush();
  } else {
    response.input.end();
    if (response.speech) response.speech->finish();
  }
  send({{"type", "input_text.ack"}, {"event", type}, {"sequence", sequence}, {"request_id", response.id}});
  if (response.input.ended() && !response.speech) end_response("stop");
}

void Session::append(const Field& text) {
  if (!text.json().is_string()) throw violation("invalid_text", "text: expected a string");
  Response& response = *response_;
  response.input.append(service_.settings.limits, text.text());
  if (response.speech) response.speech->write(text.text());
}

void Session::take_audio(EncodedAudio audio) {
  Response& response = *response_;
  if (audio.bytes.empty() && audio.starts.empty() && !audio.last) return;
  if (!std::exchange(response.started, true)) {
    send({{"type", "response.started"},
          {"request_id", response.id},
          {"audio", audio_object(request_->format->name, request_->options.sample_rate)},
          {"seed", response.speech->seed()}});
  }
  for (const UtteranceStart& start : request_->sentence_events ? audio.starts : std::vector<UtteranceStart>()) {
    send({{"type", "response.sentence"},
          {"request_id", response.id},
          {"index", start.index},
          {"start_seconds", std::round(start.seconds * 1e6) / 1e6}});
  }
  if (!audio.bytes.empty()) {
    outgoing_.push_back({std::move(audio.bytes), true});
    ++response.audio_chunks;
  }
  if (!audio.last) return;
  // With ignore_eos the frames can run out before the text does. The rest of it is still acknowledged.
  response.speech.reset();
  if (response.input.ended()) end_response("stop");
}

void Session::end_response(const char* stop_reason) {
  send({{"type", "response.done"},
        {"request_id", response_->id},
        {"stop_reason", stop_reason},
        {"audio_chunks", response_->audio_chunks}});
  response_.reset();
  if (!request_->keep_open) {
    close_code_ = CloseCode::Normal;
  } else if (service_.draining) {
    close_code_ = CloseCode::GoingAway;
  }
}

void Session::fail(const ApiError& error) {
  const std::string id = response_ ? response_->id : "";
  response_.reset();
  configuring_ = {};
  upload_.reset();
  close_code_ = close_code_for(error);
  send({{"type", "error"}, {"request_id", id.empty() ? Json() : Json(id)}, {"error", error_object(error)}});
  service_.log.write(LogLevel::Info, "websocket_error", {{"request_id", id}, {"code", error.code}});
}

void Session::send(const Json& event) { outgoing_.push_back({to_text(event)}); }

}  // namespace quaver::server
