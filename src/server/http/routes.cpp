#include "server/http/routes.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "audio/encoder.h"
#include "core/fail.h"
#include "server/http/access.h"
#include "server/http/normalize_reply.h"
#include "server/http/openapi.h"
#include "server/http/replies.h"
#include "server/http/speech_replies.h"
#include "server/http/studio_replies.h"
#include "server/http/voice_replies.h"

namespace quaver::server {
namespace {

template <Piece (*report)(Service&)>
std::unique_ptr<Reply> reply_with(Service& service, HttpRequest& /*request*/, const Wake& /*wake*/) {
  return ready_reply(report(service));
}

const char* phase(bool draining) { return draining ? "draining" : "ready"; }

Piece health(Service& service) { return json_piece({{"alive", true}, {"phase", phase(service.draining)}}); }

Piece ready(Service& service) {
  const bool draining = service.draining;
  return json_piece({{"ready", !draining}, {"phase", phase(draining)}}, draining ? Status::Unavailable : Status::Ok);
}

Json model_list(const Service& service) {
  const auto loaded = std::chrono::system_clock::now() - (Clock::now() - service.started);
  const auto created = duration_cast<std::chrono::seconds>(loaded.time_since_epoch()).count();
  Json list = Json::array();
  for (const std::string& id : service.catalog.model_ids()) {
    list.push_back({{"id", id}, {"name", id}, {"object", "model"}, {"created", created}, {"owned_by", "quaver"}});
  }
  return list;
}

Piece models(Service& service) { return json_piece({{"object", "list"}, {"data", model_list(service)}}); }

Piece audio_models(Service& service) { return json_piece({{"models", model_list(service)}}); }

Json describe_limits(const Limits& limits) {
  return {{"header_bytes", limits.header_bytes},
          {"body_bytes", limits.body_bytes},
          {"upload_bytes", limits.upload_bytes},
          {"uploads", limits.uploads},
          {"voices", limits.voices},
          {"json_depth", limits.json_depth},
          {"input_characters", limits.input_characters},
          {"instruction_characters", limits.instruction_characters},
          {"frames", limits.frames},
          {"batch_items", limits.batch_items},
          {"buffered_bytes", limits.buffered_bytes},
          {"message_bytes", limits.message_bytes},
          {"live_characters", limits.live_characters},
          {"live_events", limits.live_events},
          {"connections", limits.connections},
          {"waiting_streams", limits.waiting_streams},
          {"wait_seconds", limits.wait_seconds},
          {"buffered_wait_seconds", limits.buffered_wait_seconds},
          {"input_seconds", limits.input_seconds},
          {"stall_seconds", limits.stall_seconds},
          {"idle_seconds", limits.idle_seconds},
          {"drain_seconds", limits.drain_seconds}};
}

Json describe_model(const Service& service, int index) {
  const ModelInfo& model = service.synthesizer.models()[index];
  const std::string default_voice = service.catalog.find_voice(index, "");
  Json described{{"id", service.catalog.model_ids()[index]},
                 {"type", model.type},
                 {"size", model.size},
                 {"sample_rate", model.sample_rate},
                 {"takes_instruct", model.takes_instruct},
                 {"default_voice", default_voice.empty() ? model.default_voice : default_voice},
                 {"voices", Json::array()},
                 {"languages", Json::array()}};
  for (const VoiceInfo& voice : model.voices) described["voices"].push_back(voice.name);
  for (const LanguageInfo& language : model.languages) described["languages"].push_back(language.name);
  return described;
}

Piece info(Service& service) {
  const DeviceInfo& device = service.device;
  const Load load = service.synthesizer.load();
  Json facts{
      {"name", "quaver"},
      {"version", QUAVER_VERSION},
      {"uptime_seconds", static_cast<std::int64_t>(seconds_since(service.started))},
      {"device", {{"processor", device.processor}, {"kernels", device.kernels}, {"threads", device.threads}}},
      {"load", {{"running", load.running}, {"waiting", load.waiting}, {"real_time_share", load.real_time_share}}},
      {"voice_aliases", service.catalog.voice_aliases()},
      {"limits", describe_limits(service.settings.limits)}};
  for (int i = 0; i < std::ssize(service.synthesizer.models()); ++i)
    facts["models"].push_back(describe_model(service, i));
  for (const AudioFormat& format : audio_formats()) facts["formats"].push_back(format.name);
  if (service.settings.fixed_frames) facts["fixed_frames"] = *service.settings.fixed_frames;
  return json_piece(facts);
}

Piece metrics(Service& service) {
  return {Head{Status::Ok, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}},
          service.metrics.report(service.synthesizer.load(), service.device.max_streams, service.connections)};
}

Piece openapi(Service& service) { return json_piece(openapi_document(service.settings)); }

constexpr auto all_routes = std::to_array<Route>({
    {"POST", "/v1/audio/speech", RouteKind::Speech, reply_with_speech, "Speak a text"},
    {"POST", "/v1/audio/speech/batch", RouteKind::Speech, reply_with_batch, "Speak several texts"},
    {"GET", "/v1/audio/speech/ws", RouteKind::Speech, nullptr, "Speak live text, over a WebSocket"},
    {"POST", "/v1/audio/normalize", RouteKind::Speech, reply_with_sentences, "Show a text as it would be spoken"},
    {"GET", "/v1/models", RouteKind::Open, reply_with<models>, "List the models"},
    {"GET", "/v1/audio/models", RouteKind::Open, reply_with<audio_models>, "List the models, for Open WebUI"},
    {"GET", "/v1/audio/voices", RouteKind::Open, list_voices, "List the voices"},
    {"POST", "/v1/audio/voices", RouteKind::Voices, upload_voice, "Save a voice, or replace it"},
    {"DELETE", "/v1/audio/voices/{name}", RouteKind::Voices, delete_voice, "Delete a saved voice"},
    {"GET", "/health", RouteKind::Open, reply_with<health>, "Whether the server is alive"},
    {"GET", "/ready", RouteKind::Open, reply_with<ready>, "Whether the server takes new speech"},
    {"GET", "/info", RouteKind::Report, reply_with<info>, "The version, device, models, load and limits"},
    {"GET", "/metrics", RouteKind::Report, reply_with<metrics>, "Metrics, for Prometheus"},
    {"GET", "/openapi.json", RouteKind::Report, reply_with<openapi>, "This description"},
    {"GET", "/", RouteKind::Open, studio_file},
    {"GET", "/studio/{name}", RouteKind::Open, studio_file},
    {"GET", "/studio/api/state", RouteKind::Report, studio_state},
    {"POST", "/studio/api/downloads/{name}", RouteKind::Report, studio_download},
});

std::string allowed_methods(const Route& route) {
  std::vector<std::string_view> methods;
  for (const Route& other : all_routes) {
    if (other.path == route.path) methods.push_back(other.method == "GET" ? "GET, HEAD" : other.method);
  }
  return join(methods);
}

bool takes_method(const Route& route, std::string_view method) {
  return route.method == (method == "HEAD" ? "GET" : method);
}

bool has_path(const Route& route, std::string_view path) {
  const std::size_t name = route.path.find('{');
  if (name == path.npos) return path == route.path;
  return path.starts_with(route.path.substr(0, name)) && path.find('/', name) == path.npos;
}

// A browser asks with OPTIONS, and without the key, whether a page may send its request.
bool is_preflight(const HttpRequest& request) { return request.method == "OPTIONS" && request.origin; }

}  // namespace

std::span<const Route> routes() { return all_routes; }

const Route* find_route(std::string_view method, std::string_view path) {
  const Route* found = nullptr;
  for (const Route& route : all_routes) {
    if (has_path(route, path) && (found == nullptr || takes_method(route, method))) found = &route;
  }
  return found;
}

void admit(const Service& service, const Route* route, const HttpRequest& request) {
  check_site(service.settings, request);
  if (route != nullptr && is_preflight(request)) return;
  if ((route == nullptr || route->kind != RouteKind::Open) && !has_key(service.settings, request)) {
    throw invalid_api_key();
  }
  if (route == nullptr) {
    throw ApiError(Status::NotFound, "not_found",
                   "there is no such route; speech is at POST /v1/audio/speech, and /openapi.json lists the rest");
  }
  if (!takes_method(*route, request.method)) {
    throw ApiError(Status::MethodNotAllowed, "method_not_allowed",
                   concat(route->path, " takes ", allowed_methods(*route)));
  }
  if (route->kind == RouteKind::Voices && service.settings.read_only_voices) {
    throw ApiError(Status::Forbidden, "voices_read_only", "the server was started with --read-only-voices");
  }
  if ((route->kind == RouteKind::Speech || route->kind == RouteKind::Voices) && service.draining) throw shutting_down();
}

std::unique_ptr<Reply> answer(Service& service, const Route& route, HttpRequest& request, const Wake& wake) {
  if (is_preflight(request)) return ready_reply(Piece{Head{Status::NoContent}});
  if (route.handler == nullptr)
    throw ApiError(Status::UpgradeRequired, "upgrade_required", "this route is a WebSocket");
  return route.handler(service, request, wake);
}

Piece error_piece(const ApiError& error, const Route* route) {
  Piece piece = json_piece({{"error", error_object(error)}}, error.status);
  Headers& headers = piece.head->headers;
  if (error.status == Status::TooManyRequests || error.status == Status::Unavailable)
    headers.emplace_back("Retry-After", "1");
  if (error.status == Status::Unauthorized) headers.emplace_back("WWW-Authenticate", "Bearer");
  if (error.status == Status::MethodNotAllowed) headers.emplace_back("Allow", allowed_methods(*route));
  if (error.status == Status::UpgradeRequired) headers.emplace_back("Upgrade", "websocket");
  return piece;
}

}  // namespace quaver::server
