#include "engine/teacher.h"

#include <algorithm>
#include <numeric>

#include "core/fail.h"
#include "core/numbers.h"
#include "engine/stages.h"

namespace quaver {
namespace {

using Codes = std::vector<std::int32_t>;

std::string head_name(int code) {
  return code == 0 ? "talker.codec_head" : concat("talker.code_predictor.lm_head.", code - 1);
}

void run(const CheckedModel& model, Stage stage, Step& step) {
  aim_step(step, {.module = model.module, .codec = model.codec}, stage);
  model.backend->submit(step);
  model.backend->wait();
}

Codes speak(const ModelConfig& config, const CheckedModel& model, const Recital& recital,
            std::span<const std::int32_t> forced, Dumps* dumps) {
  const int width = config.codes_per_frame;
  const int prompt_rows = static_cast<int>(recital.prompt.rows.size());
  std::vector<int> pages(ceil_div(prompt_rows + recital.frames, page_positions));
  std::iota(pages.begin(), pages.end(), 0);
  Codes codes;
  for (int frame = 0; frame < recital.frames; ++frame) {
    Span span{.frame = frame,
              .sampling = recital.talker,
              .forced = forced.empty() ? forced : forced.subspan(std::size_t{1} * frame * width, width),
              .dumps = dumps};
    Step talker{.spans = {span}};
    Span& rows = talker.spans.front();
    rows.pages = pages;
    if (frame == 0) {
      rows.starts = true;
      rows.rows = prompt_rows;
      add_prompt_rows(talker, recital.prompt, 0, prompt_rows, width);
    } else {
      rows.position = prompt_rows + frame - 1;
      talker.text_ids = {config.text_ids.pad};
      talker.codes.assign(width, slot_code);
    }
    run(model, Stage::Talker, talker);
    if (rows.status != SlotStatus::Running) break;

    span.sampling = recital.predictor;
    Step predictor{.spans = {span}, .codes = Codes(width, slot_code)};
    run(model, Stage::Predictor, predictor);
    if (predictor.spans.front().status != SlotStatus::Running) break;
    codes.insert(codes.end(), predictor.drawn.begin(), predictor.drawn.end());
  }
  return codes;
}

}  // namespace

Codes draw_codes(const ModelConfig& config, const CheckedModel& model, const Recital& recital) {
  return speak(config, model, recital, {}, nullptr);
}

ForcedLogits::ForcedLogits(const ModelConfig& config, const CheckedModel& model, Recital recital,
                           std::span<const std::int32_t> codes)
    : frames_(static_cast<int>(codes.size()) / config.codes_per_frame), codebook_size_(config.codebook_size) {
  for (int code = 0; code < config.codes_per_frame; ++code) dumps_[head_name(code)] = {};
  recital.frames = frames_;
  speak(config, model, recital, codes, &dumps_);
}

std::span<const float> ForcedLogits::at(int frame, int code) const {
  const Dump& dump = dumps_.at(head_name(code));
  if (dump.width < codebook_size_ || std::ssize(dump.values) != std::ptrdiff_t{frames_} * dump.width) return {};
  return std::span(dump.values).subspan(std::size_t{1} * frame * dump.width, codebook_size_);
}

std::vector<float> decode_codes(const ModelConfig& config, const CheckedModel& model,
                                std::span<const std::int32_t> codes) {
  const int frames = static_cast<int>(codes.size()) / config.codes_per_frame;
  std::vector<float> samples;
  for (int done = 0, chunk = 0; done < frames; ++chunk) {
    const int rows = std::min({done + 1, max_chunk_frames, frames - done});
    Step step{.lane = chunk % 2 == 0 ? Lane::Urgent : Lane::Background,
              .spans = {{.slot = model.codec_slot, .starts = done == 0, .position = done, .rows = rows}}};
    add_frames(step, codes, done, rows, config.codes_per_frame);
    run(model, Stage::Codec, step);
    samples.insert(samples.end(), step.values.begin(), step.values.end());
    done += rows;
  }
  return samples;
}

}  // namespace quaver
