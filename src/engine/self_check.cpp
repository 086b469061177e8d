#include "engine/self_check.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <span>
#include <vector>

#include "core/fail.h"
#include "core/random.h"

namespace quaver {
namespace {

constexpr int check_frames = 2;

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

}  // namespace

std::string Differences::text() const {
  return concat(std::setprecision(2), "talker ", talker, ", code predictor ", predictor, ", codec ", codec,
                ", greedy draws ", greedy);
}

Differences compare_backends(const ModelConfig& config, const CheckedModel& tested, const CheckedModel& reference) {
  // A trained model starts with silence, which would leave nothing to compare, so the codec's codes are not its own.
  const Codes sound = arbitrary_ids(3 * config.codes_per_frame, config.codebook_size);
  Differences differences{.codec =
                              difference(decode_codes(config, tested, sound), decode_codes(config, reference, sound))};
  const Recital recital{make_check_prompt(config), check_frames, {.may_end = false}};
  Codes codes = draw_codes(config, tested, recital);
  const auto is_code = [&](std::int32_t code) { return code >= 0 && code < config.codebook_size; };
  if (const int count = check_frames * config.codes_per_frame;
      std::ssize(codes) != count || !std::ranges::all_of(codes, is_code)) {
    differences.greedy = INFINITY;
    codes = arbitrary_ids(count, config.codebook_size);
  }

  // Forcing what was drawn, rather than drawing again, lets a near tie fall either way.
  const ForcedLogits ours(config, tested, recital, codes);
  const ForcedLogits theirs(config, reference, recital, codes);
  for (int code = 0; code < config.codes_per_frame; ++code) {
    for (int frame = 0; frame < check_frames; ++frame) {
      const auto logits = ours.at(frame, code);
      double& worst = code == 0 ? differences.talker : differences.predictor;
      worst = std::max(worst, difference(logits, theirs.at(frame, code)));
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
