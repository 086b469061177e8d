#include "model/mel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace quaver {
namespace {

constexpr int window = 1024;
constexpr double bin_hertz = 24000.0 / window;

using Complex = std::complex<double>;
using Spectrum = std::array<Complex, window>;

// Slaney's scale is linear up to mel 15, which is 1 kHz.
double band_edge(int index) {
  const double per_mel = std::log(6.4) / 27;
  const double mel = (15 + std::log(12.0) / per_mel) * index / (mel_bands + 1);
  return mel < 15 ? mel * 200 / 3 : 1000 * std::exp((mel - 15) * per_mel);
}

struct Filter {
  int first_bin = 0;
  std::vector<double> weights;
};

Filter triangle(int band) {
  const double low = band_edge(band);
  const double peak = band_edge(band + 1);
  const double high = band_edge(band + 2);
  Filter filter{static_cast<int>(std::ceil(low / bin_hertz))};
  for (int bin = filter.first_bin; bin * bin_hertz < high; ++bin) {
    const double hertz = bin * bin_hertz;
    filter.weights.push_back(std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak)) * 2 / (high - low));
  }
  return filter;
}

// Stockham's transform, which needs no reordering. `turns` are the roots of unity, clockwise.
void transform(std::vector<Complex>& x, std::vector<Complex>& spare, const Spectrum& turns) {
  for (int stride = 1; stride < window; stride *= 2) {
    for (int first = 0; first < window / 2; first += stride) {
      for (int i = first; i < first + stride; ++i) {
        spare[first + i] = x[i] + x[i + window / 2];
        spare[first + i + stride] = (x[i] - x[i + window / 2]) * turns[first];
      }
    }
    x.swap(spare);
  }
}

}  // namespace

std::vector<float> log_mel(std::span<const float> samples, const std::function<void()>& pause) {
  Spectrum turns;
  for (int i = 0; i < window; ++i) turns[i] = std::polar(1.0, -2 * std::numbers::pi * i / window);
  std::array<Filter, mel_bands> filters;
  for (int band = 0; band < mel_bands; ++band) filters[band] = triangle(band);

  std::vector<float> rows;
  std::vector<Complex> x(window);
  std::vector<Complex> spare(window);
  for (std::ptrdiff_t hop = 0; hop < std::ssize(samples) / mel_hop; ++hop) {
    const std::ptrdiff_t first = hop * mel_hop - (window - mel_hop) / 2;
    for (int i = 0; i < window; ++i) {
      x[i] = samples[reflect(first + i, std::ssize(samples))] * (1 - turns[i].real()) / 2;  // Hann
    }
    transform(x, spare, turns);
    for (const Filter& filter : filters) {
      double sum = 0;
      int bin = filter.first_bin;
      for (const double weight : filter.weights) sum += weight * std::sqrt(std::norm(x[bin++]) + 1e-9);
      rows.push_back(static_cast<float>(std::log(std::max(sum, 1e-5))));
    }
    pause();
  }
  return rows;
}

}  // namespace quaver
