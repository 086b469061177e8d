#pragma once

//   quaver::server::Server server({.port = 8000});
//   server.run(synthesizer);

#include <functional>
#include <memory>
#include <string>

#include "quaver/synthesizer.h"
#include "server/settings.h"

namespace quaver::server {

// Speech over HTTP, WebSocket, gRPC and Wyoming. It logs to standard error.
class Server {
 public:
  // Checks the settings and takes the ports, so that a mistake shows before a model is loaded.
  explicit Server(Settings settings);
  ~Server();

  [[nodiscard]] std::string url() const;
  // A line for each address, HTTP's first.
  [[nodiscard]] std::string announcement() const;

  // Serves until a drain is over, and returns how many requests that cut short. Connections are refused until
  // `on_listening` is called. A server runs once.
  int run(const Synthesizer& synthesizer, const std::function<void()>& on_listening = {});

  // Any thread may call these two.
  // Refuses new speech, and ends run() once the rest is done or Limits::drain_seconds have passed.
  void drain();
  void warn(const std::string& message);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace quaver::server
