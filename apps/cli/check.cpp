#include "quaver/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "commands.h"
#include "console.h"
#include "model_options.h"
#include "test_model/test_model.h"

namespace quaver::cli {
namespace {

struct CheckArguments {
  CheckOptions check{.text = std::string(bench_text)};
  bool json = false;
};

ExitStatus run_check(CheckArguments options) {
  options.check.on_stage = show_progress;
  const CheckReport report = check_precision(options.check);
  clear_progress();
  const std::string precision =
      std::ranges::find(precisions, report.device.precision, &Choices<Precision>::value_type::second)->first;
  if (options.json) {
    Json codebooks = Json::array();
    for (const auto& [kl_nats, top1] : report.codebooks) codebooks.push_back({{"kl_nats", kl_nats}, {"top1", top1}});
    print(json_line({{"precision", precision},
                     {"processor", report.device.processor},
                     {"kernels", report.device.kernels},
                     {"frames", report.frames},
                     {"codebooks", codebooks},
                     {"codec_snr_db", report.codec_snr_db}}));
    return ExitStatus::Success;
  }
  std::string text = fmt::format("{} on {} ({}) against float32, over {} frames\n\ncodebook  KL, nats  top-1\n",
                                 precision, report.device.processor, report.device.kernels, report.frames);
  for (int code = 0; const auto& [kl_nats, top1] : report.codebooks) {
    text += fmt::format("{:8}  {:8.5f}  {:4.0f}%\n", code++, kl_nats, 100 * top1);
  }
  print(fmt::format("{}\ncodec SNR: {:.1f} dB\n", text, report.codec_snr_db));
  return ExitStatus::Success;
}

}  // namespace

void add_check(Command& root) {
  const auto options = std::make_shared<CheckArguments>();
  Command command = root.subcommand("check", "Compare a precision and a device with float32");
  command.text("TEXT", "", options->check.text, "What to speak (default: a sentence in English)");
  command.number("--max-frames", options->check.max_frames, 1, "Stop after this many frames (default: 64)");
  command.number("--seed", options->check.seed, std::uint64_t{0}, "Of the speech that is followed (default: 0)");
  command.flag("--json", options->json, "Print JSON");
  add_synthesizer_options(command, options->check.synthesizer);
  command.action([options] { return run_check(*options); });
}

}  // namespace quaver::cli
