#include "quaver/synthesizer.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/fail.h"
#include "program/gpu_errors.h"
#include "speech/decoder.h"
#include "speech/device.h"
#include "speech/gpu.h"
#include "speech/prompter.h"
#include "speech/reference_encoder.h"
#include "speech/stream_impl.h"

namespace quaver {

// A runtime, and the thread that turns its engine.
class Driver {
 public:
  Driver(const SynthesizerOptions& options, std::unique_ptr<Backend> backend, LoadedParts parts = LoadedParts::All)
      : runtime(std::make_shared<Runtime>(options, std::move(backend), parts)),
        thread_([this] { runtime->engine().run(); }) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() { runtime->engine().shut_down(); }

  [[nodiscard]] std::unique_ptr<Stream::Impl> open(const Request& request, const ResolvedRequest& resolved) const {
    for (const std::string& name : request.dump) {
      if (std::ranges::count(runtime->buffer_names(), name) == 0) {
        fail(ErrorCode::InvalidArgument, "there is no buffer \"", name, "\"; `quaver info --buffers` lists them");
      }
    }
    return std::make_unique<Stream::Impl>(runtime, request, resolved);
  }

  [[nodiscard]] std::unique_ptr<Stream::Impl> open(const Request& request) const {
    return open(request, runtime->resolve(request));
  }

  [[nodiscard]] Stream decode(std::span<const std::int32_t> codes, const std::vector<std::string>& dump) const {
    Model& model = runtime->roster().listed().front();
    const CodecConfig& codec = model.checkpoint.codec;
    check_codes(codec, codes);
    auto stream = open({.raw = true, .dump = dump}, {.channel = {.dump = dump}, .sample_rate = codec.sample_rate});
    runtime->preparer().await({.model = &model}, /*raw=*/true);
    stream->run({.codes = {codes.begin(), codes.end()}});
    return Stream(std::move(stream));
  }

  const std::shared_ptr<Runtime> runtime;

 private:
  std::jthread thread_;
};

class Synthesizer::Impl : public Driver {
 public:
  using Driver::Driver;
};

namespace {

Synthesizer load_on_gpu(SynthesizerOptions options) {
  options.device = Device::Cuda;
  try {
    return {options, make_backend(options)};
  } catch (const OutOfGpuMemory& error) {
    fail(ErrorCode::Device, error.what(), "; lower --max-streams, or use --precision q8 or --model 0.6b");
  }
}

Synthesizer load_on_chosen_device(const SynthesizerOptions& options) {
  if (options.device == Device::Cuda) return load_on_gpu(options);
  if (options.device == Device::Auto && has_gpu()) {
    try {
      return load_on_gpu(options);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::Device) throw;
      if (options.on_warning) options.on_warning(concat("using the CPU, because ", error.what()));
    }
  }
  return {options, make_backend(options)};
}

}  // namespace

Synthesizer::Synthesizer(const SynthesizerOptions& options) : Synthesizer(load_on_chosen_device(options)) {}
Synthesizer::Synthesizer(const SynthesizerOptions& options, std::unique_ptr<Backend> backend)
    : impl_(std::make_unique<Impl>(settle_options(options, options.device == Device::Cuda ? Device::Cuda : Device::Cpu),
                                   std::move(backend))) {}
Synthesizer::Synthesizer(Synthesizer&& other) noexcept = default;
Synthesizer& Synthesizer::operator=(Synthesizer&& other) noexcept = default;
Synthesizer::~Synthesizer() = default;

Stream Synthesizer::open(const Request& request) const { return Stream(impl_->open(request)); }

Stream Synthesizer::speak(std::string_view text, const Request& request) const {
  auto stream = impl_->open(request);
  stream->speak(text);
  return Stream(std::move(stream));
}

Stream Synthesizer::decode(std::span<const std::int32_t> codes, const std::vector<std::string>& dump) const {
  return impl_->decode(codes, dump);
}

CodeDecoder load_decoder(const SynthesizerOptions& options) {
  const auto through = [](const auto& owner) -> CodeDecoder {
    return [owner](std::span<const std::int32_t> codes, const std::vector<std::string>& dump) {
      return owner->decode(codes, dump);
    };
  };
  if (describe_device(options.device, options.threads).device == Device::Cuda) {
    return through(std::make_shared<Synthesizer>(options));
  }
  return through(
      std::make_shared<Driver>(settle_options(options, Device::Cpu), make_backend(options), LoadedParts::Codec));
}

std::shared_ptr<const Reference> Synthesizer::prepare(const Request& request) const {
  Runtime& runtime = *impl_->runtime;
  const ResolvedRequest resolved = runtime.resolve(request);
  const Role& role = resolved.role;
  const Preparer::Use use(runtime.preparer());
  const Prepared prepared = runtime.preparer().await(role, request.raw);

  // One frame after the header alone fills both caches.
  std::string language = resolved.language;
  if (language.empty() && role.reference) {
    language = PassageReader(role.reference->text, {}, {}, 0).next().value_or(Passage()).language;
  }
  const Request warming{.max_frames = 1, .ignore_eos = true};
  Segment segment = make_segment(
      {*role.model, speaker_for(role, language), prepared.cloning, language, request.instruct, "a", request.layout},
      warming, runtime.engine().max_positions(role.model->index));
  segment.prompt.rows.resize(segment.prompt.header_rows + 1);
  auto stream = impl_->open(warming, {.channel = {.talker = {.may_end = false}}, .sample_rate = resolved.sample_rate});
  stream->run(std::move(segment));
  for (Stream warm(std::move(stream)); warm.read();) {
  }

  const ReferenceEncoding& encoding = prepared.encoding;
  if (!role.reference || encoding.encoders.empty() || request.raw) return role.reference;
  return std::make_shared<Reference>(with_encoding(*role.reference, encoding));
}

const std::vector<ModelInfo>& Synthesizer::models() const { return impl_->runtime->infos(); }
Load Synthesizer::load() const { return impl_->runtime->engine().load(); }
DeviceInfo Synthesizer::device() const { return impl_->runtime->device(); }
std::vector<std::string> Synthesizer::buffer_names() const { return impl_->runtime->buffer_names(); }
Profile Synthesizer::take_profile() const { return impl_->runtime->engine().take_profile(); }

}  // namespace quaver
