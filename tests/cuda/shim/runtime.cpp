#include "backend/cuda/runtime.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <set>
#include <vector>

#include "core/fail.h"
#include "core/random.h"
#include "cuda/shim/machine.h"
#include "cuda/shim/shim.h"
#include "program/gpu_errors.h"

namespace quaver::cuda {
namespace {

using shim::refuse;
using Work = std::function<void()>;
using Recording = std::vector<Work>;

constexpr std::size_t max_shared_bytes = 99 << 10;  // the least of any supported GPU
constexpr std::align_val_t alignment{256};

struct Stream {
  std::deque<Work> pending;
  std::size_t completed = 0;
  std::chrono::duration<double> clock{};  // runs only while its work does
  std::optional<Recording> recording;

  void run_until(std::size_t count) {
    for (; completed < count; ++completed, pending.pop_front()) {
      const auto start = std::chrono::steady_clock::now();
      pending.front()();
      clock += std::chrono::steady_clock::now() - start;
    }
  }
  [[nodiscard]] std::size_t submitted() const { return completed + pending.size(); }
  void drain() { run_until(submitted()); }
};

struct Mark {
  std::weak_ptr<void> stream;
  std::size_t count = 0;  // of its stream's work, this included
  std::shared_ptr<std::optional<double>> seconds;
};

struct Machine {
  std::recursive_mutex mutex;
  std::set<Stream*> streams;
  std::map<const std::byte*, std::size_t> allocations;  // on the GPU
  std::size_t free_bytes = std::size_t{8} << 30;
  shim::Counts counts;
  std::uint64_t seed = std::getenv("QUAVER_SHIM_SEED") != nullptr ? std::atoll(std::getenv("QUAVER_SHIM_SEED")) : 0;
  std::uint64_t draws = 0;
} machine;

thread_local const Stream* capturing = nullptr;

// For all that may not be done during a capture.
[[nodiscard]] std::unique_lock<std::recursive_mutex> enter(const char* action) {
  if (capturing != nullptr) refuse(concat(action, " during a capture"));
  return std::unique_lock(machine.mutex);
}

Stream& stream_of(const Queue& queue) {
  if (!queue.pointer) refuse("a queue was never made");
  return *queue.get<Stream>();
}

void enqueue(const Queue& queue, Work work) {
  const std::lock_guard lock(machine.mutex);
  Stream& stream = stream_of(queue);
  if (capturing != (stream.recording ? &stream : nullptr)) refuse("work for another queue during a capture");
  stream.recording ? stream.recording->push_back(std::move(work)) : stream.pending.push_back(std::move(work));
}

// Aborts if the range only begins there.
bool is_on_gpu(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  const auto after = machine.allocations.upper_bound(first);
  if (after == machine.allocations.begin()) return false;
  const auto [start, size] = *std::prev(after);
  if (first >= start + size) return false;
  if (first + bytes > start + size) refuse(concat(bytes, " bytes run past the end of an allocation of ", size));
  return true;
}

void check(const Gemm& product) {
  if (product.rows < 1 || product.outputs < 1 || product.depth < 1 || product.outputs % 16 + product.depth % 16 != 0) {
    refuse(concat("a gemm of ", product.rows, " rows, ", product.outputs, " outputs and depth ", product.depth));
  }
  const std::pair<const void*, std::size_t> ranges[] = {
      {product.weights, shim::operand_bytes(product, product.outputs)},
      {product.inputs, shim::operand_bytes(product, product.rows)},
      {product.sums, sizeof(float) * product.rows * product.outputs},
      {product.workspace, gemm_workspace_bytes()}};
  for (const auto& [address, bytes] : ranges) {
    if (!is_on_gpu(address, bytes)) refuse("a gemm's memory is not the GPU's");
    if (!shim::is_aligned(address, address == product.workspace ? 256 : 16)) refuse("a gemm's memory is misaligned");
  }
  const auto overlaps_sums = [&](int index) {
    const auto end = [&](int i) -> const void* { return static_cast<const char*>(ranges[i].first) + ranges[i].second; };
    return ranges[index].first < end(2) && product.sums < end(index);
  };
  if (overlaps_sums(0) || overlaps_sums(1) || overlaps_sums(3)) refuse("a gemm's sums overlap what it reads");
}

Memory reserve(std::size_t bytes, bool on_gpu) {
  const auto lock = enter("allocating");
  if (on_gpu && bytes > machine.free_bytes) {
    throw OutOfGpuMemory(concat("allocating ", bytes, " bytes"));
  }
  ++machine.counts.allocations;
  auto* memory = static_cast<std::byte*>(operator new(bytes, alignment));
  shim::spoil(memory, bytes);
  if (on_gpu) machine.free_bytes -= machine.allocations[memory] = bytes;
  return {std::shared_ptr<void>(memory, [bytes](std::byte* freed) {
    const auto held = enter("freeing memory");
    for (Stream* stream : machine.streams) stream->drain();  // as cudaFree does
    machine.free_bytes += machine.allocations.erase(freed) * bytes;
    operator delete(freed, alignment);
  })};
}

}  // namespace

GpuInfo open_gpu() { return {"CPU shim", "no driver", max_shared_bytes}; }

std::size_t free_bytes() {
  const auto lock = enter("asking for the free memory");
  return machine.free_bytes;
}

Memory allocate(std::size_t bytes) { return reserve(bytes, /*on_gpu=*/true); }
Memory allocate_pinned(std::size_t bytes) { return reserve(bytes, /*on_gpu=*/false); }

Queue make_queue(bool /*urgent*/) {
  const auto lock = enter("making a queue");
  return {std::shared_ptr<void>(*machine.streams.insert(new Stream).first, [](Stream* stream) {
    const auto held = enter("destroying a queue");
    stream->drain();
    machine.streams.erase(stream);
    delete stream;
  })};
}

Event make_event() {
  const auto lock = enter("making an event");
  return {std::make_shared<Mark>()};
}

void copy(const Queue& queue, void* to, const void* from, std::size_t bytes) {
  const auto lock = enter("copying");
  if (bytes == 0) return;
  const bool to_gpu = is_on_gpu(to, bytes);
  if (!is_on_gpu(from, bytes) && !to_gpu) refuse("neither end of a copy is on the GPU");
  enqueue(queue, [=] { std::memcpy(to, from, bytes); });
}

void synchronize(const Queue& queue) {
  const auto lock = enter("synchronizing");
  ++machine.counts.synchronizations;
  stream_of(queue).drain();
}

void record(const Queue& queue, const Event& event) {
  const auto lock = enter("recording an event");
  const Stream& stream = stream_of(queue);
  const auto seconds = std::make_shared<std::optional<double>>();
  enqueue(queue, [seconds, &stream] { *seconds = stream.clock.count(); });
  *event.get<Mark>() = {queue.pointer, stream.submitted(), seconds};
}

// Each question runs some of what is left, so two queues that are asked in turn interleave.
bool has_happened(const Event& event) {
  const auto lock = enter("asking about an event");
  const Mark& mark = *event.get<Mark>();
  if (!mark.seconds || *mark.seconds) return true;
  Stream& stream = *static_cast<Stream*>(mark.stream.lock().get());
  const bool finishes = shim::random_below(3) == 0;
  stream.run_until(finishes ? mark.count : stream.completed + shim::random_below(mark.count - stream.completed));
  return finishes;
}

double seconds_between(const Event& first, const Event& second) {
  const auto lock = enter("timing events");
  const auto seconds = [](const Event& event) {
    const Mark& mark = *event.get<Mark>();
    if (!mark.seconds || !*mark.seconds) refuse("timing an event that has not happened");
    return **mark.seconds;
  };
  return seconds(second) - seconds(first);
}

Graph capture(const Queue& queue, const std::function<void()>& launches) {
  const auto lock = enter("beginning a capture");
  Stream& stream = stream_of(queue);
  stream.recording.emplace();
  capturing = &stream;
  const std::shared_ptr<Stream> ending(&stream, [](Stream* captured) {
    capturing = nullptr;
    captured->recording.reset();
  });
  launches();
  return {std::make_shared<Recording>(std::move(*stream.recording))};
}

void replay(const Queue& queue, const Graph& graph) {
  const auto lock = enter("replaying a graph");
  if (!graph.pointer) refuse("a graph was never captured");
  ++machine.counts.replays;
  for (const Work& work : *graph.get<Recording>()) enqueue(queue, [graph, &work] { work(); });
}

std::size_t gemm_workspace_bytes() { return 4096; }

void gemm(const Queue& queue, const Gemm& product) {
  const std::lock_guard lock(machine.mutex);
  check(product);
  enqueue(queue, [product] {
    check(product);  // a graph may outlive its memory
    ++machine.counts.gemms;
    shim::run_gemm(product);
  });
}

namespace shim {

void launch(const Queue& queue, const Launch& shape, std::function<void()> kernel) {
  if (shape.blocks_x < 1 || shape.blocks_y < 1 || shape.blocks_y > 65535 || shape.threads < 1 ||
      shape.threads > max_threads || shape.threads % warp_size != 0 || shape.shared_bytes > max_shared_bytes) {
    refuse(concat("a launch of ", shape.blocks_x, " x ", shape.blocks_y, " blocks, each of ", shape.threads,
                  " threads and ", shape.shared_bytes, " shared bytes"));
  }
  enqueue(queue, [shape, kernel = std::move(kernel)] {
    ++machine.counts.launches;
    run_grid(shape, kernel);
  });
}

void set_free_bytes(std::size_t bytes) {
  const std::lock_guard lock(machine.mutex);
  machine.free_bytes = bytes;
}

void set_seed(std::uint64_t seed) {
  const std::lock_guard lock(machine.mutex);
  machine.seed = seed;
  machine.draws = 0;
}

Counts counts() {
  const std::lock_guard lock(machine.mutex);
  return machine.counts;
}

void refuse(const std::string& reason) {
  std::fprintf(stderr, "CUDA shim: %s\n", reason.c_str());
  std::abort();
}

std::uint32_t random_below(std::uint32_t limit) {
  return (random_bits(machine.seed, machine.draws++) & 0xFFFFFFFF) * std::uint64_t{limit} >> 32;
}

void spoil(void* memory, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes; ++i) static_cast<std::uint8_t*>(memory)[i] = i % 2 == 0 ? 0xFF : 0x7F;
}

}  // namespace shim
}  // namespace quaver::cuda
