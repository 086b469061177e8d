#include "signals.h"

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "console.h"
#include "core/scratch.h"

namespace quaver::cli {
namespace {

std::mutex stop_mutex;
std::function<void()> graceful_stop;

bool stop_gracefully() {
  const std::lock_guard lock(stop_mutex);
  const std::function<void()> stop = std::exchange(graceful_stop, nullptr);
  if (stop) stop();
  return stop != nullptr;
}

}  // namespace

GracefulStop::GracefulStop(std::function<void()> stop) {
  const std::lock_guard lock(stop_mutex);
  graceful_stop = std::move(stop);
}

GracefulStop::~GracefulStop() {
  const std::lock_guard lock(stop_mutex);
  graceful_stop = nullptr;
}

void handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(ending, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&endings, ending);  // nohup and background jobs ignore some
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  std::thread([endings] {
    int ending = 0;
    sigwait(&endings, &ending);
    if (stop_gracefully()) sigwait(&endings, &ending);
    ScratchPath::remove_all();
    note("quaver: interrupted");
    std::_Exit(128 + ending);
  }).detach();
}

}  // namespace quaver::cli
