#include "book/workload.h"

#include <algorithm>

#include "quaver/synthesizer.h"
#include "quaver/text.h"
#include "text/characters.h"
#include "text/unicode.h"

namespace quaver {
namespace {

// Beyond these, a batch takes more memory and no less time for each stream.
constexpr std::size_t most_cpu_slots = 32;
constexpr std::size_t most_gpu_slots = 64;

}  // namespace

ModelSource model_for(const SynthesizerOptions& options, const Request& request) {
  ModelSource source = options.model;
  source.kind = model_kind_for(request, options.voices_dir);
  return with_name(source, options.device);
}

Request in_voice(Request request, const std::string& voice) {
  if (voice.empty()) return request;
  request.voice = voice;
  request.reference = nullptr;
  request.instruct.clear();
  return request;
}

void check_voices(const SynthesizerOptions& options, const Request& request, const std::vector<std::string>& voices) {
  for (const std::string& voice : voices) {
    const Request named = in_voice(request, voice);
    check_request(model_for(options, named), named, options.voices_dir);
  }
}

std::size_t estimate_passages(std::string_view text) {
  // Whole sentences seldom fill a passage.
  constexpr int usual_length = passage_characters * 5 / 6;
  std::size_t passages = 0;
  while (!(text = trim_white_space(text)).empty()) {
    const std::string_view paragraph = text.substr(0, text.find("\n\n"));
    passages += 1 + length_of(to_characters(paragraph)) / usual_length;
    for (const std::string_view tag : {"<break", "<voice", "<p>"}) {
      for (std::size_t at = 0; (at = paragraph.find(tag, at + 1)) != std::string_view::npos;) ++passages;
    }
    text.remove_prefix(paragraph.size());
  }
  return passages;
}

int slots_for(std::size_t utterances, const SynthesizerOptions& options) {
  const bool gpu = describe_device(options.device, options.threads).device == Device::Cuda;
  // The engine gives one text half of its slots, rounded up.
  return static_cast<int>(
      std::clamp<std::size_t>(2 * std::max<std::size_t>(utterances, 1) - 1, 1, gpu ? most_gpu_slots : most_cpu_slots));
}

}  // namespace quaver
