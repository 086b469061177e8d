#include "audio/resampler.h"

#include <soxr.h>

#include <algorithm>
#include <array>

#include "core/fail.h"

namespace quaver {
namespace {

void check_soxr(soxr_error_t error) {
  if (error != nullptr) fail(ErrorCode::InvalidArgument, "cannot change the sample rate (", error, ")");
}

soxr_t make_converter(int input_rate, int output_rate) {
  // soxr holds back a block of its transform, whose size follows the filter's length: a gentler edge keeps it short.
  soxr_quality_spec_t quality = soxr_quality_spec(SOXR_16_BITQ, 0);
  quality.passband_end = 0.85;
  soxr_runtime_spec_t runtime = soxr_runtime_spec(1);
  runtime.log2_min_dft_size = 8;
  runtime.log2_large_dft_size = 8;
  soxr_error_t error = nullptr;
  soxr_t converter = soxr_create(input_rate, output_rate, 1, &error, nullptr, &quality, &runtime);
  check_soxr(error);
  return converter;
}

}  // namespace

Resampler::Resampler(int input_rate, int output_rate)
    : input_rate_(input_rate), output_rate_(output_rate), converter_(nullptr, soxr_delete) {}

void Resampler::write(std::span<const float> samples, std::vector<float>& out) {
  if (samples.empty()) return;
  if (!converter_) converter_.reset(make_converter(input_rate_, output_rate_));
  convert(samples.data(), samples.size(), out);
}

void Resampler::flush(std::vector<float>& out) {
  if (converter_) convert(nullptr, 0, out);
  converter_.reset();
}

void Resampler::convert(const float* samples, std::size_t count, std::vector<float>& out) {
  std::array<float, 4096> block;
  for (std::size_t made = 1; count > 0 || made > 0;) {
    std::size_t used = 0;
    check_soxr(soxr_process(converter_.get(), samples, count, &used, block.data(), block.size(), &made));
    samples += used;
    count -= used;
    // The filter overshoots at a peak.
    for (const float sample : std::span(block).first(made)) out.push_back(std::clamp(sample, -1.0F, 1.0F));
  }
}

}  // namespace quaver
