#include "speech/prompter.h"

#include <algorithm>
#include <utility>

#include "speech/require.h"

namespace quaver {
namespace {

constexpr int role_ids = 3;  // the official code cuts the assistant's turn here, whatever the text starts with
// Reserved for a sentence whose length is not known yet.
constexpr int live_sentence_frames = 2000;

std::vector<std::int32_t> turn_ids(const Model& model, std::string_view who, std::string_view text) {
  std::vector<std::int32_t> ids = model.tokenizer->encode(concat(who, "\n", text));
  ids.insert(ids.begin(), model.checkpoint.config.text_ids.im_start);
  return ids;
}

std::vector<std::int32_t> instruct_ids(const Model& model, std::string_view instruct) {
  if (instruct.empty()) return {};
  std::vector<std::int32_t> ids = turn_ids(model, "user", instruct);
  ids.push_back(model.checkpoint.config.text_ids.im_end);
  for (const std::int32_t id : model.tokenizer->encode("\n")) ids.push_back(id);
  return ids;
}

std::optional<std::int32_t> language_id(const Cue& cue) {
  const ModelConfig& config = cue.model.checkpoint.config;
  const auto found = config.languages.find(cue.language);
  const bool automatic = found == config.languages.end();
  if (cue.speaker != nullptr && !cue.speaker->dialect.empty() && (automatic || cue.language == "chinese")) {
    return config.dialects.at(cue.speaker->dialect);
  }
  return automatic ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::vector<std::int32_t> text_ids(const Model& model, std::string_view text) {
  std::vector<std::int32_t> ids = turn_ids(model, "assistant", text);
  ids.erase(ids.begin(), ids.begin() + std::min<std::ptrdiff_t>(role_ids, std::ssize(ids)));
  return ids;
}

void check_codes(const CodecConfig& codec, std::span<const std::int32_t> codes) {
  require(!codes.empty() && codes.size() % codec.codebooks == 0, "expected whole frames of ", codec.codebooks,
          " codes, got ", codes.size(), " codes");
  const auto bad =
      std::ranges::find_if(codes, [&](std::int32_t code) { return code < 0 || code >= codec.codebook_size; });
  if (bad == codes.end()) return;
  fail(ErrorCode::InvalidArgument, "frame ", (bad - codes.begin()) / codec.codebooks, " has the code ", *bad,
       "; codes run from 0 to ", codec.codebook_size - 1);
}

int frame_cap(const Request& request, const ModelConfig& config, std::optional<int> tokens) {
  const int asked = request.max_frames.value_or(config.max_frames);
  if (request.raw || request.ignore_eos) return asked;
  // Three times the length of ordinary speech, and 6 s more: only an utterance that has run away gets this far.
  return std::min(asked, tokens ? 12 * *tokens + 75 : live_sentence_frames);
}

Segment make_segment(const Cue& cue, const Request& request, int positions) {
  const ModelConfig& config = cue.model.checkpoint.config;
  const std::vector<std::int32_t> ids = turn_ids(cue.model, "assistant", cue.text);
  require(ids.size() > role_ids, "the text is empty");
  const int tokens = static_cast<int>(ids.size()) - role_ids;
  const PromptHeader header{.instruct = instruct_ids(cue.model, cue.instruct),
                            .role = {ids.begin(), ids.begin() + role_ids},
                            .language = language_id(cue),
                            .speaker = cue.speaker != nullptr ? std::optional(cue.speaker->id) : std::nullopt,
                            .cloning = cue.cloning};
  Segment segment{.model = cue.model.index,
                  .tokens = tokens,
                  .prompt = make_prompt(config, header, std::span(ids).subspan(role_ids), cue.layout, cue.complete),
                  .text_complete = cue.complete,
                  .max_frames = frame_cap(request, config, cue.complete ? std::optional(tokens) : std::nullopt)};
  const auto room = positions - std::ssize(segment.prompt.rows);
  require(room > std::ssize(segment.prompt.queue) && (!request.ignore_eos || room >= segment.max_frames),
          "the instruction, text and frames of one utterance exceed the ",
          positions < config.max_positions ? "device's " : "model's ", positions, " positions");
  segment.max_frames = std::min(segment.max_frames, static_cast<int>(room));
  return segment;
}

}  // namespace quaver
