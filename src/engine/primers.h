#pragma once

#include <list>
#include <memory>

#include "engine/stages.h"

namespace quaver {

// The codec's state after recent references, kept in slots beyond those of the streams.
class PrimerCache {
 public:
  static constexpr int slots = 16;

  // It is not given to another reference while somebody holds it.
  struct Entry {
    int slot = 0;
    std::shared_ptr<const Cloning> cloning;
    bool ready = false;  // the step that fills it has completed
  };

  explicit PrimerCache(int first_slot);

  std::shared_ptr<Entry> find(const std::shared_ptr<const Cloning>& cloning);
  // An entry to fill. None if every one is in use, or somebody has one for this reference.
  std::shared_ptr<Entry> claim(const std::shared_ptr<const Cloning>& cloning);

 private:
  std::list<std::shared_ptr<Entry>> entries_;  // the last used first
};

// Has one job's codec hear its reference first, so that the speech goes on from it.
class Priming {
 public:
  // Either pointer may be null.
  Priming(std::shared_ptr<const Cloning> cloning, const EngineModel& model, PrimerCache* cache);

  // The next frames that one program takes. None once all have been submitted.
  [[nodiscard]] int frames_due() const;
  [[nodiscard]] bool in_flight() const { return in_flight_; }
  // Takes the codec's state if another job has made it.
  void look_up();

  // The span must be alone in its step.
  void add_frames_to(Step& step, Span& span);
  // Places a span of the speech, which has so many frames before it.
  void place(Span& span, int frame) const;
  // For every codec step of the job. True if it was of the reference.
  bool complete();

 private:
  std::shared_ptr<const Cloning> cloning_;
  const EngineModel& model_;
  PrimerCache* cache_;
  int frames_;
  int submitted_ = 0;
  bool in_flight_ = false;
  std::shared_ptr<PrimerCache::Entry> entry_;  // until the step that fills it or copies it completes
};

// A slot that the engine never uses.
constexpr int spare_slot(int max_streams) { return max_streams + PrimerCache::slots; }

}  // namespace quaver
