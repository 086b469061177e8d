#pragma once

// The first half of reading a request: its fields, their types and their limits.

#include <optional>
#include <string>
#include <vector>

#include "server/speech_request.h"

namespace quaver::server {

// A request whose names are not resolved yet.
struct Draft : SpeechRequest {
  const Limits* limits = nullptr;
  std::string model;
  std::optional<ModelKind> task;
  std::string voice;
  std::optional<Field> recording;
  std::string transcript;
  std::vector<float> speaker_vector;
  std::optional<std::string> instructions;
  bool stream = true;
  std::optional<Framing> stream_format;
};

// `defaults`, which may be null, are the fields that a batch gives its items.
Draft read_draft(const Settings& settings, Channel channel, const Json& fields, const Json* defaults);
Draft read_preview_draft(const Settings& settings, const Json& fields);

}  // namespace quaver::server
