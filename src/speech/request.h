#pragma once

#include <cstdint>
#include <string>

#include "engine/channel.h"
#include "speech/roster.h"

namespace quaver {

// A request in a checkpoint's terms.
struct ResolvedRequest {
  Role role;
  std::string language;  // a key of ModelConfig::languages; empty if the text has to tell
  ChannelOptions channel;
  std::uint64_t seed = 0;
  int sample_rate = 0;
};

// Throws InvalidArgument for anything that the checkpoints cannot honour.
ResolvedRequest resolve(Roster& roster, const Request& request, const std::string& default_language);

// The part of that which does not depend on the voice.
ChannelOptions resolve_channel(const ModelConfig& config, const Request& request);

}  // namespace quaver
