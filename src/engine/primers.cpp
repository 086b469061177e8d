#include "engine/primers.h"

#include <algorithm>
#include <utility>

namespace quaver {

PrimerCache::PrimerCache(int first_slot) {
  for (int i = 0; i < slots; ++i) entries_.push_front(std::make_shared<Entry>(Entry{.slot = first_slot + i}));
}

std::shared_ptr<PrimerCache::Entry> PrimerCache::find(const std::shared_ptr<const Cloning>& cloning) {
  const auto found =
      std::ranges::find_if(entries_, [&](const auto& entry) { return entry->ready && entry->cloning == cloning; });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return *found;
}

std::shared_ptr<PrimerCache::Entry> PrimerCache::claim(const std::shared_ptr<const Cloning>& cloning) {
  auto oldest = entries_.end();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    const bool held = entry->use_count() > 1;
    if ((*entry)->cloning == cloning && (held || (*entry)->ready)) return nullptr;
    if (!held) oldest = entry;
  }
  if (oldest == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, oldest);
  **oldest = {.slot = (*oldest)->slot, .cloning = cloning};
  return *oldest;
}

Priming::Priming(std::shared_ptr<const Cloning> cloning, const EngineModel& model, PrimerCache* cache)
    : cloning_(std::move(cloning)),
      model_(model),
      cache_(cache),
      frames_(cloning_ ? static_cast<int>(cloning_->codes.size()) / model.codes_per_frame : 0) {
  look_up();
}

int Priming::frames_due() const {
  const int left = frames_ - submitted_;
  return left > model_.vocoder_reach ? left - model_.vocoder_reach : left;
}

void Priming::look_up() {
  if (submitted_ == frames_ || in_flight_ || cache_ == nullptr) return;
  entry_ = cache_->find(cloning_);
  if (entry_) submitted_ = frames_;
}

// Only the last few frames reach the speech through the vocoder, so the others stop after the transformer.
void Priming::add_frames_to(Step& step, Span& span) {
  if (frames_ - submitted_ > model_.vocoder_reach) step.program = primer_program;
  span.starts = submitted_ == 0;
  span.position = submitted_;
  span.dumps = nullptr;
  add_frames(step, cloning_->codes, submitted_, span.rows, model_.codes_per_frame);
  submitted_ += span.rows;
  in_flight_ = true;
  if (submitted_ == frames_ && cache_ != nullptr) entry_ = cache_->claim(cloning_);
  if (entry_) span.save_to = entry_->slot;
}

void Priming::place(Span& span, int frame) const {
  span.position = frames_ + frame;
  span.starts = span.position == 0;
  if (entry_) span.restore_from = entry_->slot;
}

bool Priming::complete() {
  if (entry_) std::exchange(entry_, nullptr)->ready = true;
  return std::exchange(in_flight_, false);
}

}  // namespace quaver
