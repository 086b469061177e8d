#include "server/server.h"

#include <sys/resource.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <deque>
#include <thread>

#include "core/fail.h"
#include "core/system.h"
#include "server/grpc/server.h"
#include "server/http/access.h"
#include "server/http/connection.h"
#include "server/listener.h"
#include "server/recordings.h"
#include "server/wyoming/connection.h"

namespace quaver::server {
namespace {

using namespace std::chrono_literals;

constexpr bool has_grpc = QUAVER_HAS_GRPC;

Settings checked_settings(Settings settings) {
  const auto check_host = [&settings](const std::string& host) {
    if (!listening_address(host).is_loopback()) check_public_host(settings, host);
  };
  check_host(settings.host);
  if (settings.grpc.enabled) check_host(settings.grpc.host);
  if (settings.grpc.enabled && !has_grpc) fail(ErrorCode::InvalidArgument, "this build has no gRPC: see QUAVER_GRPC");
  check_access_settings(settings);
  if (settings.fixed_frames > settings.limits.frames) {
    fail(ErrorCode::InvalidArgument, "expected ", settings.limits.frames, " fixed frames at most");
  }
  check_media_settings(settings);
  return settings;
}

// Raises the process's limit on descriptors as far as it may go.
int possible_connections() {
  constexpr rlim_t spare = 64;  // for files, and for connections that are being refused
  allow_many_sockets();
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur, spare + 1, 1 << 30) - spare);
}

}  // namespace

class Server::Impl {
 public:
  explicit Impl(Settings settings)
      : settings_(checked_settings(std::move(settings))),
        log_(settings_.log_level),
        workers_(settings_.io_threads > 0 ? settings_.io_threads : std::max(usable_cores() / 4, 1)),
        http_(workers_.front().context, log_, settings_.host, settings_.port),
        grpc_(listener_for(settings_.grpc)),
        wyoming_(listener_for(settings_.wyoming)) {
    settings_.limits.connections = std::min(settings_.limits.connections, possible_connections());
  }

  [[nodiscard]] std::string url() const { return concat("http://", http_.endpoint()); }
  [[nodiscard]] std::string grpc_address() const { return grpc_ ? concat(grpc_->endpoint()) : ""; }
  [[nodiscard]] std::string wyoming_url() const { return wyoming_ ? concat("tcp://", wyoming_->endpoint()) : ""; }
  [[nodiscard]] const Log& log() const { return log_; }

  int run(const Synthesizer& synthesizer, const std::function<void()>& on_listening) {
    Service service{settings_, synthesizer, log_};
    service_ = &service;
    listen(http_, serve_http);
    if (wyoming_) listen(*wyoming_, serve_wyoming);
    const std::unique_ptr<GrpcServer> grpc_server = listen_for_grpc();
    grpc_server_ = grpc_server.get();
    log_.write(LogLevel::Info, "listening",
               {{"url", url()},
                {"grpc", grpc_address()},
                {"wyoming", wyoming_url()},
                {"models", join(service.catalog.model_ids())},
                {"max_connections", settings_.limits.connections}});
    if (on_listening) on_listening();

    for (Worker& worker : workers_) work_.push_back(asio::make_work_guard(worker.context));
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
      if (grpc_server_ != nullptr) grpc_server_->drain();
      for_each_connection(&Connection::on_drain);
      await_requests(Clock::now());
    });
  }

 private:
  std::optional<Listener> listener_for(const Protocol& protocol) {
    if (!protocol.enabled) return std::nullopt;
    return std::make_optional<Listener>(workers_.front().context, log_, protocol.host, protocol.port);
  }

  Worker& next_worker() { return workers_[turn_++ % workers_.size()]; }

  void listen(Listener& listener, void (*serve)(Worker&, Service&, Socket)) {
    listener.listen({[this]() -> Worker& { return next_worker(); },
                     [this, serve](Worker& worker, Socket socket) {
                       asio::post(worker.context, [this, serve, &worker, accepted = std::move(socket)]() mutable {
                         serve(worker, *service_, std::move(accepted));
                       });
                     }});
  }

  std::unique_ptr<GrpcServer> listen_for_grpc() {
    if constexpr (has_grpc) {
      if (!grpc_) return nullptr;
      auto server = start_grpc(*service_, workers_.front(), [this]() -> Worker& { return next_worker(); });
      grpc_->listen({[this]() -> Worker& { return workers_.front(); },
                     [this](Worker&, Socket socket) { grpc_server_->adopt(std::move(socket)); }});
      return server;
    }
    return nullptr;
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
      stop();
    });
  }

  void stop() {
    http_.close();
    if (grpc_) grpc_->close();
    if (wyoming_) wyoming_->close();
    for_each_connection(&Connection::close);
    if (grpc_server_ == nullptr) return work_.clear();
    grpc_server_->stop([this] { asio::post(workers_.front().context, [this] { work_.clear(); }); });
  }

  Settings settings_;
  Log log_;
  std::deque<Worker> workers_;  // the first also accepts, on the thread that called run()
  std::vector<asio::executor_work_guard<Executor>> work_;
  Listener http_;
  std::optional<Listener> grpc_;
  std::optional<Listener> wyoming_;
  Timer drain_timer_{workers_.front().context};
  Service* service_ = nullptr;
  GrpcServer* grpc_server_ = nullptr;
  std::atomic<std::size_t> turn_ = 0;
  int cut_short_ = 0;
};

Server::Server(Settings settings) : impl_(std::make_unique<Impl>(std::move(settings))) {}

Server::~Server() = default;

std::string Server::url() const { return impl_->url(); }

std::string Server::announcement() const {
  std::string lines = concat("Listening on ", url(), '\n');
  if (const std::string at = impl_->grpc_address(); !at.empty()) lines += concat("Listening for gRPC on ", at, '\n');
  if (const std::string at = impl_->wyoming_url(); !at.empty()) lines += concat("Listening for Wyoming on ", at, '\n');
  return lines;
}

int Server::run(const Synthesizer& synthesizer, const std::function<void()>& on_listening) {
  return impl_->run(synthesizer, on_listening);
}

void Server::drain() { impl_->drain(); }

void Server::warn(const std::string& message) {
  impl_->log().write(LogLevel::Warning, "warning", {{"message", message}});
}

}  // namespace quaver::server
