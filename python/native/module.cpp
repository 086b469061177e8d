// quaver._native, which _native.pyi describes. Nothing here calls Python from another thread, or waits in a way that
// Ctrl-C would have to break: the package does its waiting in Python.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "audio/file_sink.h"
#include "bell.h"
#include "c_api/voiced_synthesizer.h"
#include "speech/require.h"
#include "unlocked.h"

namespace quaver::python {
namespace {

namespace nb = nanobind;
using Pairs = std::vector<std::pair<std::string, nb::bytes>>;
using WithoutGil = nb::call_guard<Unlocked>;

std::string_view view(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

NamedOptions named(const Pairs& pairs) {
  NamedOptions options;
  for (const auto& [name, value] : pairs) options.emplace_back(name, view(value));
  return options;
}

// Paths and voice files may hold any bytes.
nb::str lenient(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void raise_error(const char* name, const char* message) {
  PyErr_SetObject(nb::module_::import_("quaver.errors").attr(name).ptr(), lenient(message).ptr());
}

const char* class_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::InvalidArgument:
      return "InvalidArgumentError";
    case ErrorCode::BadModel:
      return "ModelError";
    case ErrorCode::Io:
      return "FileError";
    case ErrorCode::Network:
      return "NetworkError";
    case ErrorCode::Device:
      return "DeviceError";
    case ErrorCode::Numerics:
      return "NumericsError";
    case ErrorCode::Overloaded:
      return "OverloadedError";
    case ErrorCode::BadSpeech:
      return "BadSpeechError";
  }
  return "Error";
}

void translate(const std::exception_ptr& failure, void* /*unused*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    raise_error(class_of(error.code()), error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    raise_error(class_of(ErrorCode::Io), error.what());
  }
}

// What the library reports on its own threads, until Python collects it.
struct Notices {
  std::mutex mutex;
  std::vector<std::string> warnings;
  std::vector<DownloadProgress> downloads;
  bool abandoned = false;

  void warn(const std::string& warning) {
    const std::scoped_lock lock(mutex);
    warnings.push_back(warning);
  }

  void report(const DownloadProgress& progress) {
    const std::scoped_lock lock(mutex);
    if (abandoned) fail(ErrorCode::Network, "the download was cancelled");
    if (!downloads.empty() && !downloads.back().file.empty() && !progress.file.empty()) downloads.pop_back();
    downloads.push_back(progress);
  }
};

// Its members change only under the GIL, and each call keeps the synthesizer until it returns.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { close(); }

  void load(const Pairs& pairs) {
    SynthesizerOptions options = parse_synthesizer_options(named(pairs));
    options.on_warning = std::bind_front(&Notices::warn, notices_);
    watch_downloads(options, std::bind_front(&Notices::report, notices_));
    synthesizer_ = unlocked([&] { return std::make_shared<VoicedSynthesizer>(options); });
    if (notices_->abandoned) close();
  }

  void close() {
    if (getpid() != owner_) {
      // A forked child has none of the threads that the destructor would wait for.
      static auto* const kept = new std::vector<std::shared_ptr<VoicedSynthesizer>>();
      kept->push_back(std::move(synthesizer_));
      return;
    }
    {
      const std::scoped_lock lock(notices_->mutex);
      notices_->abandoned = true;
    }
    std::shared_ptr<VoicedSynthesizer> last = std::move(synthesizer_);
    unlocked([&] { last.reset(); });
  }

  template <class Work>
  auto call(const Work& work) const {
    require(getpid() == owner_, "a Synthesizer does not survive fork(); make one in each process");
    std::shared_ptr<VoicedSynthesizer> kept = synthesizer_;
    require(kept != nullptr, "the Synthesizer is closed");
    return unlocked([&] { return work(*std::exchange(kept, nullptr)); });
  }

  [[nodiscard]] nb::tuple take_notices() const {
    std::unique_lock lock(notices_->mutex);
    const std::vector<std::string> warnings = std::exchange(notices_->warnings, {});
    const std::vector<DownloadProgress> downloads = std::exchange(notices_->downloads, {});
    lock.unlock();
    nb::list texts;
    nb::list steps;
    for (const std::string& warning : warnings) texts.append(lenient(warning));
    for (const auto& [model, file, done, total] : downloads) {
      steps.append(nb::make_tuple(lenient(model), lenient(file), done, total));
    }
    return nb::make_tuple(texts, steps);
  }

 private:
  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
  std::shared_ptr<VoicedSynthesizer> synthesizer_;
  pid_t owner_ = getpid();
};

Stream start(const Engine& engine, const std::optional<nb::bytes>& text, const Pairs& pairs,
             const nb::bytes& recording) {
  const std::string_view spoken = text ? view(*text) : "";
  return engine.call([&, options = named(pairs), audio = view(recording)](const Synthesizer& synthesizer) {
    const Request request = parse_request(options, audio);
    return text ? synthesizer.speak(spoken, request) : synthesizer.open(request);
  });
}

// The samples, or else nothing, or else why there will be no more.
nb::object try_read(Stream& stream) {
  auto samples = std::make_unique<std::vector<float>>();
  const std::optional<StopReason> reason = unlocked([&]() -> std::optional<StopReason> {
    while (std::optional<Audio> audio = stream.try_read()) {
      *samples = std::move(audio->samples);
      if (!samples->empty()) return std::nullopt;
    }
    return stream.stop_reason();
  });
  if (reason == StopReason::Finished) return nb::str("finished");
  if (reason) return nb::str(reason == StopReason::FrameLimit ? "truncated" : "cancelled");
  if (samples->empty()) return nb::none();
  const nb::capsule owner(samples.get(), [](void* held) noexcept { delete static_cast<std::vector<float>*>(held); });
  std::vector<float>& owned = *samples.release();
  return nb::cast(nb::ndarray<nb::numpy, float, nb::ndim<1>>(owned.data(), {owned.size()}, owner));
}

nb::object describe_voice(const Engine& engine, const std::string& name) {
  const auto voice = engine.call([&](const VoicedSynthesizer& each) { return each.store().describe(name); });
  if (!voice) return nb::none();
  return nb::make_tuple(lenient(voice->name), voice->seconds, lenient(voice->language), lenient(voice->text),
                        lenient(voice->notes.description), lenient(voice->notes.consent), voice->notes.created_at);
}

struct AudioFile {
  explicit AudioFile(const std::filesystem::path& path) : format(format_of_file(path)), file(std::in_place, path) {}

  const AudioFormat& format;
  std::optional<OutputFile> file;
  std::optional<FileSink> sink;
};

void bind_engine(nb::module_& module) {
  nb::class_<SavedVoice>(module, "Voice");  // NOLINT(bugprone-unused-raii)
  nb::class_<Engine>(module, "Engine")
      .def(nb::init<>())
      .def("load", &Engine::load)
      .def("close", &Engine::close)
      .def("take_notices", &Engine::take_notices)
      .def("start", &start, nb::arg("text").none(), nb::arg("options"), nb::arg("recording"))
      .def("voices", [](const Engine& engine) { return engine.call(std::mem_fn(&VoicedSynthesizer::voice_names)); })
      .def("languages",
           [](const Engine& engine) { return engine.call(std::mem_fn(&VoicedSynthesizer::language_names)); })
      .def("max_streams",
           [](const Engine& engine) { return engine.call(std::mem_fn(&Synthesizer::device)).max_streams; })
      .def("describe_voice", &describe_voice)
      .def("make_voice",
           [](const Engine& engine, const std::string& name, const Pairs& pairs, const nb::bytes& recording) {
             return engine.call([&, options = named(pairs), audio = view(recording)](const VoicedSynthesizer& each) {
               return each.make_voice(name, parse_voice_options(options, audio));
             });
           })
      .def("save_voice",
           [](const Engine& engine, const std::string& name, const SavedVoice& voice, bool replace) {
             engine.call([&](VoicedSynthesizer& each) { each.save_voice(name, voice, replace); });
           })
      .def("remove_voice", [](const Engine& engine, const std::string& name) {
        engine.call([&](VoicedSynthesizer& each) { each.remove_voice(name); });
      });
}

void bind_stream(nb::module_& module) {
  // Held by a pointer of its own, so that the engine's thread never releases a Python object.
  struct BellHandle {
    std::shared_ptr<Bell> bell = std::make_shared<Bell>();
  };
  nb::class_<BellHandle>(module, "Bell")
      .def(nb::init<>())
      .def(
          "take", [](BellHandle& handle, double seconds) { return handle.bell->take(seconds); }, WithoutGil())
      .def("open_descriptor", [](BellHandle& handle) { return handle.bell->open_descriptor(); });
  nb::class_<Stream>(module, "Stream")
      .def("write",
           [](Stream& stream, const nb::bytes& text) { unlocked([&, piece = view(text)] { stream.write(piece); }); })
      .def("flush", &Stream::flush, WithoutGil())
      .def("finish", &Stream::finish, WithoutGil())
      .def("cancel", &Stream::cancel)
      .def("try_read", &try_read)
      .def("ring", [](Stream& stream, const BellHandle& handle,
                      std::uint64_t key) { stream.on_ready(std::bind_front(&Bell::ring, handle.bell, key)); })
      .def_prop_ro("seed", &Stream::seed)
      .def_prop_ro("sample_rate", &Stream::sample_rate);
}

void bind_audio_file(nb::module_& module) {
  using Samples = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<AudioFile>(module, "AudioFile")
      .def("__init__",
           [](AudioFile* self, const nb::bytes& path) {
             unlocked([self, name = view(path)] {
               require(name.find('\0') == std::string_view::npos, "the path has a null character");
               new (self) AudioFile(name);
             });
           })
      .def_prop_ro("usual_rate", [](const AudioFile& self) { return self.format.usual_rate; })
      .def("start", [](AudioFile& self, int rate) { self.sink.emplace(self.file.value(), self.format, rate); })
      .def("write",
           [](AudioFile& self, const Samples& samples) {
             unlocked([&] { self.sink.value().write({samples.data(), samples.size()}); });
           })
      .def(
          "commit",
          [](AudioFile& self) {
            self.sink.value().finish();
            self.file.value().commit();
          },
          WithoutGil())
      .def("close", [](AudioFile& self) {
        self.sink.reset();
        self.file.reset();
      });
}

}  // namespace
}  // namespace quaver::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace quaver::python;
  nb::set_leak_warnings(false);  // daemon threads keep their objects
  nb::register_exception_translator(translate);
  Unlocked::delay_exit();
  module.attr("version") = QUAVER_VERSION;
  bind_stream(module);
  bind_engine(module);
  bind_audio_file(module);
}
