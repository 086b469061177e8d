#pragma once

#include <functional>
#include <memory>

#include "server/connection.h"

namespace quaver::server {

// gRPC on sockets that are accepted elsewhere, so that its port follows the same rules as the others.
class GrpcServer {
 public:
  virtual ~GrpcServer() = default;

  // Past the limit on connections, it is closed.
  virtual void adopt(Socket socket) = 0;
  // Tells health checks.
  virtual void drain() = 0;
  // The workers must run until `then` is called, which is on another thread.
  virtual void stop(std::function<void()> then) = 0;
};

// The server is to be used on the thread of `home`. Any thread may call `choose_worker`, once for each call.
std::unique_ptr<GrpcServer> start_grpc(Service& service, Worker& home, std::function<Worker&()> choose_worker);

}  // namespace quaver::server
