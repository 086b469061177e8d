#include "server/grpc/server.h"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>
#include <health.pb.h>
#include <tts.grpc.pb.h>

#include <thread>
#include <unordered_map>

#include "core/fail.h"
#include "server/grpc/calls.h"
#include "server/grpc/messages.h"

namespace quaver::server {
namespace {

namespace v1 = tts::v1;
using Context = grpc::CallbackServerContext;

class TtsService final : public v1::TtsService::CallbackService {
 public:
  TtsService(server::Service& service, std::function<Worker&()> choose_worker)
      : service_(service), choose_worker_(std::move(choose_worker)) {}

  grpc::ServerUnaryReactor* Synthesize(Context* context, const v1::SynthesizeRequest* request,
                                       v1::SynthesizeResponse* response) override {
    return speak_whole(site(context, "/tts.v1.TtsService/Synthesize"), *request, *response);
  }

  grpc::ServerWriteReactor<v1::AudioChunk>* SynthesizeStream(Context* context,
                                                             const v1::SynthesizeRequest* request) override {
    return speak_streamed(site(context, "/tts.v1.TtsService/SynthesizeStream"), *request);
  }

  grpc::ServerBidiReactor<v1::SynthesizeRequest, v1::AudioChunk>* SynthesizeLive(Context* context) override {
    return speak_live(site(context, "/tts.v1.TtsService/SynthesizeLive"));
  }

  grpc::ServerUnaryReactor* Health(Context* context, const v1::HealthRequest* /*request*/,
                                   v1::HealthResponse* health) override {
    return report(*context, "/tts.v1.TtsService/Health", [&] {
      health->set_status(service_.draining ? health->STATUS_NOT_SERVING : health->STATUS_SERVING);
      health->set_version(QUAVER_VERSION);
      health->set_uptime_seconds(static_cast<std::uint64_t>(seconds_since(service_.started)));
    });
  }

  grpc::ServerUnaryReactor* GetInfo(Context* context, const v1::InfoRequest* /*request*/,
                                    v1::InfoResponse* info) override {
    return report(*context, "/tts.v1.TtsService/GetInfo", [&] {
      check_key(service_.settings, *context);
      fill_info(service_, *info);
    });
  }

 private:
  CallSite site(Context* context, std::string_view route) { return {choose_worker_(), service_, *context, route}; }

  grpc::ServerUnaryReactor* report(Context& context, std::string_view route, const std::function<void()>& fill) {
    grpc::Status status;
    try {
      fill();
      record_answer(service_, "", route, Status::Ok, "");
    } catch (const std::exception&) {
      const ApiError error = current_error();
      record_answer(service_, "", route, error.status, error.code);
      status = status_for(error, context);
    }
    grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
    reactor->Finish(status);
    return reactor;
  }

  server::Service& service_;
  std::function<Worker&()> choose_worker_;
};

std::unique_ptr<grpc::Server> build_server(const Limits& limits, TtsService& service) {
#if GOOGLE_PROTOBUF_VERSION < 4'022'000
  // Their lines are not JSON, any client can cause them, and they may quote it.
  google::protobuf::SetLogHandler(nullptr);
  gpr_set_log_function([](gpr_log_func_args*) {});
#endif
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.RegisterService(&service);
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.text_message_bytes()));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS,
                             static_cast<int>(std::min(limits.idle_seconds * 1000, 2e9)));
  // Reflection alone takes a thread for each call.
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(32));
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) fail(ErrorCode::Io, "cannot start gRPC");
  server->GetHealthCheckService()->SetServingStatus(v1::TtsService::service_full_name(), true);
  return server;
}

// Counts gRPC's sockets among the connections. It does not tell when it closes one, so they have to be looked at.
class AdoptedSockets {
 public:
  explicit AdoptedSockets(Service& service) : service_(service) {}

  // False if there is no room for it.
  bool add(Socket& socket) {
    open_.erase(socket.native_handle());
    if (service_.connections >= service_.settings.limits.connections) return false;
    open_.try_emplace(socket.native_handle(), peer_of(socket.native_handle()), service_.connections);
    return true;
  }

  void forget_closed() {
    std::erase_if(open_, [](const auto& entry) {
      const std::optional<Peer> peer = peer_of(entry.first);
      return !peer || peer != entry.second.first;
    });
  }

 private:
  using Peer = asio::ip::tcp::endpoint;

  static std::optional<Peer> peer_of(int descriptor) {
    Peer peer;
    auto size = static_cast<socklen_t>(peer.capacity());
    if (getpeername(descriptor, peer.data(), &size) != 0) return std::nullopt;
    return peer;
  }

  Service& service_;
  std::unordered_map<int, std::pair<std::optional<Peer>, Counted>> open_;  // by descriptor
};

class RunningGrpc final : public GrpcServer {
 public:
  RunningGrpc(Service& service, Worker& home, std::function<Worker&()> choose_worker)
      : service_(service, std::move(choose_worker)),
        server_(build_server(service.settings.limits, service_)),
        stub_(server_->InProcessChannel({})),
        sockets_(service),
        timer_(home.context) {
    keep_awake();
  }

  void adopt(Socket socket) override {
    if (!sockets_.add(socket)) return;
    socket.non_blocking(true);
    grpc::AddInsecureChannelFromFd(server_.get(), socket.release());
  }

  void drain() override { server_->GetHealthCheckService()->Shutdown(); }

  void stop(std::function<void()> then) override {
    timer_.cancel();
    stopping_ = std::jthread([this, then = std::move(then)] {
      // Only reflection and watchers of health are left by now, and those never end by themselves.
      server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
      then();
    });
  }

 private:
  // After a second without work the threads of gRPC's callback API sleep for 100 ms, and a request would wait for them.
  void keep_awake() {
    timer_.expires_after(std::chrono::milliseconds(800));
    timer_.async_wait([this](SystemError cancelled) {
      if (cancelled || stopping_.joinable()) return;
      struct Check {
        grpc::ClientContext context;
        grpc::health::v1::HealthCheckRequest request;
        grpc::health::v1::HealthCheckResponse response;
      };
      const auto check = std::make_shared<Check>();
      stub_.UnaryCall(&check->context, "/grpc.health.v1.Health/Check", {}, &check->request, &check->response,
                      [check](const grpc::Status&) {});
      sockets_.forget_closed();
      keep_awake();
    });
  }

  TtsService service_;
  std::unique_ptr<grpc::Server> server_;
  grpc::TemplatedGenericStub<grpc::health::v1::HealthCheckRequest, grpc::health::v1::HealthCheckResponse> stub_;
  AdoptedSockets sockets_;
  Timer timer_;
  std::jthread stopping_;
};

}  // namespace

std::unique_ptr<GrpcServer> start_grpc(Service& service, Worker& home, std::function<Worker&()> choose_worker) {
  return std::make_unique<RunningGrpc>(service, home, std::move(choose_worker));
}

}  // namespace quaver::server
