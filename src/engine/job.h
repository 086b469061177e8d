#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/channel.h"
#include "engine/pages.h"
#include "engine/primers.h"
#include "engine/scheduler.h"
#include "engine/stages.h"

namespace quaver {

// One model's talker pages.
struct PageStore {
  NumberPool pool;
  PrefixCache prefixes;
  int budget = 0;  // for jobs
  int reserved = 0;
};

// One attempt at an utterance, running in a slot: it writes its spans into steps, and takes its results from them.
class Job {
 public:
  // Without `primers`, no cache is used.
  Job(std::shared_ptr<Channel> channel, Utterance& utterance, const EngineModel& model, PageStore& store,
      PrimerCache* primers, int slot, double now);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  static int pages_needed(const Channel& channel, const Segment& segment);
  // The most frames that a segment is likely to have, if its text is complete.
  static std::optional<int> likely_frames(const Channel& channel, const Segment& segment);

  [[nodiscard]] int model() const { return segment().model; }
  [[nodiscard]] const std::shared_ptr<Channel>& channel() const { return channel_; }
  [[nodiscard]] int slot() const { return slot_; }
  [[nodiscard]] bool in_prompt() const { return position_ < prompt_rows(); }
  // Whether it needs its frames in real time.
  [[nodiscard]] bool has_listener(double now) const;
  [[nodiscard]] Demand demand(double now) const;

  void add_to(Step& step, Stage stage, int rows);
  // `row` is the first of its span's rows.
  void complete(const Step& step, Stage stage, int span, int row, double now);
  // None of its steps in flight will complete.
  void abandon(std::exception_ptr failure);
  // Gives back the pages that it has turned out not to need, and takes the codec's state if another job has made it.
  void refresh();

  // No step of it is under way, and none will be.
  [[nodiscard]] bool is_over() const;
  // Tells the channel how the utterance went, or leaves it to be tried again.
  void finish();

 private:
  [[nodiscard]] const Segment& segment() const { return utterance_.segment; }
  [[nodiscard]] int prompt_rows() const { return static_cast<int>(segment().prompt.rows.size()); }
  [[nodiscard]] int frame_limit() const;
  // Those that its reader has left lying. They hold up only an utterance that is being sent as it is made.
  [[nodiscard]] int unread_frames() const;
  [[nodiscard]] int frames() const { return static_cast<int>(codes_.size()) / model_.codes_per_frame; }
  [[nodiscard]] bool lacks_text() const;
  [[nodiscard]] std::optional<Stage> next_stage() const;
  [[nodiscard]] Sampling sampling(const Sampling& settings) const;
  void add_talker_rows(Step& step, Span& span);
  void deliver(std::span<const float> samples, int count);
  [[nodiscard]] bool may_retry() const;
  void fail_on_numerics(const char* part);

  std::shared_ptr<Channel> channel_;
  Utterance& utterance_;
  const EngineModel& model_;
  PageStore& store_;
  bool uses_caches_;
  int slot_;
  int reserved_pages_;
  std::vector<int> pages_;
  Dumps dumps_;
  Guard guard_;
  Priming priming_;

  // Counted as steps are submitted, so that the next can be queued behind them.
  int position_ = 0;
  int talked_ = 0;
  int predicted_ = 0;
  int sent_to_codec_ = 0;
  int steps_in_flight_ = 0;

  std::vector<std::int32_t> codes_;
  int decoded_ = 0;
  bool ended_ = false;  // it will have no more codes
  bool cut_short_ = false;
  Fault fault_ = Fault::None;  // with one, nothing more is made or decoded
  bool stalled_ = false;
  double last_frame_time_;
};

}  // namespace quaver
