#include "server/grpc/call.h"

#include "core/fail.h"
#include "server/grpc/messages.h"

namespace quaver::server {

Call::Call(const CallSite& site)
    : Connection(site.worker, site.service),
      context_(site.context),
      handle_(site.context.c_call(), grpc_call_unref),
      route_(site.route) {
  grpc_call_ref(handle_.get());
}

void Call::launch() {
  self_ = shared_from_this();
  later([this] {
    worker().connections.insert(self_);
    context_.AddInitialMetadata("x-request-id", id_);
    check_key(service().settings, context_);
    // Its socket is counted too, and one call fits on the last socket that there was room for.
    if (service().connections - 1 > limits().connections) throw too_many_connections();
    begin();
  });
}

void Call::start_speech(Channel channel, const tts::v1::SynthesizeRequest& request, const Json& fields) {
  constexpr std::size_t id_bytes = 256;  // every chunk repeats it
  if (service().draining) throw shutting_down();
  client_id_ = request.request_id();
  if (client_id_.size() > id_bytes) throw bad_request(concat("request_id: expected ", id_bytes, " bytes at most"));
  speech_.emplace(service(), read_speech_request(service(), channel, fields), id_, waker());
  if (const auto& ignored = speech_->request().ignored; !ignored.empty()) {
    context_.AddInitialMetadata("x-quaver-ignored", join(ignored));
  }
}

void Call::succeed() {
  finish(grpc::Status::OK);
  record_answer(service(), id_, route_, Status::Ok, "");
}

void Call::await_reader() {
  awaits_reader_ = true;
  set_deadline(limits().stall_seconds);
}

void Call::on_read_by_client() {
  awaits_reader_ = false;
  clear_deadline();
}

void Call::later(std::function<void()> step) {
  asio::post(worker().context, [this, self = shared_from_this(), step = std::move(step)] {
    attempt(step);
    pump();
  });
}

void Call::on_cancel() {
  asio::post(worker().context, [self = shared_from_this()] { self->close(); });
}

void Call::on_done() {
  asio::post(worker().context, [self = std::move(self_)] { self->close(); });
}

void Call::attempt(const std::function<void()>& step) {
  try {
    if (!finished_) step();
  } catch (const std::exception&) {
    const ApiError error = current_error();
    if (!speech_) log_if_internal(service(), id_, error);
    record_answer(service(), id_, route_, error.status, error.code);
    if (!finished_) finish(status_for(error, context_));
  }
}

void Call::finish(const grpc::Status& status) {
  finished_ = true;
  send_status(status);
  speech_.reset();
  await_reader();
}

void Call::pump() {
  attempt([this] { advance(); });
}

void Call::on_deadline() {
  if (awaits_reader_) return close();
  attempt([this] { on_silence(); });
}

// For a call that is done already, this changes nothing.
void Call::release() {
  grpc_call_cancel_with_status(handle_.get(), GRPC_STATUS_UNAVAILABLE, "the speech was cut short", nullptr);
  if (!finished_) finish(grpc::Status::CANCELLED);
  handle_.reset();
  in_progress_.reset();
}

}  // namespace quaver::server
