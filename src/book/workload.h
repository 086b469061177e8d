#pragma once

// What can be known of a text and its request before a model is loaded.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "quaver/options.h"

namespace quaver {

// The options' model for this request's voice, named even if it is a default.
ModelSource model_for(const SynthesizerOptions& options, const Request& request);

// The request for a part of its text that names `voice`. An empty name leaves it as it is.
Request in_voice(Request request, const std::string& voice);

// Throws what speaking `request` in each of the voices that its text names would throw, with no weights loaded.
void check_voices(const SynthesizerOptions& options, const Request& request, const std::vector<std::string>& voices);

// About how many passages a text will be spoken in, without the work of reading it.
std::size_t estimate_passages(std::string_view text);

// The SynthesizerOptions::max_streams that lets so many utterances run together, as far as the device gains by it.
int slots_for(std::size_t utterances, const SynthesizerOptions& options);

}  // namespace quaver
