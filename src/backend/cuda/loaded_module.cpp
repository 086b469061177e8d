#include "backend/cuda/loaded_module.h"

#include <algorithm>
#include <utility>

#include "backend/cuda/weights.h"
#include "core/fail.h"
#include "core/numbers.h"

namespace quaver::cuda {

LoadedModule::LoadedModule(Module module, const CudaOptions& options, const GpuInfo& gpu, const Queue& queue)
    : module_(std::move(module)), arena_(queue), slots_(options.slots) {
  for (const Matrix& matrix : module_.matrices) {
    matrices_.push_back(upload_matrix(matrix, arena_));
    if (module_.pause) module_.pause();
  }
  for (const Table& table : module_.tables) {
    tables_.push_back(upload_table(table, arena_));
    given_width_ = std::max(given_width_, static_cast<int>(table.tensor.shape.back()));
  }
  for (const Cache& cache : module_.caches) {
    if (cache.head_size > max_head_size) {
      fail(ErrorCode::Device, "the CUDA back end takes heads of up to ", max_head_size, " channels, not ",
           cache.head_size);
    }
    const std::size_t bytes = cache.page_bytes();
    auto* rings = cache.ring_pages > 0 ? arena_.reserve<std::byte>(bytes * cache.ring_pages * slots_) : nullptr;
    caches_.push_back({rings, bytes, cache.ring_pages, cache.bfloat16});
  }
  reserve_slots(gpu);
  reserve_lane(Lane::Urgent);
  if (std::ranges::any_of(module_.programs, [](const Program& program) { return static_cast<bool>(program.result); })) {
    reserve_lane(Lane::Background);
  }
  reserve_pages(options);  // last, as they take what is left
  int rows = 1;
  for (const Program& program : module_.programs) rows = std::max(rows, program.max_rows);
  for (LaneMemory& lane : lanes_) {
    lane.table = arena_.reserve<std::byte>(layout(rows).most_bytes());
    lane.reports = arena_.reserve<int>(std::size_t{1} * rows * (report_codes + module_.codes_per_frame));
  }
}

void LoadedModule::reserve_slots(const GpuInfo& gpu) {
  Batch& memory = slot_memory_;
  memory.codes_per_frame = module_.codes_per_frame;
  for (const State& state : module_.states) {
    state_offsets_.push_back(memory.states_size);
    memory.states_size += round_up(state.size, 4);
  }
  for (const Program& program : module_.programs) {
    for (const Operation& operation : program.operations) {
      if (!std::holds_alternative<Sample>(operation.kind)) continue;
      const int logits = program.buffer(operation.input()).width;
      if (draw_shared_bytes(logits) > gpu.shared_bytes)
        fail(ErrorCode::Device, "this GPU cannot sample from ", logits, " logits");
      memory.penalised_size = std::max(memory.penalised_size, logits);
    }
  }
  const std::size_t slots = slots_;
  memory.statuses = arena_.reserve<SlotStatus>(slots);
  memory.slot_codes = arena_.reserve<std::int32_t>(slots * memory.codes_per_frame);
  memory.penalised = arena_.reserve<std::uint8_t>(slots * memory.penalised_size);
  memory.states = arena_.reserve<float>(slots * memory.states_size);
}

void LoadedModule::reserve_lane(Lane lane) {
  std::size_t scratch = 0;
  std::size_t input_bytes = 0;
  std::size_t sums = 0;
  std::size_t widened = 0;
  for (const Program& program : module_.programs) {
    scratch = std::max(scratch, program.scratch_size);
    for (const Operation& operation : program.operations) {
      const auto* linear = std::get_if<Linear>(&operation.kind);
      if (linear == nullptr) continue;
      const Weights& weights = matrices_[linear->matrix.index];
      const std::size_t steps = std::size_t{1} * program.max_rows * program.buffer(linear->input).steps;
      input_bytes = std::max(input_bytes, steps * weights.depth * (weights.is_narrow() ? 2 : 4));
      sums = std::max(sums, steps * weights.rows());
      if (weights.type == WeightType::Int8) widened = std::max(widened, weights.bytes());
    }
  }
  lanes_[static_cast<int>(lane)] = {

      .scratch = arena_.reserve<float>(scratch),
      .product = {arena_.reserve<std::byte>(input_bytes), arena_.reserve<float>(sums),
                  arena_.reserve<std::uint16_t>(widened), arena_.reserve<std::byte>(gemm_workspace_bytes())}};
}

void LoadedModule::reserve_pages(const CudaOptions& options) {
  std::size_t page_bytes = 0;
  for (const CachePages& cache : caches_) page_bytes += cache.ring_pages == 0 ? cache.page_bytes : 0;
  if (page_bytes == 0) return;
  pages_ = static_cast<int>(std::clamp<std::size_t>(free_bytes() / 5 * 4 / page_bytes, options.least_pages,
                                                    std::max(options.pages, options.least_pages)));
  for (CachePages& cache : caches_) {
    if (cache.ring_pages == 0) cache.data = arena_.reserve<std::byte>(cache.page_bytes * pages_);
  }
}

const float* LoadedModule::constant(const std::vector<float>& values) {
  // By their bytes, as a NaN has no place in an order.
  const auto [entry, added] =
      constants_.try_emplace({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  if (added) entry->second = arena_.upload(values);
  return entry->second;
}

Batch LoadedModule::batch(Lane lane, int bucket) const {
  Batch batch = slot_memory_;
  layout(bucket).place(memory(lane).table, batch);
  batch.reports = memory(lane).reports;
  return batch;
}

void LoadedModule::copy_slot(const Queue& queue, int from, int to) const {
  const auto copy_row = [&](auto* rows, std::size_t size) {
    copy(queue, rows + to * size, rows + from * size, size * sizeof *rows);
  };
  copy_row(slot_memory_.statuses, 1);
  copy_row(slot_memory_.states, slot_memory_.states_size);
  for (const CachePages& cache : caches_) copy_row(cache.data, cache.page_bytes * cache.ring_pages);
}

ProgramCost LoadedModule::cost(ProgramId program) const {
  return cost_of(module_, program, [&](MatrixId matrix) {
    const Weights& weights = matrices_[matrix.index];
    return weights.bytes() + (weights.scales != nullptr ? weights.bytes() / block_size * sizeof *weights.scales : 0);
  });
}

}  // namespace quaver::cuda
