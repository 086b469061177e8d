#include <algorithm>
#include <memory>

#include "commands.h"
#include "console.h"
#include "model_options.h"
#include "serve_config.h"
#include "server/server.h"
#include "signals.h"
#include "text/language.h"
#include "text_options.h"

namespace quaver::cli {
namespace {

using server::LogLevel;

struct ServeOptions {
  server::Settings settings;
  SynthesizerOptions synthesizer{.model = reported_source(), .calibrate = true, .downloads_on_demand = false};
  std::string config;
};

void add_list(Command& command, const std::string& names, const std::string& value_name, std::vector<std::string>& list,
              const std::string& help) {
  const auto take = [&list](const std::string& value) {
    if (value.empty()) fail(ErrorCode::InvalidArgument, "the value is empty");
    list.push_back(value);
  };
  command.option(names, value_name, help + "; repeatable", take).repeatable();
}

void add_aliases(Command& command, const std::string& name, const std::string& value_name,
                 std::map<std::string, std::string>& aliases, const std::string& help) {
  const auto take = [&aliases, value_name](const std::string& value) {
    const std::size_t split = value.find('=');
    if (split == 0 || split >= value.size() - 1 || value.empty()) {
      fail(ErrorCode::InvalidArgument, "expected ", value_name, ", got \"", value, "\"");
    }
    aliases[value.substr(0, split)] = value.substr(split + 1);
  };
  command.option(name, value_name, help + "; repeatable", take).repeatable();
}

void add_access_options(Command& command, server::Settings& settings) {
  command.section("Access");
  command.text("--host", "ADDRESS", settings.host, "Where to listen (default: 127.0.0.1)");
  command.number("--port", settings.port, 0, "0 for any free one (default: 8000)");
  command.text("--api-key", "KEY", settings.api_key,
               "The bearer token that clients need; better set as QUAVER_API_KEY");
  command.flag("--no-api-key", settings.no_api_key, "Let other machines in without a key");
  add_list(command, "--allow-host", "NAME", settings.allowed_hosts, "A Host that needs no key");
  add_list(command, "--allow-origin", "ORIGIN", settings.allowed_origins, "A site whose pages may use the server");
  add_list(command, "--allow-media-host", "HOST[:PORT]", settings.media_hosts, "Where ref_audio may be fetched from");
  add_list(command, "--allow-media-dir", "DIR", settings.media_dirs, "Where ref_audio may be read from");
  command.flag("--read-only-voices", settings.read_only_voices, "Refuse to save or delete voices");
}

void add_protocol(Command& command, const std::string& flag, server::Protocol& protocol, const std::string& help) {
  command.flag(flag, protocol.enabled, help);
  command.text(flag + "-host", "ADDRESS", protocol.host, concat("Where ", flag, " listens (default: 127.0.0.1)"));
  command.number(flag + "-port", protocol.port, 0, concat("0 for any free one (default: ", protocol.port, ")"));
}

void add_speech_options(Command& command, ServeOptions& options) {
  server::Settings& settings = options.settings;
  command.section("Models");
  add_list(command, "--model,-m", "NAME", settings.model_sources, "A folder, a hub id or a short name");
  add_list(command, "--model-id", "ID", settings.model_ids, "What clients call each model, in order");
  add_aliases(command, "--model-alias", "NAME=ID", settings.model_aliases, "As in tts-1-hd=1.7b");
  command.text("--voices-dir", "DIR", settings.voices_dir, "The saved voices (default: ~/.local/share/quaver/voices)");
  add_device_options(command, options.synthesizer);

  command.section("Speech, where a request does not say");
  command.text("--voice", "NAME", settings.voice, "A preset or a saved voice");
  add_aliases(command, "--voice-alias", "NAME=VOICE", settings.voice_aliases, "As in alloy=serena");
  command.text("--language", "NAME", settings.language, "A name or an ISO code (default: auto)");
  command.text("--instruct", "TEXT", settings.instruct, "For the models that take an instruction");
  add_dictionary_option(command, settings.dictionary);
  command.number("--fixed-frames", settings.fixed_frames, 1, "Make exactly this many frames, for benchmarks");
}

void add_limit_options(Command& command, ServeOptions& options) {
  server::Limits& limits = options.settings.limits;
  const auto add = [&command](const char* name, auto& limit, auto least, const char* help) {
    command.number(name, limit, least, concat(help, " (default: ", limit, ")"));
  };
  command.section("Limits");
  command.number("--unload-after", options.synthesizer.unload_after_seconds, 0.001,
                 "Free the models' memory after this many idle seconds; the next request loads them again");
  command.number("--max-streams", options.synthesizer.max_streams, 1,
                 "Streams that are generated together (default: 32 on a CPU, 64 on a GPU)");
  add("--max-waiting", limits.waiting_streams, 1, "Streams in the queue");
  add("--max-connections", limits.connections, 1, "Open connections");
  add("--max-characters", limits.input_characters, 1, "Of a request's text");
  add("--max-uploads", limits.uploads, 1, "Recordings that are taken in at once");
  add("--max-voices", limits.voices, 1, "Saved voices, past which an upload is refused");
  add("--max-wait", limits.wait_seconds, 0.0, "Seconds that a streamed request waits for its turn");
  add("--max-buffered-wait", limits.buffered_wait_seconds, 0.0, "The same for one that is not streamed");
  add("--input-timeout", limits.input_seconds, 0.1, "Seconds for a request to arrive, and between live messages");
  add("--stall-timeout", limits.stall_seconds, 0.1, "Seconds that a client may go without reading");
  add("--idle-timeout", limits.idle_seconds, 0.1, "Seconds between a connection's requests");
  add("--drain-timeout", limits.drain_seconds, 0.0, "Seconds for speech to finish after SIGTERM");
}

SynthesizerOptions synthesizer_options(const ServeOptions& options) {
  SynthesizerOptions chosen = options.synthesizer;
  const std::vector<std::string>& names = options.settings.model_sources;
  chosen.voices_dir = options.settings.voices_dir;
  chosen.default_language = options.settings.language;
  if (!names.empty()) chosen.model.name = names.front();
  for (std::size_t i = 1; i < names.size(); ++i) {
    chosen.more_models.push_back(chosen.model);
    chosen.more_models.back().name = names[i];
  }
  return chosen;
}

ExitStatus serve(const ServeOptions& options) {
  server::Server server(options.settings);
  SynthesizerOptions chosen = synthesizer_options(options);
  chosen.on_warning = [&server](const std::string& message) { server.warn(message); };
  if (!chosen.default_language.empty()) spoken_language(chosen.default_language, describe_model(chosen_model(chosen)));
  show_progress("Loading the model");
  const Synthesizer synthesizer(chosen);
  clear_progress();
  note_reservation(synthesizer.device());

  const GracefulStop stop([&server] { server.drain(); });
  const int cut_short = server.run(synthesizer, [&server] { print(server.announcement()); });
  return cut_short > 0 ? ExitStatus::Failure : ExitStatus::Success;
}

}  // namespace

void add_serve(Command& root) {
  const auto options = std::make_shared<ServeOptions>();
  server::Settings& settings = options->settings;
  Command command = root.subcommand("serve", "Serve speech over HTTP and WebSocket, with OpenAI's API");
  command.text("--config,-c", "FILE", options->config,
               "A JSON object of these options. A variable such as QUAVER_MAX_STREAMS overrides it");
  command.choice("--log-level", settings.log_level,
                 {{"debug", LogLevel::Debug},
                  {"info", LogLevel::Info},
                  {"warning", LogLevel::Warning},
                  {"error", LogLevel::Error}},
                 "Default: info");
  command.number("--io-threads", settings.io_threads, 0,
                 "For connections and encoding (default: 0, one per four cores)");
  add_access_options(command, settings);
  command.section("Other protocols");
  add_protocol(command, "--grpc", settings.grpc, "Serve gRPC too, with the same key");
  add_protocol(command, "--wyoming", settings.wyoming, "Serve Home Assistant too; Wyoming has no key");
  add_speech_options(command, *options);
  add_limit_options(command, *options);
  command.action([options, command] {
    complete_options(command, options->config);
    return serve(*options);
  });
}

}  // namespace quaver::cli
