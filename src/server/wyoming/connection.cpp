#include "server/wyoming/connection.h"

#include <array>
#include <limits>

#include "server/listener.h"
#include "server/wyoming/session.h"

namespace quaver::server {
namespace {

// It writes by itself, without blocking, so that at any moment it knows where in an event the client stands.
class WyomingConnection final : public Connection {
 public:
  WyomingConnection(Worker& worker, Service& service, Socket socket)
      : Connection(worker, service), socket_(std::move(socket)) {}

  void start() {
    SystemError gone;
    socket_.non_blocking(true, gone);
    session_.emplace(service(), waker());
    if (service().connections > limits().connections) surplus_since_ = Clock::now();
    pump();
  }

 private:
  std::shared_ptr<WyomingConnection> shared() {
    return std::static_pointer_cast<WyomingConnection>(shared_from_this());
  }

  // A read is pending even during a response: that is how a disconnect is noticed at once.
  void read() {
    if (reading_ || !session_->wants_bytes()) return;
    reading_ = true;
    socket_.async_read_some(asio::buffer(block_), [self = shared()](SystemError error, std::size_t size) {
      self->reading_ = false;
      if (error || self->closed()) return self->leave();
      self->session_->receive({self->block_.data(), size});
      self->pump();
    });
  }

  void pump() override {
    if (!in_progress_) in_progress_.emplace(service().in_progress);
    if (unsent_.empty()) unsent_ = session_->next();
    read();
    if (unsent_.empty()) return rest();
    if (!blocked_) write();
  }

  void write() {
    SystemError error;
    unsent_.erase(0, socket_.write_some(asio::buffer(unsent_), error));
    if (error && error != asio::error::would_block) return leave();
    set_deadline(limits().stall_seconds);
    // Going on in a loop would keep the thread from its other connections.
    if (unsent_.empty()) return waker()();
    blocked_ = true;
    socket_.async_wait(Socket::wait_write, [self = shared()](SystemError failure) {
      self->blocked_ = false;
      failure || self->closed() ? self->leave() : self->pump();
    });
  }

  void rest() {
    if (!session_->responding()) in_progress_.reset();
    if (!session_->failed()) {
      const std::optional<double> patience = session_->patience_left();
      patience ? set_deadline(*patience) : clear_deadline();
    } else if (!std::exchange(lingering_, true)) {
      // Closing with bytes unread would reset the connection, and the client could lose the error.
      SystemError gone;
      socket_.shutdown(Socket::shutdown_send, gone);
      set_deadline(limits().input_seconds);
    }
    // Past the limit a client has only a moment to ask, and be refused.
    if (surplus_since_ && !session_->responding()) set_deadline(2 - seconds_since(*surplus_since_));
  }

  void on_deadline() override {
    if (blocked_ && session_->responding()) {
      session_->fail({Status::RequestTimeout, "stalled", "the client stopped reading"});
    }
    if (blocked_ || !session_->responding()) return close();
    session_->on_silence();
    pump();
  }

  // The client has gone, which is no failure.
  void leave() {
    session_.reset();
    close();
  }

  void release() override {
    SystemError gone;
    if (session_) {
      if (session_->responding()) session_->fail(shutting_down());
      limit_unsent_bytes(socket_, std::numeric_limits<int>::max());
      socket_.write_some(asio::buffer(unsent_ += session_->unsent()), gone);
    }
    socket_.close(gone);
    session_.reset();
    in_progress_.reset();
  }

  Socket socket_;
  std::optional<WyomingSession> session_;
  std::optional<Counted> in_progress_;
  std::optional<Clock::time_point> surplus_since_;
  std::array<char, 4096> block_{};
  std::string unsent_;
  bool reading_ = false;
  bool blocked_ = false;
  bool lingering_ = false;
};

}  // namespace

void serve_wyoming(Worker& worker, Service& service, Socket socket) {
  const auto connection = std::make_shared<WyomingConnection>(worker, service, std::move(socket));
  worker.connections.insert(connection);
  connection->start();
}

}  // namespace quaver::server
