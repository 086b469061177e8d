#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "quaver/options.h"

namespace quaver::server {

class Downloads;  // server/http/downloads.h

enum class LogLevel { Debug, Info, Warning, Error };

struct Limits {
  std::size_t header_bytes = 16 << 10;
  std::size_t body_bytes = 1 << 20;
  std::size_t upload_bytes = 16 << 20;  // of a body or a message that may carry a recording
  int uploads = 16;                     // that are arriving, and as many again that are being read
  std::size_t voices = 1000;
  int json_depth = 16;
  std::size_t input_characters = 16'384;  // of a complete text
  std::size_t instruction_characters = 4096;
  int frames = 32'768;
  std::size_t batch_items = 32;
  std::size_t buffered_bytes = 256 << 20;  // of audio that one reply holds back until it is complete

  std::size_t message_bytes = 65'536;    // of one WebSocket message
  std::size_t live_characters = 65'536;  // of one response to live text
  int live_events = 65'536;

  int connections = 10'000;
  int waiting_streams = 1024;
  double wait_seconds = 2;  // for a live stream to be admitted
  double buffered_wait_seconds = 120;

  double input_seconds = 30;  // for a request to arrive, and between the messages of live text
  double stall_seconds = 60;  // for a client to read anything
  double idle_seconds = 130;  // between requests; LiveKit keeps a connection for 120
  double drain_seconds = 30;

  // Of one message of gRPC or Wyoming.
  [[nodiscard]] std::size_t text_message_bytes() const {
    return std::min(body_bytes + 4 * input_characters, upload_bytes);
  }
};

// A protocol that has a port of its own.
struct Protocol {
  bool enabled = false;
  std::string host = "127.0.0.1";
  int port = 0;
};

struct Settings {
  std::string host = "127.0.0.1";
  int port = 8000;  // 0 for any free one
  Protocol grpc{.port = 50051};
  Protocol wyoming{.port = 10200};
  std::string api_key;
  bool no_api_key = false;  // other machines may connect without a key
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_origins;
  // Where a request's recording may come from, other than the request itself.
  std::vector<std::string> media_hosts;
  std::vector<std::string> media_dirs;

  std::string voices_dir;  // the synthesizer's
  bool read_only_voices = false;

  // Both follow the order of Synthesizer::models, and may stop short. A model's id is by default its hub id, or its
  // folder's name. It also answers to its source, the name that it was loaded by.
  std::vector<std::string> model_ids;
  std::vector<std::string> model_sources;
  std::map<std::string, std::string> model_aliases;
  std::map<std::string, std::string> voice_aliases;

  // For requests that do not say.
  std::string voice;
  std::string language;  // the synthesizer's
  std::string instruct;
  std::optional<int> fixed_frames;  // exactly this many, whatever the text

  std::shared_ptr<const Dictionary> dictionary;  // for every request
  std::shared_ptr<Downloads> downloads;          // if set, the studio may fetch the models that are loaded on demand

  int io_threads = 0;  // 0 for one per four cores
  LogLevel log_level = LogLevel::Info;
  Limits limits;
};

}  // namespace quaver::server
