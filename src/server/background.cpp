#include "server/background.h"

#include "server/api_error.h"

namespace quaver::server {

Counted::Counted(std::atomic<int>& count, int most) : count_(count) {
  if (++count_ <= most) return;
  --count_;
  throw ApiError(Status::TooManyRequests, "overloaded", "too many uploads are under way");
}

void Background::launch(std::function<void()> work, Wake wake) {
  auto place = std::make_unique<Counted>(running_, most_at_once_);
  auto run = [work = std::move(work), wake = std::move(wake), place = std::move(place)]() mutable {
    work();
    // A result that nobody waits for goes now, and not when this thread is joined.
    work = nullptr;
    place.reset();
    wake();
  };
  const std::scoped_lock lock(mutex_);
  threads_.remove_if(is_ready<void>);
  threads_.push_back(std::async(std::launch::async, std::move(run)));
}

}  // namespace quaver::server
