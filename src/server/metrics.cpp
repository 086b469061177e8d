#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "engine/capacity.h"

namespace quaver::server {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::Histogram;

struct Metrics::Impl {
  Family<Counter>& counters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Gauge& gauge(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
  }

  prometheus::Registry registry;
  Family<Counter>& requests = counters("quaver_http_requests_total", "Answers, by route and status.");
  Family<Counter>& speech = counters("quaver_speech_total", "Streams that have ended, by model and outcome.");
  Family<Counter>& characters = counters("quaver_input_characters_total", "Text of the streams that have ended.");
  Family<Counter>& audio_seconds = counters("quaver_audio_seconds_total", "Audio of the streams that have ended.");
  Counter& underruns = counters("quaver_underruns_total", "Times that a listener ran dry within a sentence.").Add({});
  Family<Histogram>& first_audio = prometheus::BuildHistogram()
                                       .Name("quaver_first_audio_seconds")
                                       .Help("From a stream's first text to its first encoded audio.")
                                       .Register(registry);
  Histogram::BucketBoundaries first_audio_buckets{0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2, 5, 15};
  Gauge& running = gauge("quaver_streams_running", "Streams that are being generated.");
  Gauge& waiting = gauge("quaver_streams_waiting", "Streams in the queue.");
  Gauge& real_time_share =
      gauge("quaver_real_time_share", "Of the device, that live streams need. Admission stops at 0.9.");
  Gauge& capacity_used =
      gauge("quaver_capacity_used", "Of real time or of the slots, whichever is scarcer. From 1 on, streams wait.");
  Gauge& connections = gauge("quaver_connections", "Open connections.");
};

Metrics::Metrics() : impl_(std::make_unique<Impl>()) {}

Metrics::~Metrics() = default;

void Metrics::count_request(const std::string& route, Status status) {
  impl_->requests.Add({{"route", route}, {"status", std::to_string(static_cast<int>(status))}}).Increment();
}

void Metrics::count_first_audio(const std::string& model, bool live, double seconds) {
  impl_->first_audio.Add({{"model", model}, {"live", live ? "true" : "false"}}, impl_->first_audio_buckets)
      .Observe(seconds);
}

void Metrics::count_speech(const std::string& model, const std::string& outcome, std::size_t characters,
                           double audio_seconds, int underruns) {
  impl_->speech.Add({{"model", model}, {"outcome", outcome}}).Increment();
  impl_->characters.Add({{"model", model}}).Increment(static_cast<double>(characters));
  impl_->audio_seconds.Add({{"model", model}}).Increment(audio_seconds);
  impl_->underruns.Increment(underruns);
}

std::string Metrics::report(const Load& load, int max_streams, int connections) {
  impl_->running.Set(load.running);
  impl_->waiting.Set(load.waiting);
  impl_->real_time_share.Set(load.real_time_share);
  const double slots_used = static_cast<double>(load.running + load.waiting) / max_streams;
  impl_->capacity_used.Set(std::max(load.real_time_share / max_live_share, slots_used));
  impl_->connections.Set(connections);
  return prometheus::TextSerializer().Serialize(impl_->registry.Collect());
}

}  // namespace quaver::server
