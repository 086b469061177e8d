#include "server/grpc/calls.h"

#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "server/grpc/call.h"
#include "server/grpc/messages.h"
#include "server/live_input.h"

namespace quaver::server {
namespace {

using tts::v1::AudioChunk;
using tts::v1::SynthesizeRequest;
using tts::v1::SynthesizeResponse;

template <class Reactor>
class ReactingCall : public Call, public Reactor {
 public:
  using Call::Call;

 private:
  void send_status(const grpc::Status& status) final { this->Finish(status); }
  void OnCancel() final { on_cancel(); }
  void OnDone() final { on_done(); }
};

class WholeCall final : public ReactingCall<grpc::ServerUnaryReactor> {
 public:
  WholeCall(const CallSite& site, const SynthesizeRequest& request, SynthesizeResponse& response)
      : ReactingCall(site), request_(request), response_(response) {}

 private:
  void begin() override { start_speech(Channel::Unary, request_, grpc_fields(service(), request_)); }

  void advance() override {
    std::optional<std::string> audio = speech().read_all(limits().buffered_bytes);
    if (!audio) return;
    const double seconds = speech().audio_seconds();
    const double spent = seconds_since(started_);
    const bool chosen = request_.audio_format() != tts::v1::AUDIO_FORMAT_UNSPECIFIED;
    label(response_);
    response_.set_audio_data(std::move(*audio));
    response_.set_audio_format(chosen ? request_.audio_format() : tts::v1::AUDIO_FORMAT_PCM_S16LE);
    response_.set_num_samples(speech().samples());
    response_.set_duration_ms(static_cast<float>(seconds * 1000));
    response_.set_processing_time_ms(static_cast<float>(spent * 1000));
    response_.set_rtf(seconds > 0 ? static_cast<float>(spent / seconds) : 0);
    succeed();
  }

  const SynthesizeRequest& request_;
  SynthesizeResponse& response_;
  Clock::time_point started_ = Clock::now();
};

// One chunk is on its way at a time, so a slow reader pauses its speech.
template <class Reactor>
class ChunkedCall : public ReactingCall<Reactor> {
 public:
  using ReactingCall<Reactor>::ReactingCall;

 protected:
  void advance() override {
    if (this->awaits_reader() || !this->speaking()) return;
    if (chunk_.is_final()) return this->succeed();
    while (std::optional<EncodedAudio> audio = this->speech().read()) {
      if (!audio->bytes.empty() || audio->last) return send(std::move(*audio));
    }
  }

 private:
  void send(EncodedAudio audio) {
    this->label(chunk_);
    const std::size_t start = std::exchange(samples_, this->speech().samples());
    const double sample_ms = 1000.0 / chunk_.sample_rate();
    chunk_.set_chunk_index(chunks_++);
    chunk_.set_audio_data(std::move(audio.bytes));
    chunk_.set_num_samples(samples_ - start);
    chunk_.set_start_ms(static_cast<float>(static_cast<double>(start) * sample_ms));
    chunk_.set_duration_ms(static_cast<float>(chunk_.num_samples() * sample_ms));
    chunk_.set_is_final(audio.last);
    this->StartWrite(&chunk_);
    this->await_reader();
  }

  void OnWriteDone(bool ok) final {
    ok ? this->later([this] { this->on_read_by_client(); }) : this->on_cancel();
  }

  AudioChunk chunk_;
  std::uint32_t chunks_ = 0;
  std::size_t samples_ = 0;
};

class StreamedCall final : public ChunkedCall<grpc::ServerWriteReactor<AudioChunk>> {
 public:
  StreamedCall(const CallSite& site, const SynthesizeRequest& request) : ChunkedCall(site), request_(request) {}

 private:
  void begin() override { start_speech(Channel::Streamed, request_, grpc_fields(service(), request_)); }

  const SynthesizeRequest& request_;
};

class LiveCall final : public ChunkedCall<grpc::ServerBidiReactor<SynthesizeRequest, AudioChunk>> {
 public:
  explicit LiveCall(const CallSite& site) : ChunkedCall(site), context_(site.context) {}

  void on_drain() override {
    later([this] {
      if (!input_.has_text()) throw shutting_down();
    });
  }

 private:
  void begin() override {
    if (service().draining) throw shutting_down();
    StartRead(&message_);
  }

  void OnReadDone(bool ok) override {
    // A call that is cancelled has no more messages either, but its text is not complete.
    if (!ok && context_.IsCancelled()) return on_cancel();
    later([this, ok] { ok ? take_message() : end_text(); });
  }

  void take_message() {
    heard_ = Clock::now();
    input_.count_message(limits());
    Json fields = grpc_fields(service(), message_);
    fields.erase("text");
    if (!speaking()) {
      start_speech(Channel::Live, message_, fields);
      first_fields_ = fields;
    }
    for (const auto& [name, value] : fields.items()) {
      if (Field(first_fields_, name).json() != value) throw bad_request(name + " differs from the first message's");
    }
    input_.append(limits(), message_.text());
    speech().write(message_.text());
    if (message_.flush()) speech().flush();
    StartRead(&message_);
  }

  void end_text() {
    input_.end();
    speech().finish();
    if (!awaits_reader()) clear_deadline();
  }

  void advance() override {
    if (!awaits_reader() && !input_.ended()) set_deadline(limits().input_seconds - seconds_since(heard_));
    ChunkedCall::advance();
  }

  void on_silence() override { throw input_timeout(limits().input_seconds); }

  const grpc::CallbackServerContext& context_;
  SynthesizeRequest message_;
  Json first_fields_;
  LiveInput input_;
  Clock::time_point heard_ = Clock::now();
};

template <class Kind, class... Arguments>
Kind* launched(Arguments&... arguments) {
  const auto call = std::make_shared<Kind>(arguments...);
  call->launch();
  return call.get();
}

}  // namespace

grpc::ServerUnaryReactor* speak_whole(const CallSite& site, const SynthesizeRequest& request,
                                      SynthesizeResponse& response) {
  return launched<WholeCall>(site, request, response);
}

grpc::ServerWriteReactor<AudioChunk>* speak_streamed(const CallSite& site, const SynthesizeRequest& request) {
  return launched<StreamedCall>(site, request);
}

grpc::ServerBidiReactor<SynthesizeRequest, AudioChunk>* speak_live(const CallSite& site) {
  return launched<LiveCall>(site);
}

}  // namespace quaver::server
