#pragma once

#include <functional>
#include <string>

#include "server/connection.h"

namespace quaver::server {

// A port. It is taken at once, and refuses connections until listen() is called.
class Listener {
 public:
  // Both are called on the thread that runs `context`.
  struct Handlers {
    std::function<Worker&()> choose_worker;
    std::function<void(Worker&, Socket)> serve;
  };

  // Throws InvalidArgument for an address that is malformed, and Io for one that cannot be had.
  Listener(asio::io_context& context, const Log& log, const std::string& host, int port);

  [[nodiscard]] const asio::ip::tcp::endpoint& endpoint() const { return endpoint_; }
  void listen(Handlers handlers);
  void close() { acceptor_.close(); }

 private:
  void check(const SystemError& error) const;
  void accept();

  const Log& log_;
  asio::ip::tcp::endpoint endpoint_;
  asio::ip::tcp::acceptor acceptor_;
  Timer timer_;
  Handlers handlers_;
};

// Throws InvalidArgument unless `host` is an IP address or localhost.
asio::ip::address listening_address(const std::string& host);

// How much may wait in the kernel before a socket takes no more.
void limit_unsent_bytes(Socket& socket, int bytes);

}  // namespace quaver::server
