#include <fmt/ranges.h>
#include <openssl/rand.h>

#include <array>
#include <memory>

#include "app_front.h"
#include "commands.h"
#include "console.h"
#include "model_options.h"
#include "server/http/downloads.h"
#include "server/server.h"

namespace quaver::cli {
namespace {

// Browsers keep the studio's history by port, so the app comes back to one where it can.
constexpr int usual_app_port = 18437;

struct AppOptions {
  SynthesizerOptions synthesizer{.max_streams = 4, .downloads_on_demand = false};
  int port = usual_app_port;
  bool browser = false;
};

std::string random_key() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) fail(ErrorCode::Io, "the system gives no random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::unique_ptr<server::Server> on_free_port(server::Settings settings) {
  try {
    return std::make_unique<server::Server>(settings);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Io) throw;
    settings.port = 0;
    return std::make_unique<server::Server>(settings);
  }
}

void serve_studio(const AppOptions& options, AppFront& front) {
  SynthesizerOptions chosen = options.synthesizer;
  ModelSource source = chosen_model(chosen);
  source.on_download = [&](const DownloadProgress& progress) {
    chosen.model.on_download(progress);
    front.show_download(progress);
  };
  front.show_step("Looking for the model");
  pull_model(source);
  front.show_step("Loading the model");
  const Synthesizer synthesizer(chosen);

  server::Settings settings{.port = options.port, .api_key = random_key(), .log_level = server::LogLevel::Warning};
  if (!chosen.model.name.empty()) settings.model_sources = {chosen.model.name};
  settings.limits.wait_seconds = settings.limits.buffered_wait_seconds;
  settings.downloads = std::make_shared<server::Downloads>();
  const auto server = on_free_port(settings);
  server->run(synthesizer, [&] {
    print(concat("Listening on ", server->url(), '\n'));
    front.show_studio(concat(server->url(), "/#key=", settings.api_key));
  });
}

}  // namespace

void add_app(Command& root) {
  const auto options = std::make_shared<AppOptions>();
  Command command = root.subcommand("app", "Open the studio in a window, over a private server");
  command.flag("--browser", options->browser, "Use the default browser in place of a window");
  command.number("--port", options->port, 0,
                 concat("On 127.0.0.1; any free one if it is 0 or taken (default: ", usual_app_port, ")"));
  add_synthesizer_options(command, options->synthesizer);
  command.action([options] {
    const std::unique_ptr<AppFront> front = open_app_front(options->browser);
    for (;;) {
      try {
        serve_studio(*options, *front);
        return ExitStatus::Success;
      } catch (const std::exception& error) {
        if (!front->offer_retry(error.what())) throw;
      }
    }
  });
}

}  // namespace quaver::cli
