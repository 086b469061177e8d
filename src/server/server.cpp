#include "server/server.h"

#include <netinet/tcp.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <deque>
#include <thread>

#include "core/fail.h"
#include "core/system.h"
#include "server/connection.h"
#include "server/http/access.h"
#include "server/http/connection.h"
#include "server/recordings.h"

namespace quaver::server {
namespace {

using asio::ip::tcp;
using namespace std::chrono_literals;

tcp::endpoint checked_endpoint(const Settings& settings) {
  SystemError error;
  const auto address = asio::ip::make_address(settings.host == "localhost" ? "127.0.0.1" : settings.host, error);
  if (error) fail(ErrorCode::InvalidArgument, "expected an IP address to listen on, got \"", settings.host, "\"");
  if (settings.port < 0 || settings.port > 65535) {
    fail(ErrorCode::InvalidArgument, "expected a port from 0 to 65535, got ", settings.port);
  }
  check_access_settings(settings, address.is_loopback());
  return {address, static_cast<std::uint16_t>(settings.port)};
}

// Raises the process's limit on descriptors as far as it may go.
int possible_connections() {
  constexpr rlim_t spare = 64;  // for files, and for connections that are being refused
  allow_many_sockets();
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur, spare + 1, 1 << 30) - spare);
}

void tune(Socket& socket) {
  SystemError gone;
  socket.set_option(tcp::no_delay(true), gone);
  // Otherwise the kernel takes megabytes for a slow reader, and then nothing for minutes, which looks like a stall.
  const int unsent_bytes = 32 << 10;
  setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
}

}  // namespace

class Server::Impl {
 public:
  explicit Impl(Settings settings)
      : settings_(std::move(settings)),
        endpoint_(checked_endpoint(settings_)),
        log_(settings_.log_level),
        workers_(settings_.io_threads > 0 ? settings_.io_threads : std::max(usable_cores() / 4, 1)) {
    if (settings_.fixed_frames > settings_.limits.frames) {
      fail(ErrorCode::InvalidArgument, "expected ", settings_.limits.frames, " fixed frames at most");
    }
    check_media_settings(settings_);
    settings_.limits.connections = std::min(settings_.limits.connections, possible_connections());
    SystemError error;
    acceptor_.open(endpoint_.protocol(), error);
    if (!error) acceptor_.set_option(tcp::acceptor::reuse_address(true), error);
    if (!error) acceptor_.bind(endpoint_, error);
    check_listening(error);
    endpoint_ = acceptor_.local_endpoint();
  }

  [[nodiscard]] const tcp::endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] std::string url() const { return concat("http://", endpoint_); }
  [[nodiscard]] const Log& log() const { return log_; }

  int run(const Synthesizer& synthesizer, const std::function<void()>& on_listening) {
    Service service{settings_, synthesizer, log_};
    service_ = &service;
    SystemError error;
    acceptor_.listen(tcp::acceptor::max_listen_connections, error);
    check_listening(error);
    log_.write(LogLevel::Info, "listening",
               {{"url", url()},
                {"models", join(service.catalog.model_ids())},
                {"max_connections", settings_.limits.connections}});
    if (on_listening) on_listening();

    for (Worker& worker : workers_) work_.push_back(asio::make_work_guard(worker.context));
    accept();
    {
      std::vector<std::jthread> threads;
      for (std::size_t i = 1; i < workers_.size(); ++i) threads.emplace_back([this, i] { work(workers_[i]); });
      work(workers_.front());
    }
    log_.write(cut_short_ > 0 ? LogLevel::Warning : LogLevel::Info, "stopped", {{"requests_cut_short", cut_short_}});
    return cut_short_;
  }

  void drain() {
    asio::post(workers_.front().context, [this] {
      if (service_->draining.exchange(true)) return;
      log_.write(LogLevel::Info, "draining", {{"requests", service_->in_progress.load()}});
      for_each_connection(&Connection::on_drain);
      await_requests(Clock::now());
    });
  }

 private:
  void check_listening(const SystemError& error) const {
    if (error) fail(ErrorCode::Io, "cannot listen on ", endpoint_, ": ", error.message());
  }

  void work(Worker& worker) {
    while (!worker.context.stopped()) {
      try {
        worker.context.run();
      } catch (const std::exception& error) {
        log_.write(LogLevel::Error, "internal_error", {{"message", error.what()}});
      }
    }
  }

  void accept() {
    Worker& worker = workers_[accepted_++ % workers_.size()];
    acceptor_.async_accept(worker.context.get_executor(), [this, &worker](SystemError error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        // Most likely there is no descriptor left, and trying again at once would spin.
        log_.write(LogLevel::Warning, "accept_failed", {{"message", error.message()}});
        accept_timer_.expires_after(100ms);
        return accept_timer_.async_wait([this](SystemError) { accept(); });
      }
      accept();
      asio::post(worker.context, [this, &worker, accepted = std::move(socket)]() mutable {
        tune(accepted);
        serve_http(worker, *service_, std::move(accepted));
      });
    });
  }

  void for_each_connection(void (Connection::*act)()) {
    for (Worker& worker : workers_) {
      asio::post(worker.context, [&worker, act] {
        for (const auto& connection : std::vector(worker.connections.begin(), worker.connections.end())) {
          (*connection.*act)();
        }
      });
    }
  }

  // Connections are accepted meanwhile, so that a load balancer hears from /ready why it should look elsewhere.
  void await_requests(Clock::time_point since) {
    drain_timer_.expires_after(20ms);
    drain_timer_.async_wait([this, since](SystemError) {
      cut_short_ = service_->in_progress;
      if (cut_short_ > 0 && seconds_since(since) < settings_.limits.drain_seconds) return await_requests(since);
      acceptor_.close();
      for_each_connection(&Connection::close);
      work_.clear();
    });
  }

  Settings settings_;
  tcp::endpoint endpoint_;
  Log log_;
  std::deque<Worker> workers_;  // the first also accepts, on the thread that called run()
  std::vector<asio::executor_work_guard<Executor>> work_;
  tcp::acceptor acceptor_{workers_.front().context};
  Timer accept_timer_{workers_.front().context};
  Timer drain_timer_{workers_.front().context};
  Service* service_ = nullptr;
  std::size_t accepted_ = 0;
  int cut_short_ = 0;
};

Server::Server(Settings settings) : impl_(std::make_unique<Impl>(std::move(settings))) {}

Server::~Server() = default;

int Server::port() const { return impl_->endpoint().port(); }

std::string Server::url() const { return impl_->url(); }

int Server::run(const Synthesizer& synthesizer, const std::function<void()>& on_listening) {
  return impl_->run(synthesizer, on_listening);
}

void Server::drain() { impl_->drain(); }

void Server::warn(const std::string& message) {
  impl_->log().write(LogLevel::Warning, "warning", {{"message", message}});
}

}  // namespace quaver::server
