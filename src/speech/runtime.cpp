#include "speech/runtime.h"

#include <fmt/core.h>

#include <utility>

#include "core/fail.h"
#include "speech/gpu.h"
#include "text/language.h"

namespace quaver {

Runtime::Runtime(const SynthesizerOptions& options, std::unique_ptr<Backend> backend, LoadedParts parts)
    : device_(describe_device(options.device, options.threads)),
      roster_(options, ModelFiles::All),
      loader_(options, parts),
      default_language_(spoken_language(options.default_language, roster_.listed().front().checkpoint.info)),
      on_warning_(options.on_warning) {
  device_.precision = options.precision.value();
  const int streams = device_.max_streams = options.max_streams.value();
  std::vector<EngineModel> models;
  for (Model& model : roster_.listed()) {
    models.push_back(loader_.load(model, *backend));
    model.index = static_cast<int>(infos_.size());
    model.loaded = true;
    infos_.push_back(model.checkpoint.info);
  }
  device_.self_check = loader_.self_check_result();
  const GpuUse use = gpu_use(*backend);
  device_.reserved_bytes = use.reserved_bytes;
  if (options.device == Device::Cuda && on_warning_) {
    on_warning_(concat(gpu_caveat, "; it passed its self-check here"));
    for (const std::string& kernel : use.rejected_kernels) on_warning_("a tuned kernel is not used: " + kernel);
  }
  engine_ = std::make_unique<Engine>(
      std::move(backend), models,
      EngineOptions{.max_streams = streams, .calibrate = options.calibrate, .prefix_cache = options.prefix_cache});
  preparer_ = std::make_unique<Preparer>(loader_, *engine_, device_, options.unload_after_seconds);
}

ResolvedRequest Runtime::resolve(const Request& request) {
  return quaver::resolve(roster_, request, default_language_);
}

void Runtime::warn_of_slowness(double real_time_factor) {
  if (warned_.exchange(true) || !on_warning_) return;
  on_warning_(
      fmt::format("a second of speech takes {:.2f} s on this machine, so each sentence waits until it can be "
                  "played without a gap",
                  real_time_factor));
}

}  // namespace quaver
