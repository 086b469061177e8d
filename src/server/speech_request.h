#pragma once

// The one request model, behind every protocol.

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "audio/encoder.h"
#include "quaver/options.h"
#include "server/json.h"
#include "server/service.h"

namespace quaver::server {

enum class Framing {
  Bytes,     // as they are made
  Events,    // the same, in server-sent events
  Buffered,  // all at once, at the end
};

enum class Channel {
  Http,
  Batch,
  WebSocket,
  // Those of gRPC and Wyoming.
  Unary,
  Streamed,
  Live,
};

struct SpeechRequest {
  std::string text;  // empty if it is live, and so comes later
  Request options;
  std::string model_id;  // of the model that will speak
  const AudioFormat* format = nullptr;
  Framing framing = Framing::Bytes;
  bool own_frame_limit = false;
  std::set<std::string_view> ignored;  // fields that were understood, and have no effect
  bool keep_open = false;
  bool sentence_events = false;
};

// What the items of a batch share.
struct BatchDefaults {
  const Json& fields;  // they apply where an item has none
  // So that a recording is read once: by the value that names it, and its transcript.
  std::map<std::pair<const Json*, std::string>, std::shared_ptr<const Reference>> references;
};

// Checks the fields' types and limits, and resolves names; Synthesizer checks the values. Unknown fields are skipped,
// and null is the same as no field.
SpeechRequest read_speech_request(const Service& service, Channel channel, const Json& fields,
                                  BatchDefaults* defaults = nullptr);

// Only the text, its options and its language, which is a lower-case English name or empty.
SpeechRequest read_preview_request(const Service& service, const Json& fields);

// Whether reading a request, or the items of a batch, would block to decode a recording.
bool names_recording(const Json& fields);

// The JSON Schema of the fields that `channel` reads.
Json speech_request_schema(Channel channel);
Json preview_request_schema();

}  // namespace quaver::server
