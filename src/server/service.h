#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "quaver/synthesizer.h"
#include "quaver/voice.h"
#include "server/background.h"
#include "server/catalog.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/settings.h"

namespace quaver::server {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// What the connections of every thread share.
struct Service {
  const Settings& settings;
  const Synthesizer& synthesizer;
  const Log& log;
  const DeviceInfo device = synthesizer.device();
  VoiceStore voices{settings.voices_dir};
  std::mutex saving;  // makes counting the voices and adding one a single step
  const Catalog catalog{settings, synthesizer.models(), device.device, voices};
  const Clock::time_point started = Clock::now();
  Metrics metrics;

  std::atomic<int> connections = 0;
  std::atomic<int> in_progress = 0;  // requests, which a drain waits for
  std::atomic<bool> draining = false;
  std::atomic<int> arriving_uploads = 0;
  Background background{settings.limits.uploads};  // last, as its work uses the rest
};

std::string new_request_id();

// In the log and the metrics. `error_code` is empty for a success.
void record_answer(Service& service, std::string_view id, std::string_view route, Status status,
                   std::string_view error_code);
void log_if_internal(const Service& service, std::string_view id, const ApiError& error);

}  // namespace quaver::server
