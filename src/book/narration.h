#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "book/book.h"
#include "book/job.h"
#include "book/stream_pool.h"

namespace quaver {

struct NarrationProgress {
  std::size_t sentences_left = 0;
  double fraction_done = 0;  // of this run's work
};

// A book's sentences, and which of them its job has yet to make.
class Narration {
 public:
  // Reads the sentences and checks their voices. Nothing is loaded or downloaded but the models' configuration.
  Narration(const Book& book, Request request, SynthesizerOptions options);

  // Downloads the models if need be, and finds what `job` lacks. The sentences numbered in `redo` get new seeds.
  void plan(const BookJob& job, const std::vector<int>& redo);
  // Makes that. A sentence that keeps failing is noted in failures(), and gets new seeds in the next run.
  void make(const Synthesizer& synthesizer, const std::function<void(const NarrationProgress&)>& report);

  [[nodiscard]] const std::vector<Sentence>& sentences() const { return sentences_; }
  [[nodiscard]] int spoken_sentences() const;
  [[nodiscard]] std::size_t missing() const { return missing_.size(); }
  [[nodiscard]] std::size_t made() const { return made_; }
  // What the model made of a sentence; nothing for a pause or a failure.
  [[nodiscard]] std::vector<float> samples(std::size_t sentence) const;
  // Why it could not be made; null if it was.
  [[nodiscard]] const std::string* failure(std::size_t sentence) const;

 private:
  struct Voice {
    Request request;
    std::string key;  // of all that decides its sound
  };

  [[nodiscard]] std::string voice_key(const Request& request) const;
  [[nodiscard]] std::string key_for(const Sentence& sentence) const;
  [[nodiscard]] Stream speak(const Synthesizer& synthesizer, const Sentence& sentence, std::uint32_t take) const;
  void adopt_designed_voice();
  void find_missing();
  void design_voice(const Synthesizer& synthesizer);
  // `done` gets the audio, or null after the last attempt.
  void attempt(StreamPool& pool, const Synthesizer& synthesizer, std::size_t sentence, int attempts,
               const std::function<void(const Audio*)>& done);

  SynthesizerOptions options_;
  std::vector<Sentence> sentences_;
  std::map<std::string, Voice> voices_;  // by Sentence::voice
  bool needs_design_ = false;
  std::size_t made_ = 0;
  const BookJob* job_ = nullptr;
  std::vector<std::size_t> missing_;             // the first sentence of each key
  std::map<std::string, std::string> failures_;  // by key
};

}  // namespace quaver
