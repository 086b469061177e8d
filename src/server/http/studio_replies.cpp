#include "server/http/studio_replies.h"

#include <nlohmann/json.hpp>

#include "hub/hub.h"
#include "server/http/downloads.h"
#include "server/http/replies.h"
#include "web/files.h"

namespace quaver::server {
namespace {

constexpr const char* studio_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

std::string name_in_path(const HttpRequest& request) { return request.path.substr(request.path.rfind('/') + 1); }

// Hub ids, by the models' type.
std::map<std::string, std::string> models_on_demand(const Service& service) {
  const auto& ids = service.catalog.ids_on_demand();
  if (ids.empty()) return {};
  return {{"base", ids.at(ModelKind::Base)}, {"voice_design", ids.at(ModelKind::VoiceDesign)}};
}

std::unique_ptr<Reply> describe_studio(const Service& service) {
  const Settings& settings = service.settings;
  Json models = Json::object();
  for (const auto& [type, id] : models_on_demand(service)) {
    const Downloads::State download = settings.downloads ? settings.downloads->state(id) : Downloads::State();
    models[type] = {{"id", id},
                    {"on_disk", is_on_disk(id)},
                    {"downloading", download.running},
                    {"done_bytes", download.done_bytes},
                    {"total_bytes", download.total_bytes},
                    {"error", download.error}};
  }
  return ready_reply(json_piece({{"on_demand", models},
                                 {"app", settings.downloads != nullptr},
                                 {"read_only_voices", settings.read_only_voices}}));
}

}  // namespace

std::unique_ptr<Reply> studio_file(Service& /*service*/, HttpRequest& request, const Wake& /*wake*/) {
  const WebFile file = web_file(request.path == "/" ? "index.html" : name_in_path(request));
  if (file.content_type == nullptr) throw ApiError(Status::NotFound, "not_found", "the studio has no such file");
  const Head head{.headers = {{"Content-Type", file.content_type},
                              {"Content-Security-Policy", studio_policy},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-cache"}}};
  return ready_reply({head, std::string(file.bytes)});
}

std::unique_ptr<Reply> studio_state(Service& service, HttpRequest& /*request*/, const Wake& wake) {
  return reply_later(service, wake, [&service] { return describe_studio(service); });
}

std::unique_ptr<Reply> studio_download(Service& service, HttpRequest& request, const Wake& wake) {
  const auto models = models_on_demand(service);
  const auto model = models.find(name_in_path(request));
  if (!service.settings.downloads || model == models.end()) {
    throw ApiError(Status::NotFound, "not_found", "this server does not download that model; use `quaver pull`");
  }
  service.settings.downloads->start(model->second);
  return studio_state(service, request, wake);
}

}  // namespace quaver::server
