#include "server/http/connection.h"

#include <fmt/core.h>

#include <array>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "core/fail.h"
#include "server/http/access.h"
#include "server/http/routes.h"
#include "server/websocket/connection.h"

namespace quaver::server {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t max_unparsed_bytes = 64 << 10;
constexpr double linger_seconds = 2;

ApiError body_too_large(std::size_t most) {
  return {Status::ContentTooLarge, "body_too_large", concat("a body holds ", most, " bytes at most")};
}

// A read is pending at all times, even during a reply: that is how a disconnect is noticed at once.
class HttpConnection final : public Connection {
 public:
  HttpConnection(Worker& worker, Service& service, Socket socket)
      : Connection(worker, service), socket_(std::move(socket)) {}

  void start() {
    wake_ = waker();
    read();
    set_deadline(limits().input_seconds);
    if (service().connections > limits().connections) {
      begin_request();
      refuse(too_many_connections());
    }
  }

 private:
  enum class State { Idle, Receiving, Replying, Lingering };

  struct Exchange {
    explicit Exchange(Service& service) : in_progress(service.in_progress) {}

    Counted in_progress;
    std::optional<Counted> upload;
    http::request_parser<http::string_body> parser;
    HttpRequest request{new_request_id()};
    const Route* route = nullptr;
    std::unique_ptr<Reply> reply;
    bool admitted = false;
    bool head_sent = false;
    bool keep_alive = false;
    bool chunked = false;
    bool ends_with_connection = false;  // HTTP/1.0 has no chunks
  };

  std::shared_ptr<HttpConnection> shared() { return std::static_pointer_cast<HttpConnection>(shared_from_this()); }

  void read() {
    socket_.async_read_some(asio::buffer(block_), [self = shared()](SystemError error, std::size_t size) {
      if (error || self->closed()) return self->close();
      self->receive({self->block_.data(), size});
      if (!self->closed()) self->read();
    });
  }

  void receive(std::string_view bytes) {
    if (state_ == State::Lingering) return;
    if (state_ == State::Replying && unparsed_.size() > max_unparsed_bytes) {
      // A client that sends ahead must be ready to send again on a new connection.
      exchange_->keep_alive = false;
      overflowed_ = true;
      return;
    }
    unparsed_ += bytes;
    parse();
  }

  void begin_request() {
    state_ = State::Receiving;
    exchange_.emplace(service());
    exchange_->parser.header_limit(limits().header_bytes);
    exchange_->parser.body_limit(limits().upload_bytes);
    set_deadline(limits().input_seconds);
  }

  void parse() {
    if (state_ == State::Idle) {
      unparsed_.erase(0, unparsed_.find_first_not_of("\r\n"));
      if (!unparsed_.empty()) begin_request();
    }
    try {
      while (state_ == State::Receiving && !writing_ && !closed()) {
        auto& parser = exchange_->parser;
        if (parser.is_header_done() && !exchange_->admitted) {
          on_header();
        } else if (parser.is_done()) {
          on_request();
        } else if (!feed_parser()) {
          return;
        }
      }
    } catch (const std::exception&) {
      refuse(current_error());
    }
  }

  // False if it needs more bytes.
  bool feed_parser() {
    if (unparsed_.empty()) return false;
    SystemError error;
    unparsed_.erase(0, exchange_->parser.put(asio::buffer(unparsed_), error));
    if (error == http::error::need_more && unparsed_.size() <= max_unparsed_bytes) return false;
    if (error == http::error::body_limit) throw body_too_large(limits().upload_bytes);
    if (error == http::error::header_limit || error == http::error::need_more) {
      throw ApiError(Status::HeadersTooLarge, "headers_too_large",
                     concat("headers hold ", limits().header_bytes, " bytes at most"));
    }
    if (error) throw bad_request("expected HTTP/1.1 without TLS: " + error.message());
    if (exchange_->admitted) check_body_size();
    return true;
  }

  void check_body_size() {
    Exchange& exchange = *exchange_;
    const std::uint64_t size = exchange.parser.content_length().value_or(exchange.parser.get().body().size());
    if (size <= limits().body_bytes || exchange.upload) return;
    if (exchange.request.method != "POST") throw body_too_large(limits().body_bytes);
    exchange.upload.emplace(service().arriving_uploads, limits().uploads);
  }

  void on_header() {
    const auto& header = exchange_->parser.get();
    HttpRequest& request = exchange_->request;
    request.method = header.method_string();
    request.path = header.target().substr(0, header.target().find('?'));
    request.host = header[http::field::host];
    request.authorization = header[http::field::authorization];
    request.content_type = header[http::field::content_type];
    if (header.count(http::field::origin) > 0) request.origin = std::string(header[http::field::origin]);
    exchange_->route = find_route(request.method, request.path);
    admit(service(), exchange_->route, request);
    check_body_size();
    exchange_->admitted = true;
    if (header.version() > 10 && !exchange_->parser.is_done() &&
        boost::beast::iequals(header[http::field::expect], "100-continue")) {
      before_ = "HTTP/1.1 100 Continue\r\n\r\n";
      write(Sequel::More);
    }
  }

  void on_request() {
    Exchange& exchange = *exchange_;
    if (exchange.route->handler == nullptr && boost::beast::websocket::is_upgrade(exchange.parser.get())) {
      record(Status::SwitchingProtocols, "");
      socket_.cancel();  // a read that is still pending would take the first frame
      serve_websocket(worker(), service(), std::move(socket_), exchange.parser.get());
      return close();
    }
    exchange.request.body = std::move(exchange.parser.get().body());
    exchange.reply = answer(service(), *exchange.route, exchange.request, wake_);
    std::string().swap(exchange.request.body);
    exchange.upload.reset();
    state_ = State::Replying;
    clear_deadline();
    pump();
  }

  void pump() override {
    if (state_ != State::Replying || writing_ || !exchange_->reply) return;
    std::optional<Piece> piece;
    try {
      piece = exchange_->reply->next();
    } catch (const std::exception&) {
      return exchange_->head_sent ? end_reply(Sequel::Break) : refuse(current_error());
    }
    if (piece) send(std::move(*piece), "");
  }

  void refuse(const ApiError& error) {
    state_ = State::Replying;
    if (!exchange_->reply) log_if_internal(service(), exchange_->request.id, error);
    send(error_piece(error, exchange_->route), error.code);
  }

  void record(Status status, std::string_view error_code) {
    const std::string_view route = exchange_->route != nullptr ? exchange_->route->path : "unknown";
    record_answer(service(), exchange_->request.id, route, status, error_code);
  }

  std::string serialize(const Head& head, std::size_t body_size) {
    Exchange& exchange = *exchange_;
    const bool old_client = exchange.parser.is_header_done() && exchange.parser.get().version() < 11;
    exchange.chunked = head.streamed && !old_client;
    exchange.ends_with_connection = head.streamed && old_client;
    exchange.keep_alive =
        exchange.parser.is_done() && exchange.parser.keep_alive() && !old_client && !overflowed_ && !service().draining;

    const auto status = static_cast<unsigned>(head.status);
    std::string text =
        fmt::format("HTTP/1.1 {} {}\r\nX-Request-ID: {}\r\n", status,
                    std::string_view(http::obsolete_reason(http::int_to_status(status))), exchange.request.id);
    for (const Headers& headers : {head.headers, cors_headers(service().settings, exchange.request)}) {
      for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
    }
    if (exchange.chunked) text += "Transfer-Encoding: chunked\r\n";
    if (!head.streamed && head.status != Status::NoContent) text += fmt::format("Content-Length: {}\r\n", body_size);
    return text + (exchange.keep_alive ? "\r\n" : "Connection: close\r\n\r\n");
  }

  // Head, chunk size, body and chunk end leave in one system call.
  void send(Piece piece, std::string_view error_code) {
    if (piece.head) before_ = serialize(*piece.head, piece.body.size());
    exchange_->head_sent = true;
    if (exchange_->request.method != "HEAD") body_ = std::move(piece.body);
    if (exchange_->chunked && !body_.empty()) {
      before_ += fmt::format("{:x}\r\n", body_.size());
      after_ = "\r\n";
    }
    if (exchange_->chunked && piece.sequel == Sequel::End) after_ += "0\r\n\r\n";
    write(piece.sequel);
    if (piece.head) record(piece.head->status, error_code);
    if (piece.sequel != Sequel::More) exchange_->reply.reset();
  }

  void write(Sequel sequel) {
    writing_ = true;
    const std::array<asio::const_buffer, 3> parts{asio::buffer(before_), asio::buffer(body_), asio::buffer(after_)};
    const auto on_progress = [this](const SystemError& error, std::size_t /*written*/) -> std::size_t {
      set_deadline(limits().stall_seconds);
      return error ? 0 : std::numeric_limits<std::size_t>::max();
    };
    asio::async_write(socket_, parts, on_progress, [self = shared(), sequel](SystemError error, std::size_t) {
      if (error || self->closed()) return self->close();
      self->on_written(sequel);
    });
  }

  void on_written(Sequel sequel) {
    writing_ = false;
    before_.clear();
    std::string().swap(body_);
    after_.clear();
    if (state_ == State::Receiving) {
      set_deadline(limits().input_seconds);
      return parse();
    }
    clear_deadline();
    sequel == Sequel::More ? pump() : end_reply(sequel);
  }

  void end_reply(Sequel sequel) {
    if (sequel == Sequel::Break && exchange_->ends_with_connection) return close();
    const bool keep_alive = sequel == Sequel::End && exchange_->keep_alive;
    exchange_.reset();
    state_ = keep_alive ? State::Idle : State::Lingering;
    set_deadline(keep_alive ? limits().idle_seconds : linger_seconds);
    if (keep_alive) return parse();
    // Closing with bytes unread would reset the connection, and the client could lose the answer.
    SystemError gone;
    socket_.shutdown(Socket::shutdown_send, gone);
  }

  void on_deadline() override {
    if (state_ != State::Receiving || writing_) return close();
    refuse({Status::RequestTimeout, "input_timeout",
            concat("the request did not arrive within ", limits().input_seconds, " s")});
  }

  void release() override {
    SystemError gone;
    // Where the end of the connection is the end of the body, only a reset tells that the body is not complete.
    if (exchange_ && exchange_->ends_with_connection) socket_.set_option(Socket::linger(true, 0), gone);
    socket_.close(gone);
    exchange_.reset();
  }

  Socket socket_;
  Wake wake_;
  State state_ = State::Idle;
  std::optional<Exchange> exchange_;
  std::array<char, 4096> block_{};
  std::string unparsed_;
  bool overflowed_ = false;
  bool writing_ = false;
  std::string before_;
  std::string body_;
  std::string after_;
};

}  // namespace

void serve_http(Worker& worker, Service& service, Socket socket) {
  const auto connection = std::make_shared<HttpConnection>(worker, service, std::move(socket));
  worker.connections.insert(connection);
  connection->start();
}

}  // namespace quaver::server
