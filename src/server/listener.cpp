#include "server/listener.h"

#include <netinet/tcp.h>

#include "core/fail.h"

namespace quaver::server {

using asio::ip::tcp;

asio::ip::address listening_address(const std::string& host) {
  SystemError error;
  auto address = asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, error);
  if (error) fail(ErrorCode::InvalidArgument, "expected an IP address to listen on, got \"", host, "\"");
  return address;
}

void limit_unsent_bytes(Socket& socket, int bytes) {
  setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

Listener::Listener(asio::io_context& context, const Log& log, const std::string& host, int port)
    : log_(log),
      endpoint_(listening_address(host), static_cast<std::uint16_t>(port)),
      acceptor_(context),
      timer_(context) {
  if (port != endpoint_.port()) fail(ErrorCode::InvalidArgument, "expected a port from 0 to 65535, got ", port);
  SystemError error;
  acceptor_.open(endpoint_.protocol(), error);
  if (!error) acceptor_.set_option(tcp::acceptor::reuse_address(true), error);
  if (!error) acceptor_.bind(endpoint_, error);
  check(error);
  endpoint_ = acceptor_.local_endpoint();
}

void Listener::listen(Handlers handlers) {
  SystemError error;
  acceptor_.listen(tcp::acceptor::max_listen_connections, error);
  check(error);
  handlers_ = std::move(handlers);
  accept();
}

void Listener::check(const SystemError& error) const {
  if (error) fail(ErrorCode::Io, "cannot listen on ", endpoint_, ": ", error.message());
}

void Listener::accept() {
  Worker& worker = handlers_.choose_worker();
  acceptor_.async_accept(worker.context.get_executor(), [this, &worker](SystemError error, Socket socket) {
    if (!acceptor_.is_open()) return;
    if (error) {
      // Most likely there is no descriptor left, and trying again at once would spin.
      log_.write(LogLevel::Warning, "accept_failed", {{"message", error.message()}});
      timer_.expires_after(std::chrono::milliseconds(100));
      return timer_.async_wait([this](SystemError) { accept(); });
    }
    accept();
    SystemError gone;
    socket.set_option(tcp::no_delay(true), gone);
    // Otherwise the kernel takes megabytes for a slow reader, and then nothing for minutes, which looks like a stall.
    limit_unsent_bytes(socket, 32 << 10);
    handlers_.serve(worker, std::move(socket));
  });
}

}  // namespace quaver::server
