#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "engine/capacity.h"

namespace quaver {

enum class Audience {
  None,     // a file or a batch
  Waiting,  // a listener who has heard nothing yet
  Playing,
};

// What one utterance could do now.
struct Demand {
  int model = 0;
  std::optional<Stage> next;  // the talker or the predictor; neither if it has ended, or waits for text or its reader
  int talker_rows = 1;        // more than one while its prompt lasts
  int undecoded = 0;          // frames that have their codes
  bool codec_busy = false;    // with earlier frames of its own
  bool predictor_busy = false;
  bool priming = false;  // the undecoded frames are a reference's, which take steps of their own
  int decoded = 0;

  Audience audience = Audience::None;
  // Playing: when the listener runs dry. Waiting: when it began to. None: when its last frame was made.
  double time = 0;
  double seconds_per_frame = 0;  // of listening
};

// Where a step could start now. Only codec steps that are not urgent take the background lane.
struct FreeLanes {
  bool urgent = true;
  bool background = true;
};

struct Batch {
  struct Entry {
    int demand = 0;  // an index
    int rows = 0;
  };

  Stage stage = Stage::Talker;
  bool urgent = false;         // somebody waits for it, or is about to
  std::vector<Entry> entries;  // the anchor first; none if there is nothing to do
};

// Chooses each step: the most urgent work picks the stage, and compatible work fills the batch as far as the listeners'
// deadlines allow. It keeps nothing between calls but working memory.
class Scheduler {
 public:
  const Batch& choose(std::span<const Demand> demands, const Capacity& capacity, std::span<const Listeners> listeners,
                      double now, FreeLanes lanes = {});

 private:
  enum class Urgency { RunningDry, FirstAudio, Due, Optional };
  struct Need {
    Urgency urgency = Urgency::Due;
    double order = 0;  // within its urgency
    int demand = 0;
    Stage stage = Stage::Talker;
    bool heard = false;
    bool priming = false;
    int rows = 1;                     // none for the codec while the predictor is still making its frame
    double spare_seconds = INFINITY;  // before its listener is about to run dry

    bool operator<(const Need& other) const;
  };
  // The steps that the model's listeners need in any case.
  struct Baseline {
    int rows = 1;
    std::array<double, 3> seconds_to_audio{};  // from the start of each stage
  };
  // How many rows the next step may have.
  struct Sizes {
    int free = 1;         // at almost no cost beyond that of one
    int usual = 1;        // for work that is due
    int most = 1;         // for work that is urgent
    int prompt_room = 1;  // of the talker, with prompts
  };

  void add_need(const Demand& demand, int index, Stage stage, double now);
  [[nodiscard]] std::optional<Need> find_anchor(FreeLanes lanes, double now) const;
  [[nodiscard]] int rows_to_keep_up(int model) const;
  [[nodiscard]] Sizes sizes_for(int model, const Capacity& capacity) const;
  void fill(int model, const Capacity& capacity);

  std::vector<Baseline> baselines_;  // by model
  std::vector<Need> needs_;
  double spare_seconds_ = 0;  // before a listener is about to run dry
  bool somebody_waits_ = false;
  bool files_wait_ = false;
  Batch batch_;
};

}  // namespace quaver
