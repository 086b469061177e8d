#pragma once

#include <string>

#include "command.h"
#include "quaver/model.h"
#include "quaver/profile.h"

namespace quaver::cli {

// --model and --model-dir. Downloads from `source` are reported on the console.
Option add_model_options(Command& command, ModelSource& source);
// Those, and --codec-dir, --device, --precision, --int8-codec and --threads.
void add_synthesizer_options(Command& command, SynthesizerOptions& options);
// The last four alone. Warnings go to the console.
void add_device_options(Command& command, SynthesizerOptions& options);
// --codec-dir and --threads.
void add_encoder_options(Command& command, SynthesizerOptions& options);

// The options' model, named even if it is the device's default.
ModelSource chosen_model(const SynthesizerOptions& options);
// Says on standard error how much of a GPU's memory was taken; nothing on a CPU.
void note_reservation(const DeviceInfo& device);

// A source whose downloads are reported on the console.
ModelSource reported_source(const std::string& name = {});

// `path` in a form that cannot be taken for a hub id. Throws if it is not a folder.
std::string model_folder(const std::string& path);

}  // namespace quaver::cli
