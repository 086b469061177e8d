#pragma once

#include <grpc/grpc.h>
#include <tts.pb.h>

#include <memory>
#include <optional>
#include <string>

#include "server/grpc/calls.h"
#include "server/speech.h"

namespace quaver::server {

// What the calls that speak have in common. Each counts as a connection, and does all of its work on its worker's
// thread, to which gRPC's threads only pass the news.
class Call : public Connection {
 public:
  explicit Call(const CallSite& site);

  // On gRPC's thread. The call then owns itself until on_done().
  void launch();

 protected:
  // These three may throw, which fails the call.
  virtual void begin() = 0;
  virtual void advance() = 0;
  virtual void on_silence() {}
  virtual void send_status(const grpc::Status& status) = 0;

  void start_speech(Channel channel, const tts::v1::SynthesizeRequest& request, const Json& fields);
  void succeed();
  // The client has so long to take what was just sent.
  void await_reader();
  void on_read_by_client();

  // Any thread may call these three.
  // Runs `step` and then advance(), unless the call has ended.
  void later(std::function<void()> step);
  void on_cancel();
  void on_done();

  [[nodiscard]] Speech& speech() { return *speech_; }
  [[nodiscard]] bool speaking() const { return speech_.has_value(); }
  [[nodiscard]] bool awaits_reader() const { return awaits_reader_; }

  template <class Answer>
  void label(Answer& answer) const {
    answer.set_request_id(client_id_.empty() ? id_ : client_id_);
    answer.set_sample_rate(speech_->request().options.sample_rate);
    answer.set_seed(speech_->seed());
  }

 private:
  void attempt(const std::function<void()>& step);
  void finish(const grpc::Status& status);
  void pump() final;
  void on_deadline() final;
  void release() final;

  grpc::CallbackServerContext& context_;  // gRPC may destroy it once the call is finished
  std::unique_ptr<grpc_call, decltype(&grpc_call_unref)> handle_;
  std::string_view route_;
  std::string id_ = new_request_id();
  std::string client_id_;
  std::shared_ptr<Connection> self_;
  std::optional<Counted> in_progress_{std::in_place, service().in_progress};
  std::optional<Speech> speech_;
  bool awaits_reader_ = false;
  bool finished_ = false;
};

}  // namespace quaver::server
