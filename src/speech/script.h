#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "speech/lines.h"
#include "speech/playout.h"
#include "speech/runtime.h"

namespace quaver {

// Turns one stream's text into segments of its channel: each once its voice is prepared, and only a bounded number
// ahead of the reader.
class Script {
 public:
  Script(Runtime& runtime, Request request, const ResolvedRequest& resolved, const std::shared_ptr<Channel>& channel);

  // All the text at once.
  void speak(std::string_view text);

  // Live text, as in Stream.
  void write(std::string_view text);
  void flush();
  void finish();

  // For the reader, with all that it takes from the channel, and whenever it is woken. Returns what comes before each
  // segment that was added since the last call. A failure goes to the channel, behind the audio that it has.
  std::vector<Lead> follow(const Output& output);

  [[nodiscard]] int tokens() const { return tokens_; }

 private:
  struct Part {
    Role role;
    std::shared_future<Prepared> prepared;
    int number = 0;
    bool has_spoken = false;
  };

  Part& add_part(const std::string& voice, const Role& role);
  Part& part_of(const std::string& voice);
  // Whether it is a description, whose first speech becomes the reference for the rest.
  [[nodiscard]] bool finds_its_voice(const Part& part) const;
  void note(const Chunk& chunk);
  // False if the line has to wait.
  bool start(Line& line);
  void add(Segment segment, const Line& line, int voice);
  void go_on(Line& line);
  void check_pause();
  void advance();

  Runtime& runtime_;
  Engine& engine_;
  Channel& channel_;
  const Request request_;
  std::uint64_t seed_;
  std::shared_ptr<Preparer::Wake> wake_;

  Lines lines_;
  std::optional<double> pause_end_;
  std::map<std::string, Part> parts_;  // by the name in the text; the request's own has none
  const Model* speaking_ = nullptr;    // has been given the start of the first line
  std::vector<Lead> leads_;
  bool closed_ = false;

  int segments_ = 0;
  int ended_segments_ = 0;
  int segment_tokens_ = 0;
  int tokens_ = 0;

  // Of a voice that is being found: the segment under way, its text and codes, and all that was said well before it.
  std::optional<int> audition_;
  Cloning auditioned_;
  std::shared_ptr<const Cloning> found_voice_;
};

}  // namespace quaver
