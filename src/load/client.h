#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace quaver::load {

constexpr double never = std::numeric_limits<double>::infinity();

// The speech route of a server, from its host, its base URL or the route itself. Throws InvalidArgument.
std::string speech_url(const std::string& address);

struct ClientSettings {
  std::string url;
  std::string api_key;
  double timeout_seconds = 120;
};

struct ResponseHead {
  std::string content_type;
  std::optional<int> sample_rate;
};

// What happens to one request. An Error thrown by on_head() or on_body() ends the request as its failure.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // The connection stands, and the request is about to be written.
  virtual void on_send(double time) = 0;
  // These two are called for a status of 2xx only.
  virtual void on_head(const ResponseHead& head) = 0;
  virtual void on_body(double time, std::string_view bytes) = 0;
  // `failure` is empty if the whole response arrived. It is a short reason, then perhaps a colon and details.
  virtual void on_end(double time, std::string failure) = 0;
};

// Thousands of concurrent POST requests on the calling thread, over HTTP/1.1 connections that are used again.
class Client {
 public:
  explicit Client(const ClientSettings& settings);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  void post(const std::string& json, std::unique_ptr<Exchange> exchange);
  // Waits until something happens, or at most until `deadline`, and tells the exchanges.
  void poll(double deadline);
  [[nodiscard]] std::size_t in_flight() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace quaver::load
