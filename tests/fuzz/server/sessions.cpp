#include <nlohmann/json.hpp>
#include <thread>

#include "core/scratch.h"
#include "fuzz/fuzz.h"
#include "server/websocket/session.h"
#include "server/wyoming/session.h"
#include "simulation/backends.h"
#include "test_model/test_model.h"

namespace quaver::fuzz {
namespace {

using server::Json;

// On a back end that computes nothing, and with limits that a short input can reach.
class TestService {
 public:
  static server::Service& get() {
    static TestService one;
    return one.service_;
  }

 private:
  [[nodiscard]] ModelSource model(const char* name, const TestModelOptions& options) const {
    make_test_model(folder_.path() / name, options);
    return {.name = folder_.path() / name};
  }

  TemporaryFolder folder_;
  server::Settings settings_{.voices_dir = folder_.path() / "voices",
                             .fixed_frames = 1,
                             .limits = {.upload_bytes = 1000,
                                        .input_characters = 200,
                                        .instruction_characters = 50,
                                        .frames = 3,
                                        .message_bytes = 500,
                                        .live_characters = 200,
                                        .live_events = 6,
                                        .wait_seconds = 3600}};
  Synthesizer synthesizer_{
      {.model = model("presets", {.size = "tiny-wide"}),
       .more_models = {model("base", {.type = "base"})},
       .voices_dir = settings_.voices_dir},
      std::make_unique<simulation::SimulatedBackend>(simulation::FrameCost(), [](double /*seconds*/) {})};
  server::Log log_{server::LogLevel::Error};
  server::Service service_{settings_, synthesizer_, log_};
};

// A recording that is not in the message would name some file or host.
bool points_outside(std::string_view message) {
  const Json event = Json::parse(message, nullptr, false);
  if (!event.is_object()) return false;
  for (const char* place : {"/ref_audio", "/references/0/audio_path"}) {
    const Json::json_pointer pointer(place);
    const auto* address = event.contains(pointer) ? event[pointer].get_ptr<const std::string*>() : nullptr;
    if (address != nullptr && !address->starts_with("data:")) return true;
  }
  return false;
}

class WebSocketClient {
 public:
  void send(std::string_view line) {
    if (line == "silence") {
      if (!session_.close_code() && session_.patience_seconds()) session_.on_silence();
    } else if (line == "drain") {
      session_.on_drain();
    } else if (line.empty()) {
      read_while([&] { return !session_.close_code() && !session_.patience_seconds(); });
    } else if (!points_outside(line) && session_.expect(line.size())) {
      session_.receive({.bytes = std::string(line), .binary = line == "binary"});
      read_while([&] { return session_.is_configuring(); });
    }
  }

 private:
  template <class Waits>
  void read_while(const Waits& waits) {
    do {
      while (const std::optional<server::Message> message = session_.next()) take(*message);
      std::this_thread::yield();
    } while (waits());
  }

  void take(const server::Message& message) {
    check(!failed_, "nothing follows an error");
    if (message.binary) {
      check(started_, "audio comes inside a response");
      ++chunks_;
      return;
    }
    const Json event = Json::parse(message.bytes);
    const std::string type = event.at("type");
    if (type == "response.started") check(!std::exchange(started_, true), "a response starts once");
    if (type == "response.done") {
      check(event.at("audio_chunks") == std::exchange(chunks_, 0), "the chunks are counted");
      started_ = false;
    }
    if (type == "error") {
      failed_ = true;
      check(session_.close_code().has_value(), "an error closes the socket");
      // The back end never ends an utterance.
      check(session_.close_code() != server::CloseCode::InternalError || event.at("error").at("code") == "frame_limit",
            "no message makes the server fail: ", message.bytes);
    }
  }

  server::Session session_{TestService::get(), [] {}};
  bool started_ = false;
  bool failed_ = false;
  int chunks_ = 0;
};

// A message on each line. An empty one waits for the response.
void run_websocket(std::string_view input) {
  WebSocketClient client;
  std::istringstream lines{std::string(input)};
  for (std::string line; std::getline(lines, line);) client.send(line);
}

std::vector<std::string> websocket_seeds() {
  const std::string response = R"(
{"type":"input_text.append","sequence":0,"text":"Hi, 2 <break/>"}
{"type":"input_text.flush","sequence":1}
{"type":"input_text.end","sequence":2}

)";
  const Json by_type = {{"string", "auto"}, {"boolean", true}, {"integer", 2}, {"number", 0.5}, {"array", {0.5, 1}}};
  std::vector<Json> starts = {{{"ref_audio", "data:audio/wav;base64,AAAA"}, {"ref_text", "Hi."}},
                              {{"references", {{{"audio_path", "data:,"}, {"text", "Hi."}}}}},
                              {{"speaker_embedding", std::vector<int>(64, 1)}, {"task_type", "Base"}},
                              {{"voice", {{"id", "alloy"}}}, {"model", "tts-1"}, {"language", "ru"}},
                              {{"dictionary", "Hi = Ho"}, {"extra_params", {{"top_k", -1}}}}};
  const Json fields = server::speech_request_schema(server::Channel::WebSocket).at("properties");
  for (const auto& [name, field] : fields.items()) {
    starts.push_back({{name, by_type.value(field.value("type", ""), Json())}});
  }
  for (const Json& format : fields.at("response_format").at("enum")) {
    starts.push_back({{"response_format", format}, {"sample_rate", 16000}});
  }
  std::vector<std::string> seeds;
  for (Json& start : starts) {
    start["type"] = "request.start";
    seeds.push_back(start.dump() + response);
  }
  for (const char* ending : {R"({"type":"response.cancel"})", "silence", "drain", "binary"}) {
    seeds.push_back(concat(R"({"type":"request.start","keep_open":true})", '\n', ending, response, response));
  }
  return seeds;
}

// The events as text, and then the code of the error, if there is one.
std::string wyoming_events(std::string_view bytes, std::size_t piece, std::size_t max_bytes) {
  server::WyomingParser parser(max_bytes, server::Limits().json_depth);
  std::string found;
  try {
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      parser.feed(bytes.substr(at, piece));
      while (const auto event = parser.next()) found += server::wyoming_head(event->type, event->data);
      check(parser.unparsed_bytes() <= max_bytes, "the parser holds no more than its limit");
    }
  } catch (const server::ApiError& error) {
    found += concat("refused as ", error.code);
  }
  return found;
}

// The size of the pieces, then the client's bytes.
void run_wyoming(std::string_view input) {
  const std::size_t piece = 1 + take_byte(input);
  constexpr std::size_t max_bytes = 200;
  check(wyoming_events(input, piece, max_bytes) == wyoming_events(input, input.size(), max_bytes),
        "the cuts change nothing");

  server::WyomingSession session(TestService::get(), [] {});
  std::string answers;
  for (std::size_t at = 0; at < input.size(); at += piece) {
    session.receive(input.substr(at, piece));
    for (std::string more; !(more = session.next()).empty() || !session.patience_left(); std::this_thread::yield()) {
      answers += more;
    }
  }
  const std::string events = wyoming_events(answers, answers.size(), answers.size());
  check(events.empty() || events.ends_with('\n') || events.ends_with('}'), "the answers are events: ", events);
  for (const char* code : {"internal_error", "generation_failed"}) {
    check(!session.failed() || events.find(concat(R"({"code":")", code, R"(","text")")) == std::string::npos,
          "no message makes the server fail: ", events);
  }
}

std::vector<std::string> wyoming_seeds() {
  using server::wyoming_head;
  const Json speech = {
      {"text", "Hi, 2 <break/>"}, {"text_format", "ssml"}, {"voice", {{"name", "alloy-en"}, {"language", "en"}}}};
  const auto in_header = [](const char* type, const Json& data) {
    return Json{{"type", type}, {"data", data}}.dump() + '\n';
  };
  return {"\3" + wyoming_head("describe", {}), "\1" + wyoming_head("ping", {{"text", "a"}}, 3) + "abc",
          "\7" + wyoming_head("synthesize", speech) + wyoming_head("ping", {}),
          "\xFF" + in_header("synthesize", speech),
          "\x20" + in_header("synthesize-start", {{"voice", speech["voice"]}}) +
              in_header("synthesize-chunk", {{"text", "Hi. "}}) + in_header("synthesize", {{"text", "Hi. "}}) +
              wyoming_head("synthesize-stop", {})};
}

const Target wyoming("wyoming", run_wyoming, wyoming_seeds);
const Target websocket("websocket", run_websocket, websocket_seeds);

}  // namespace
}  // namespace quaver::fuzz
