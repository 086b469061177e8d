#include "engine/self_check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <span>
#include <vector>

#include "core/fail.h"
#include "core/random.h"
#include "engine/stages.h"
#include "model/prompt.h"

namespace quaver {
namespace {

constexpr int frames = 2;
constexpr std::array pages{0, 1};

using Codes = std::vector<std::int32_t>;

// Ids below `limit`, the same every time.
Codes arbitrary_ids(int count, int limit) {
  Codes ids(count);
  for (int i = 0; i < count; ++i) ids[i] = static_cast<std::int32_t>(random_bits(limit, i) % limit);
  return ids;
}

// Long enough to cross into a second page.
Prompt make_check_prompt(const ModelConfig& config) {
  constexpr int other_rows = 7;
  const Codes text = arbitrary_ids(self_check_rows - other_rows, config.text_ids.pad + 1);
  return make_prompt(config, {.role = {config.text_ids.im_start}}, text, Layout::Whole);
}

std::string head_name(int code) {
  return code == 0 ? "talker.codec_head" : concat("talker.code_predictor.lm_head.", code - 1);
}

void run(const CheckedModel& model, Stage stage, Step& step) {
  aim_step(step, {.module = model.module, .codec = model.codec}, stage);
  model.backend->submit(step);
  model.backend->wait();
}

// Takes the `forced` codes, or draws greedily if there are none.
Codes speak(const ModelConfig& config, const CheckedModel& model, std::span<const std::int32_t> forced, Dumps* dumps) {
  const int width = config.codes_per_frame;
  Codes codes;
  for (int frame = 0; frame < frames; ++frame) {
    const Span span{.frame = frame,
                    .sampling = {.may_end = false},
                    .forced = forced.empty() ? forced : forced.subspan(std::size_t{1} * frame * width, width),
                    .dumps = dumps};
    Step talker{.spans = {span}};
    Span& rows = talker.spans.front();
    rows.pages = pages;
    if (frame == 0) {
      rows.starts = true;
      rows.rows = self_check_rows;
      add_prompt_rows(talker, make_check_prompt(config), 0, self_check_rows, width);
    } else {
      rows.position = self_check_rows + frame - 1;
      talker.text_ids = {config.text_ids.pad};
      talker.codes.assign(width, slot_code);
    }
    run(model, Stage::Talker, talker);

    Step predictor{.spans = {span}, .codes = Codes(width, slot_code)};
    run(model, Stage::Predictor, predictor);
    codes.insert(codes.end(), predictor.drawn.begin(), predictor.drawn.end());
  }
  return codes;
}

Dumps logits_of(const ModelConfig& config, const CheckedModel& model, const Codes& forced) {
  Dumps dumps;
  for (int code = 0; code < config.codes_per_frame; ++code) dumps[head_name(code)] = {};
  speak(config, model, forced, &dumps);
  return dumps;
}

// A trained model starts with silence, which would leave nothing to compare, so the codes are not its own.
std::vector<float> decode(const ModelConfig& config, const CheckedModel& model) {
  const Codes codes = arbitrary_ids(3 * config.codes_per_frame, config.codebook_size);
  const auto split = codes.begin() + config.codes_per_frame;
  Step first{.spans = {{.slot = model.codec_slot, .starts = true}}, .codes = {codes.begin(), split}};
  Step second{.lane = Lane::Background,
              .spans = {{.slot = model.codec_slot, .position = 1, .rows = 2}},
              .codes = {split, codes.end()}};
  run(model, Stage::Codec, first);
  run(model, Stage::Codec, second);
  first.values.insert(first.values.end(), second.values.begin(), second.values.end());
  return first.values;
}

double relative(double amount, std::span<const float> reference) {
  double squares = 0;
  for (const double value : reference) squares += value * value;
  const double ratio = amount / std::max(std::sqrt(squares / static_cast<double>(reference.size())), 1e-9);
  return std::isfinite(ratio) ? ratio : INFINITY;
}

double difference(std::span<const float> tested, std::span<const float> reference) {
  if (tested.size() != reference.size()) return INFINITY;
  double squares = 0;
  for (std::size_t i = 0; i < tested.size(); ++i) squares += std::pow(tested[i] - reference[i], 2);
  return relative(std::sqrt(squares / static_cast<double>(tested.size())), reference);
}

// Empty if the dump lacks it.
std::span<const float> audio_logits(const ModelConfig& config, const Dump& dump, int frame) {
  if (dump.width < config.codebook_size || std::ssize(dump.values) != std::ptrdiff_t{frames} * dump.width) return {};
  return std::span(dump.values).subspan(std::size_t{1} * frame * dump.width, config.codebook_size);
}

}  // namespace

std::string Differences::text() const {
  return concat(std::setprecision(2), "talker ", talker, ", code predictor ", predictor, ", codec ", codec,
                ", greedy draws ", greedy);
}

Differences compare_backends(const ModelConfig& config, const CheckedModel& tested, const CheckedModel& reference) {
  Differences differences{.codec = difference(decode(config, tested), decode(config, reference))};
  Codes codes = speak(config, tested, {}, nullptr);
  const auto is_code = [&](std::int32_t code) { return code >= 0 && code < config.codebook_size; };
  if (const int count = frames * config.codes_per_frame;
      std::ssize(codes) != count || !std::ranges::all_of(codes, is_code)) {
    differences.greedy = INFINITY;
    codes = arbitrary_ids(count, config.codebook_size);
  }

  // Forcing what was drawn, rather than drawing again, lets a near tie fall either way.
  const Dumps ours = logits_of(config, tested, codes);
  const Dumps theirs = logits_of(config, reference, codes);
  for (int code = 0; code < config.codes_per_frame; ++code) {
    for (int frame = 0; frame < frames; ++frame) {
      const auto logits = audio_logits(config, ours.at(head_name(code)), frame);
      double& worst = code == 0 ? differences.talker : differences.predictor;
      worst = std::max(worst, difference(logits, audio_logits(config, theirs.at(head_name(code)), frame)));
      if (logits.empty()) continue;
      const float drawn = logits[codes[frame * config.codes_per_frame + code]];
      differences.greedy = std::max(differences.greedy, relative(std::ranges::max(logits) - drawn, logits));
    }
  }
  return differences;
}

double self_check_tolerance(Precision precision) {
  if (precision == Precision::F32) return 0.01;
  return precision == Precision::Bf16 ? 0.1 : 0.3;
}

Differences self_check(const ModelConfig& config, Precision precision, const CheckedModel& tested,
                       const CheckedModel& reference) {
  const Differences differences = compare_backends(config, tested, reference);
  const double tolerance = self_check_tolerance(precision);
  if (std::max({differences.talker, differences.predictor, differences.codec, differences.greedy}) > tolerance) {
    fail(ErrorCode::Device, "the GPU failed its self-check: its results differ from the CPU's by more than ", tolerance,
         " (", differences.text(), ")");
  }
  return differences;
}

}  // namespace quaver
