#include "book/narration.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "book/workload.h"
#include "core/fail.h"
#include "core/random.h"
#include "speech/voices/designed.h"
#include "text/language.h"
#include "text/unicode.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

// The library makes several tries of its own in each.
constexpr int attempts_in_a_run = 2;
// A description that fails for so many sentences will fail for all.
constexpr std::size_t most_failed_auditions = 3;

// Each with its length, so that no two lists give the same text.
template <class... Parts>
std::string fields(const Parts&... parts) {
  const auto field = [](const std::string& text) { return fmt::format("{}:{}", text.size(), text); };
  return (field(fmt::format("{}", parts)) + ...);
}

template <class Value>
std::string setting(const std::optional<Value>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::string settings(const SamplingOptions& sampling) {
  return fields(setting(sampling.sample), setting(sampling.temperature), setting(sampling.top_k),
                setting(sampling.top_p));
}

std::string_view bytes_of(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

// The names, sizes and times of a model's files. Reading gigabytes of weights would slow every resume.
std::string describe_files(const fs::path& model) {
  std::set<std::string> files;
  const auto add = [&](const fs::path& file) {
    const std::string name = file.filename();
    if (!name.ends_with(".safetensors") && !name.ends_with(".gguf") && !name.ends_with("config.json")) return;
    files.insert(fields(name, fs::file_size(file), fs::last_write_time(file).time_since_epoch().count()));
  };
  add(model);
  std::error_code missing;
  for (const fs::path& folder : {model, model / "speech_tokenizer"}) {
    for (const fs::directory_entry& file : fs::directory_iterator(folder, missing)) add(file);
  }
  return join(files);
}

std::shared_ptr<const Reference> recording_of(const Request& request, const SynthesizerOptions& options) {
  return request.reference ? request.reference : VoiceStore(options.voices_dir).find(request.voice);
}

std::string main_language(const std::vector<Sentence>& sentences) {
  std::map<std::string, std::size_t> bytes;
  for (const Sentence& sentence : sentences) bytes[sentence.language] += sentence.spoken.size();
  return std::ranges::max_element(bytes, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

Narration::Narration(const Book& book, Request request, SynthesizerOptions options) : options_(std::move(options)) {
  check_voices(options_, request, {""});
  const ModelInfo info = describe_model(model_for(options_, request));
  std::string language = spoken_language(request.language, info);
  if (const auto recording = recording_of(request, options_); recording && language.empty()) {
    language = spoken_language(recording->language, info);
  }
  sentences_ = read_sentences(book, request.text, language);
  if (spoken_sentences() == 0) fail(ErrorCode::InvalidArgument, "the text has nothing to say");

  const bool unnamed = request.voice.empty() && !request.reference;
  needs_design_ = unnamed && info.type == "voice_design";
  // Left to each sentence, the voice would change with its language.
  if (unnamed) request.voice = preset_for(info, main_language(sentences_));

  // Speed, rate and trimming are applied to the whole, so changing them makes nothing again.
  request.text = {.normalize = false, .markup = Markup::None, .keep_stress_marks = true};
  request.trim_silence = false;
  request.speed = 1;
  request.buffered = true;
  for (const Sentence& sentence : sentences_) {
    if (voices_.contains(sentence.voice)) continue;
    check_voices(options_, request, {sentence.voice});
    Request& own = voices_[sentence.voice].request = in_voice(request, sentence.voice);
    // Held here, it stays the same for the whole run.
    own.reference = recording_of(own, options_);
    if (own.reference) own.voice.clear();
  }
}

int Narration::spoken_sentences() const {
  return static_cast<int>(std::ranges::count_if(sentences_, [](const Sentence& each) { return each.number != 0; }));
}

std::string Narration::voice_key(const Request& request) const {
  const ModelSource model = model_for(options_, request);
  const Reference none;
  const Reference& recording = request.reference ? *request.reference : none;
  return key_of(fields(describe_files(pull_model(model)), describe_files(model.codec_dir),
                       options_.precision ? static_cast<int>(*options_.precision) : -1, lower_case(request.voice),
                       bytes_of(recording.samples), bytes_of(recording.speaker_vector), recording.text,
                       request.speaker_vector_only, request.instruct, static_cast<int>(request.layout),
                       settings(request.talker), settings(request.predictor), setting(request.repetition_penalty),
                       job_->seed()) +
                (options_.int8_codec ? "int8" : ""));
}

std::string Narration::key_for(const Sentence& sentence) const {
  return key_of(fields(voices_.at(sentence.voice).key, sentence.language, sentence.spoken));
}

void Narration::adopt_designed_voice() {
  Voice& voice = voices_.at("");
  voice.request.reference = job_->read_voice(voice.key);
  if (!voice.request.reference) return;
  needs_design_ = false;
  const Reference& reference = *voice.request.reference;
  voice.key = key_of(fields(voice.key, reference.text, join(reference.encodings[0].codes)));
}

void Narration::find_missing() {
  missing_.clear();
  std::set<std::string> keys;
  for (std::size_t i = 0; i < sentences_.size(); ++i) {
    if (sentences_[i].number == 0) continue;
    const std::string key = key_for(sentences_[i]);
    if (job_->find(key).samples == 0 && keys.insert(key).second) missing_.push_back(i);
  }
}

void Narration::plan(const BookJob& job, const std::vector<int>& redo) {
  job_ = &job;
  for (auto& [name, voice] : voices_) voice.key = voice_key(voice.request);
  needs_design_ = needs_design_ && std::ranges::any_of(sentences_, [](const Sentence& each) {
                    return each.number != 0 && each.voice.empty();
                  });
  if (needs_design_) adopt_designed_voice();
  for (const Sentence& sentence : sentences_) {
    if (std::ranges::count(redo, sentence.number) == 0) continue;
    const std::string key = key_for(sentence);
    job.write(key, job.find(key).take + 1, {});
  }
  find_missing();
}

Stream Narration::speak(const Synthesizer& synthesizer, const Sentence& sentence, std::uint32_t take) const {
  Request request = voices_.at(sentence.voice).request;
  request.language = sentence.language;
  const std::uint64_t of_text = std::stoull(key_of(sentence.spoken).substr(0, 16), nullptr, 16);
  request.seed = random_bits(random_bits(job_->seed(), of_text), take);
  return synthesizer.speak(sentence.spoken, request);
}

void Narration::attempt(StreamPool& pool, const Synthesizer& synthesizer, std::size_t sentence, int attempts,
                        const std::function<void(const Audio*)>& done) {
  const std::string key = key_for(sentences_[sentence]);
  const std::uint32_t take = job_->find(key).take;
  const auto made = std::make_shared<Audio>();
  const auto keep = [made](const Audio& audio) {
    made->samples.insert(made->samples.end(), audio.samples.begin(), audio.samples.end());
    made->codes.insert(made->codes.end(), audio.codes.begin(), audio.codes.end());
  };
  const auto end = [=, this, &pool, &synthesizer](const StreamPool::Outcome& outcome) {
    if (outcome.problem.empty() && !made->samples.empty()) {
      ++made_;
      return done(made.get());
    }
    job_->write(key, take + 1, {});
    if (attempts > 1) return attempt(pool, synthesizer, sentence, attempts - 1, done);
    failures_[key] = outcome.problem.empty() ? "the model made no sound" : outcome.problem;
    done(nullptr);
  };
  pool.add({[=, this, &synthesizer] { return speak(synthesizer, sentences_[sentence], take); }, keep, end});
}

void Narration::design_voice(const Synthesizer& synthesizer) {
  Voice& voice = voices_.at("");
  Reference found{.encodings = {{}}};
  std::vector<std::int32_t>& codes = found.encodings[0].codes;
  const std::ptrdiff_t enough_codes = std::ptrdiff_t{designed_voice_frames} * synthesizer.info().codes_per_frame;
  std::map<std::size_t, std::vector<float>> heard;  // by sentence
  for (const std::size_t i : missing_) {
    if (std::ssize(codes) >= enough_codes || failures_.size() == most_failed_auditions) break;
    if (!sentences_[i].voice.empty()) continue;
    StreamPool pool(synthesizer);
    attempt(pool, synthesizer, i, attempts_in_a_run, [&](const Audio* audio) {
      if (audio == nullptr) return;
      found.text += (found.text.empty() ? "" : " ") + sentences_[i].spoken;
      codes.insert(codes.end(), audio->codes.begin(), audio->codes.end());
      voice.request.reference = std::make_shared<const Reference>(found);
      heard[i] = audio->samples;
    });
    pool.run([] { return false; });
  }
  if (heard.empty()) fail(ErrorCode::BadSpeech, "the voice could not be designed: ", failures_.begin()->second);
  job_->write_voice(voice.key, found.text, codes);
  adopt_designed_voice();
  for (const auto& [i, samples] : heard) job_->write(key_for(sentences_[i]), 0, samples);
  find_missing();
}

void Narration::make(const Synthesizer& synthesizer, const std::function<void(const NarrationProgress&)>& report) {
  report({missing_.size()});
  if (needs_design_) design_voice(synthesizer);
  double total_bytes = 0;
  for (const std::size_t i : missing_) total_bytes += static_cast<double>(sentences_[i].spoken.size());

  // Those under way are half done, on average.
  NarrationProgress progress{missing_.size()};
  const auto advance = [&](std::size_t i) {
    progress.fraction_done += static_cast<double>(sentences_[i].spoken.size()) / 2 / total_bytes;
  };
  StreamPool pool(synthesizer);
  auto next = missing_.begin();
  pool.run([&] {
    if (next == missing_.end()) return false;
    const std::size_t i = *next++;
    advance(i);
    attempt(pool, synthesizer, i, attempts_in_a_run, [&, i](const Audio* audio) {
      const std::string key = key_for(sentences_[i]);
      if (audio != nullptr) job_->write(key, job_->find(key).take, audio->samples);
      advance(i);
      --progress.sentences_left;
      report(progress);
    });
    return true;
  });
}

const std::string* Narration::failure(std::size_t sentence) const {
  const auto found = failures_.find(key_for(sentences_[sentence]));
  return found != failures_.end() ? &found->second : nullptr;
}

std::vector<float> Narration::samples(std::size_t sentence) const {
  if (sentences_[sentence].number == 0 || failure(sentence) != nullptr) return {};
  return job_->read(key_for(sentences_[sentence]));
}

}  // namespace quaver
