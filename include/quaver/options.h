#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace quaver {

class Dictionary;  // quaver/text.h
struct Reference;  // quaver/voice.h

enum class Device {
  Auto,  // a GPU if there is one that loads the model and passes its self-check, and otherwise the CPU
  Cpu,
  Cuda,
};

enum class Precision {
  Q8,    // talker and code predictor in 8 bits with a scale per 32 values; codec convolutions multiply in 16 bits
  Bf16,  // 16-bit multiplies throughout
  F32,   // the reference
  Q4,    // as Q8, but with 4-bit weights where the model bears them: for small machines
};

// How the text is laid into the prompt.
enum class Layout {
  Whole,      // all of it before the first frame: the official default
  Streaming,  // a token per frame, so the first sound comes sooner
};

// The three kinds of checkpoint.
enum class ModelKind {
  CustomVoice,  // preset voices
  VoiceDesign,  // a voice from its description
  Base,         // a voice from a recording
};

struct DownloadProgress {
  std::string model;  // hub id
  std::string file;   // empty in the first report, which announces the size
  std::uint64_t done_bytes = 0;
  std::uint64_t total_bytes = 0;  // of everything that is not in the cache yet
};

// Where a checkpoint comes from.
struct ModelSource {
  std::string name;                 // a folder, a hub id or a short name; empty for default_model()
  std::filesystem::path codec_dir;  // empty for the checkpoint's own speech_tokenizer folder
  std::function<void(const DownloadProgress&)> on_download;
  ModelKind kind = ModelKind::CustomVoice;  // of the default model
};

struct SynthesizerOptions {
  ModelSource model;
  std::vector<ModelSource> more_models;  // under the same scheduler; identical codecs are loaded once
  Device device = Device::Auto;
  std::optional<Precision> precision;  // by default Q8 on a CPU and Bf16 on a GPU
  int threads = 0;                     // 0 for every core that the process may use
  // Generated together, a quarter of them kept for live ones; further streams wait their turn. By default 32 on a CPU
  // and 64 on a GPU, which reserves the memory for all of them.
  std::optional<int> max_streams;
  bool calibrate = false;    // time steps of every size while loading, so that admission is right from the start
  bool prefix_cache = true;  // keep the keys and values of recent prompt headers
  std::function<void(const std::string&)> on_warning;  // called while loading, or on a thread that reads a stream

  // If `model` has no name, a voice that needs another kind of checkpoint has it loaded, and by default downloaded.
  bool downloads_on_demand = true;
  std::filesystem::path voices_dir;  // of the saved voices; empty for default_voices_dir()
  std::string default_language;      // when neither a request nor its saved voice names one
  // After so long without a stream the models leave memory. The next stream loads them again, and waits for that.
  std::optional<double> unload_after_seconds;
  bool int8_codec = false;  // on a CPU, the codec's convolutions multiply in 8 bits where that is faster; it is noisier
};

// An unset value comes from the checkpoint's generation_config.json.
struct SamplingOptions {
  std::optional<bool> sample;  // false always takes the likeliest code
  std::optional<float> temperature;
  std::optional<int> top_k;  // 0 for no limit
  std::optional<float> top_p;
};

enum class Markup {
  Auto,  // Markdown, and SSML's tags wherever they stand
  None,  // every character is text
  Markdown,
  Ssml,
};

// How written text becomes spoken text.
struct TextOptions {
  bool normalize = true;  // write out numbers, dates, money, units and abbreviations
  Markup markup = Markup::Auto;
  std::shared_ptr<const Dictionary> dictionary;
  bool keep_stress_marks = false;  // pass them on to the model, as U+0301
};

struct Request {
  std::optional<int> model;       // an index into Synthesizer::models; by default the voice picks it
  std::string voice;              // a preset or a saved voice; empty for a preset that suits the language
  std::string language;           // a name or an ISO 639 code; empty or "auto" for the voice's, or else the text's
  std::string instruct;           // how to speak; with VoiceDesign, who speaks
  Layout layout = Layout::Whole;  // of a complete text; live text always takes the streaming layout
  bool raw = false;               // give the model the text exactly as it is, and return exactly what it makes

  std::optional<std::uint64_t> seed;  // drawn at random if unset
  SamplingOptions talker;
  SamplingOptions predictor;
  std::optional<float> repetition_penalty;

  std::optional<int> max_frames;  // for the whole stream
  bool ignore_eos = false;        // make exactly max_frames frames, for benchmarks

  bool trim_silence = true;  // before the first sound
  float speed = 1;           // 0.25 to 4; the pitch is kept
  int sample_rate = 0;       // 8,000 to 48,000; 0 for the model's own

  // Somebody plays the audio as it is read. Such a stream is scheduled by when its listener would run dry, and its
  // first audio is held until it outlasts the wait for the next. Other streams fill the time that is left.
  bool live = false;
  double encoder_delay_seconds = 0;        // audio that is held back between the reader and the listener
  std::optional<double> max_wait_seconds;  // to be admitted; after that, reading throws Overloaded

  std::vector<std::string> dump;  // buffers to keep, by name, for Stream::dumps

  std::shared_ptr<const Reference> reference;  // a recording to clone, in place of `voice`
  bool speaker_vector_only = false;            // clone without the recording's transcript, even if there is one
  TextOptions text;
  // Nobody needs an utterance before it is complete. Each is held until then, so one that fails is made again.
  bool buffered = false;
};

}  // namespace quaver
