#include "backend/cpu/limits.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/thread_pool.h"
#include "core/clock.h"
#include "core/system.h"

namespace quaver::cpu {
namespace {

// The median of several runs, as a stream is timed over seconds too. `work(thread)` says how much it did.
template <class Work>
double sustained_rate(ThreadPool& pool, const Work& work) {
  std::vector<double> amounts(pool.threads());
  std::array<double, 15> rates{};
  for (double& rate : rates) {
    const double start = steady_seconds();
    pool.run(pool.threads(), [&](int task, int /*thread*/) { amounts[task] = work(task); });
    const double seconds = steady_seconds() - start;
    rate = std::accumulate(amounts.begin(), amounts.end(), 0.0) / seconds;
  }
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

double bandwidth(const InstructionSet& set, ThreadPool& pool, std::span<const std::byte> bytes, int passes) {
  const std::size_t part = bytes.size() / pool.threads();
  double best = 0;
  for (const int streams : {1, 4, 8}) {
    best = std::max(best, sustained_rate(pool, [&](int thread) {
                      for (int pass = 0; pass < passes; ++pass)
                        set.vector.scan(bytes.subspan(thread * part, part), streams);
                      return static_cast<double>(part * passes);
                    }));
  }
  return best;
}

}  // namespace

DeviceLimits measure_limits(const InstructionSet& set, int threads) {
  constexpr std::size_t talker_bytes = 450'000'000;
  constexpr std::size_t predictor_bytes = 80'000'000;
  ThreadPool pool(threads);
  const Pages memory(talker_bytes);
  std::memset(memory.data(), 0x3C, memory.size());  // an ordinary number in every format
  const std::span<const std::byte> bytes(memory.data(), memory.size());
  const auto peak = [&](Format format) {
    return sustained_rate(pool, [&](int /*thread*/) {
      float sink = 0;
      return set.matrix[format].exercise(bytes.data(), 50'000, &sink);
    });
  };
  return {.bytes_per_second = bandwidth(set, pool, bytes, 1),
          .repeated_bytes_per_second = bandwidth(set, pool, bytes.first(predictor_bytes), 8),
          .int8_multiply_adds_per_second = peak(set.matrix.bits8),
          .bits16_multiply_adds_per_second = peak(set.matrix.bits16)};
}

}  // namespace quaver::cpu
