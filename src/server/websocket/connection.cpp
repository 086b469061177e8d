#include "server/websocket/connection.h"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "server/websocket/session.h"

namespace quaver::server {
namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;
using beast::http::field;

// A client that sends without reading is not read from past this many answers.
constexpr std::size_t max_queued_messages = 4096;

bool offers_protocol(const UpgradeRequest& request) {
  const auto [first, last] = request.equal_range(field::sec_websocket_protocol);
  return std::any_of(first, last, [](const auto& header) {
    return beast::http::token_list(header.value()).exists(websocket_protocol);
  });
}

class WebSocketConnection final : public Connection {
 public:
  WebSocketConnection(Worker& worker, Service& service, Socket socket)
      : Connection(worker, service), stream_(std::move(socket)) {}

  void start(const UpgradeRequest& request) {
    const bool agreed = offers_protocol(request);
    stream_.set_option(websocket::stream_base::decorator([agreed](websocket::response_type& response) {
      response.set(field::server, "quaver");
      if (agreed) response.set(field::sec_websocket_protocol, websocket_protocol);
    }));
    stream_.auto_fragment(false);
    stream_.read_message_max(0);  // the session has the limit, and says what went wrong before it closes
    stream_.control_callback([this](websocket::frame_type, beast::string_view) {
      // Pings keep an idle socket open, but not a response that has run out of text.
      if (!session_ || session_->responding()) return;
      hear();
      waker()();
    });
    begin_write();
    stream_.async_accept(request, [self = shared(), agreed](SystemError error) {
      if (error || self->closed()) return self->close();
      if (!agreed)
        return self->say_goodbye(CloseCode::ProtocolError,
                                 "expected the subprotocol " + std::string(websocket_protocol));
      self->session_.emplace(self->service(), self->waker());
      self->writing_ = false;
      self->service().draining ? self->on_drain() : self->pump();
    });
  }

  void on_drain() override {
    if (session_) session_->on_drain();
    pump();
  }

 private:
  std::shared_ptr<WebSocketConnection> shared() {
    return std::static_pointer_cast<WebSocketConnection>(shared_from_this());
  }

  void hear() { heard_ = Clock::now(); }

  void read() {
    if (reading_ || session_->close_code() || session_->is_configuring()) return;
    if (session_->queued_messages() > max_queued_messages) return;
    reading_ = true;
    stream_.async_read_some(incoming_, limits().message_bytes, [self = shared()](SystemError error, std::size_t) {
      self->reading_ = false;
      if (error || self->closed()) return self->close();
      if (self->leaving_) return;
      if (self->session_->expect(self->incoming_.size()) && self->stream_.is_message_done()) self->take_message();
      self->pump();
    });
  }

  void take_message() {
    hear();
    session_->receive({beast::buffers_to_string(incoming_.data()), stream_.got_binary()});
    incoming_.clear();
    if (incoming_.capacity() > 2 * limits().message_bytes) incoming_.shrink_to_fit();
  }

  void pump() override {
    if (!session_ || leaving_) return;
    read();
    if (writing_) return;
    const bool was_responding = session_->responding();
    const bool was_configuring = session_->is_configuring();
    std::optional<Message> message = session_->next();
    if (was_configuring || (was_responding && !session_->responding())) hear();
    if (message) return write(std::move(*message));
    if (const auto code = session_->close_code()) return say_goodbye(*code, "");
    const std::optional<double> patience = session_->patience_seconds();
    patience ? set_deadline(*patience - seconds_since(heard_)) : clear_deadline();
  }

  void begin_write() {
    writing_ = true;
    set_deadline(limits().stall_seconds);
  }

  void write(Message message) {
    begin_write();
    outgoing_ = std::move(message.bytes);
    stream_.binary(message.binary);
    stream_.async_write(asio::buffer(outgoing_), [self = shared()](SystemError error, std::size_t) {
      if (error || self->closed()) return self->close();
      self->writing_ = false;
      self->pump();
    });
  }

  void say_goodbye(CloseCode code, const std::string& reason) {
    leaving_ = true;
    in_progress_.reset();
    // A client that plays as it reads answers only when it gets this far.
    set_deadline(limits().stall_seconds);
    stream_.async_close({static_cast<websocket::close_code>(code), reason},
                        [self = shared()](SystemError) { self->close(); });
  }

  void on_deadline() override {
    if (writing_ || leaving_) return close();
    session_->on_silence();
    pump();
  }

  void release() override {
    SystemError gone;
    stream_.next_layer().close(gone);
    session_.reset();
    in_progress_.reset();
  }

  websocket::stream<Socket, false> stream_;  // without compression
  std::optional<Counted> in_progress_{std::in_place, service().in_progress};
  std::optional<Session> session_;
  beast::flat_buffer incoming_;
  std::string outgoing_;
  Clock::time_point heard_ = Clock::now();
  bool reading_ = false;
  bool writing_ = false;
  bool leaving_ = false;
};

}  // namespace

void serve_websocket(Worker& worker, Service& service, Socket socket, const UpgradeRequest& request) {
  const auto connection = std::make_shared<WebSocketConnection>(worker, service, std::move(socket));
  worker.connections.insert(connection);
  connection->start(request);
}

}  // namespace quaver::server
