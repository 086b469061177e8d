#pragma once

#include <memory>
#include <string>

#include "quaver/profile.h"
#include "server/api_error.h"

namespace quaver::server {

// Any thread may call it. Labels are the server's own words, so their number is bounded.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count_request(const std::string& route, Status status);
  void count_first_audio(const std::string& model, bool live, double seconds);
  void count_speech(const std::string& model, const std::string& outcome, std::size_t characters, double audio_seconds,
                    int underruns);

  // In Prometheus's text format.
  std::string report(const Load& load, int max_streams, int connections);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace quaver::server
