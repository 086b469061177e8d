#include "model/prompt.h"

#include <algorithm>
#include <utility>

namespace quaver {

Prompt make_prompt(const ModelConfig& config, const PromptHeader& header, std::span<const std::int32_t> text,
                   Layout layout, bool complete) {
  const ModelConfig::TextIds& text_ids = config.text_ids;
  const ModelConfig::CodecIds& codec_ids = config.codec_ids;
  static const Cloning no_cloning;
  const Cloning& cloning = header.cloning ? *header.cloning : no_cloning;
  Prompt prompt{.cloning = header.cloning};
  std::vector<PromptRow>& rows = prompt.rows;
  const auto add_codec = [&](std::int32_t id) { rows.push_back({text_ids.pad, id}); };

  for (const std::int32_t id : header.instruct) rows.push_back({id});
  for (const std::int32_t id : header.role) rows.push_back({id});
  add_codec(header.language ? codec_ids.think : codec_ids.nothink);
  add_codec(codec_ids.think_bos);
  if (header.language) add_codec(*header.language);
  add_codec(codec_ids.think_eos);
  if (header.speaker) add_codec(*header.speaker);
  if (!cloning.speaker_vector.empty()) add_codec(given_code);
  rows.push_back({text_ids.bos, codec_ids.pad});

  std::vector<std::int32_t> ids = cloning.text;
  ids.insert(ids.end(), text.begin(), text.end());
  if (complete) ids.push_back(text_ids.eos);
  const int frames = static_cast<int>(cloning.codes.size()) / config.codes_per_frame;
  const auto add_frame = [&](std::int32_t id, int frame) {
    rows.push_back({id, frame < 0 ? codec_ids.bos : no_code, frame});
  };
  const int fixed_ids = static_cast<int>(cloning.text.size());
  prompt.header_rows =
      static_cast<int>(rows.size()) + (layout == Layout::Whole ? fixed_ids : std::min(fixed_ids, frames));

  if (layout == Layout::Whole) {
    for (const std::int32_t id : ids) rows.push_back({id, codec_ids.pad});
    for (int frame = -1; frame < frames; ++frame) add_frame(text_ids.pad, frame);
  } else {
    for (int at = 0; at <= frames; ++at) add_frame(std::cmp_less(at, ids.size()) ? ids[at] : text_ids.pad, at - 1);
    if (std::cmp_less(frames, ids.size())) prompt.queue.assign(ids.begin() + frames + 1, ids.end());
  }
  return prompt;
}

}  // namespace quaver
