#include "server/http/downloads.h"

#include "quaver/model.h"

namespace quaver::server {

void Downloads::start(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (states_[id].running) return;
  states_[id] = {.running = true};
  threads_[id] = std::jthread([this, id] { pull(id); });
}

Downloads::State Downloads::state(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return states_[id];
}

void Downloads::pull(const std::string& id) {
  const auto set = [&](State state) {
    const std::scoped_lock lock(mutex_);
    states_[id] = std::move(state);
  };
  const auto report = [&](const DownloadProgress& progress) {
    set({.running = true, .done_bytes = progress.done_bytes, .total_bytes = progress.total_bytes});
  };
  try {
    pull_model({.name = id, .on_download = report});
    set({});
  } catch (const std::exception& error) {
    set({.error = error.what()});
  }
}

}  // namespace quaver::server
