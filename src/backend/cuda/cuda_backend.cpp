#include "backend/cuda/cuda_backend.h"

#include <algorithm>
#include <list>
#include <thread>
#include <utility>

#include "backend/cuda/compiled_program.h"
#include "core/fail.h"

namespace quaver::cuda {
namespace {

struct Resident {
  LoadedModule loaded;
  std::map<std::pair<int, Lane>, CompiledProgram> programs;
};

// A step on its way, and the pinned memory that its table leaves from and its results come back to.
struct Flight {
  Step* step = nullptr;
  Lane lane = Lane::Urgent;
  Event start = make_event();
  Event end = make_event();
  Memory table;
  Memory reports;
  Memory values;
};

struct FlightSizes {
  std::size_t table = 0;
  std::size_t reports = 0;
  std::size_t values = 0;
};

std::size_t report_bytes(const Module& module, std::size_t spans) {
  return spans * (report_codes + module.codes_per_frame) * sizeof(int);
}

std::size_t result_floats(const Program& program, std::size_t rows) {
  return program.result ? rows * program.buffer(program.result).steps * program.buffer(program.result).width : 0;
}

void dump(const Queue& queue, const LoadedModule& loaded, Lane lane, const Step& step, const Operation& operation) {
  if (!operation.output()) return;
  const Buffer& buffer = loaded.module().programs[step.program.index].buffer(operation.output());
  const std::size_t row_floats = std::size_t{1} * buffer.steps * buffer.width;
  const float* rows = loaded.memory(lane).scratch + buffer.offset;
  const int* report = loaded.memory(lane).reports;
  for (const Span& span : step.spans) {
    const std::size_t count = (buffer.per_span ? 1 : span.rows) * row_floats;
    if (span.dumps != nullptr && span.dumps->contains(operation.name) && (span.draws || !buffer.per_span)) {
      int active = 0;
      std::vector<float> values(count);
      copy(queue, &active, report + report_active, sizeof active);
      copy(queue, values.data(), rows, count * sizeof(float));
      synchronize(queue);
      if (Dump& kept = span.dumps->at(operation.name); active != 0) {
        kept.width = buffer.width;
        kept.values.insert(kept.values.end(), values.begin(), values.end());
      }
    }
    rows += count;
    report += report_codes + loaded.module().codes_per_frame;
  }
}

}  // namespace

struct CudaBackend::State {
  explicit State(CudaOptions chosen) : options(std::move(chosen)) {}

  [[nodiscard]] const Queue& queue(Lane lane) const { return queues[static_cast<int>(lane)]; }
  void add_flight() {
    idle.push_back({.table = allocate_pinned(sizes.table),
                    .reports = allocate_pinned(sizes.reports),
                    .values = allocate_pinned(sizes.values)});
  }
  void start(Flight& flight);
  void land(const Flight& flight) const;
  std::list<Flight>::iterator first_complete();
  // Runs `work`. If it throws, no step is in flight any more.
  template <class Work>
  auto guarded(const Work& work);
  void abandon() noexcept;

  CudaOptions options;
  GpuInfo gpu = open_gpu();
  Queue queues[2] = {make_queue(/*urgent=*/true), make_queue(/*urgent=*/false)};
  Tuner tuner{options, gpu, queue(Lane::Urgent)};
  std::vector<std::unique_ptr<Resident>> modules;
  FlightSizes sizes;
  std::list<Flight> flying;  // in the order of submission
  std::list<Flight> idle;
};

void CudaBackend::State::start(Flight& flight) {
  Step& step = *flight.step;
  Resident& resident = *modules[step.module.index];
  const LoadedModule& loaded = resident.loaded;
  const Program& program = loaded.module().programs[step.program.index];
  const Lane lane = flight.lane = program.result ? step.lane : Lane::Urgent;
  const CompiledProgram& compiled = resident.programs.at({step.program.index, lane});
  const LoadedModule::LaneMemory& memory = loaded.memory(lane);
  const int rows = step.rows();
  const int bucket = compiled.bucket_for(rows);

  const std::size_t table_bytes = loaded.layout(bucket).write(step, loaded.slots(), flight.table.get());
  record(queue(lane), flight.start);
  copy(queue(lane), memory.table, flight.table.get(), table_bytes);
  for (const CachePages& cache : loaded.caches()) {
    if (cache.ring_pages == 0 && !step.page_copies.empty()) copy_pages(queue(lane), loaded.batch(lane, bucket), cache);
  }
  for (const Span& span : step.spans) {
    if (span.restore_from >= 0) loaded.copy_slot(queue(lane), span.restore_from, span.slot);
  }
  if (std::ranges::any_of(step.spans, [](const Span& span) { return span.dumps != nullptr; })) {
    compiled.launch(bucket, [&](const Operation& operation) { dump(queue(lane), loaded, lane, step, operation); });
  } else {
    compiled.replay(bucket);
  }
  for (const Span& span : step.spans) {
    if (span.save_to >= 0) loaded.copy_slot(queue(lane), span.slot, span.save_to);
  }
  copy(queue(lane), flight.reports.get(), memory.reports, report_bytes(loaded.module(), step.spans.size()));
  if (program.result) {
    copy(queue(lane), flight.values.get(), memory.scratch + program.buffer(program.result).offset,
         result_floats(program, rows) * sizeof(float));
  }
  record(queue(lane), flight.end);
}

void CudaBackend::State::land(const Flight& flight) const {
  Step& step = *flight.step;
  const Module& module = modules[step.module.index]->loaded.module();
  const int* report = flight.reports.get<int>();
  step.drawn.clear();
  for (Span& span : step.spans) {
    span.status = static_cast<SlotStatus>(report[report_status]);
    step.drawn.insert(step.drawn.end(), report + report_codes, report + report_codes + module.codes_per_frame);
    report += report_codes + module.codes_per_frame;
  }
  const float* values = flight.values.get<float>();
  step.values.assign(values, values + result_floats(module.programs[step.program.index], step.rows()));
  step.seconds = seconds_between(flight.start, flight.end);
}

// Only each lane's oldest is asked, so that a later step cannot be seen to overtake it.
std::list<Flight>::iterator CudaBackend::State::first_complete() {
  for (const Lane lane : {Lane::Urgent, Lane::Background}) {
    const auto oldest = std::ranges::find(flying, lane, &Flight::lane);
    if (oldest != flying.end() && has_happened(oldest->end)) return oldest;
  }
  return flying.end();
}

void CudaBackend::State::abandon() noexcept {
  for (const Queue& each : queues) {
    try {
      synchronize(each);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a queue that has failed runs nothing more
    }
  }
  idle.splice(idle.end(), flying);
}

template <class Work>
auto CudaBackend::State::guarded(const Work& work) {
  try {
    return work();
  } catch (...) {
    abandon();
    throw;
  }
}

CudaBackend::CudaBackend(CudaOptions options) : state_(std::make_unique<State>(std::move(options))) {}
CudaBackend::~CudaBackend() { state_->abandon(); }

ModuleId CudaBackend::load(Module module) {
  State& state = *state_;
  if (!state.flying.empty()) fail(ErrorCode::Device, "a model cannot be loaded while steps are under way");
  auto resident =
      std::make_unique<Resident>(LoadedModule(std::move(module), state.options, state.gpu, state.queue(Lane::Urgent)));
  LoadedModule& loaded = resident->loaded;

  FlightSizes& sizes = state.sizes;
  const std::vector<Program>& programs = loaded.module().programs;
  state.guarded([&] {
    for (int index = 0; std::cmp_less(index, programs.size()); ++index) {
      const Program& program = programs[index];
      for (const Lane lane : {Lane::Urgent, Lane::Background}) {
        if (lane == Lane::Background && !program.result) continue;
        resident->programs.try_emplace({index, lane}, loaded, ProgramId{index}, lane, state.queue(lane), state.tuner);
        if (loaded.module().pause) loaded.module().pause();
      }
      sizes.table = std::max(sizes.table, loaded.layout(program.max_rows).most_bytes());
      sizes.reports = std::max(sizes.reports, report_bytes(loaded.module(), program.max_rows));
      sizes.values = std::max(sizes.values, result_floats(program, program.max_rows) * sizeof(float));
    }
    for (const Queue& queue : state.queues) synchronize(queue);
  });
  state.idle.clear();
  for (int flight = 0; flight < queue_depth() + 1; ++flight) state.add_flight();
  state.modules.push_back(std::move(resident));
  return {static_cast<int>(state.modules.size()) - 1};
}

void CudaBackend::unload() { state_->modules.clear(); }

ProgramCost CudaBackend::cost(ModuleId module, ProgramId program) const {
  return state_->modules[module.index]->loaded.cost(program);
}

int CudaBackend::pages(ModuleId module) const { return state_->modules[module.index]->loaded.pages(); }

void CudaBackend::submit(Step& step) {
  State& state = *state_;
  state.guarded([&] {
    if (state.idle.empty()) state.add_flight();  // the caller has gone past the queue's depth
    state.flying.splice(state.flying.end(), state.idle, state.idle.begin());
    state.flying.back().step = &step;
    state.start(state.flying.back());
  });
}

bool CudaBackend::ready() {
  return state_->guarded([&] { return state_->first_complete() != state_->flying.end(); });
}

// It polls, as a step takes about a millisecond and being woken by the driver a good part of that.
Step& CudaBackend::wait() {
  State& state = *state_;
  return *state.guarded([&] {
    auto flight = state.first_complete();
    for (; flight == state.flying.end(); flight = state.first_complete()) std::this_thread::yield();
    state.land(*flight);
    state.idle.splice(state.idle.end(), state.flying, flight);
    return flight->step;
  });
}

std::size_t CudaBackend::reserved_bytes() const {
  std::size_t bytes = 0;
  for (const auto& resident : state_->modules) bytes += resident->loaded.bytes();
  return bytes;
}

const std::vector<std::string>& CudaBackend::rejected_kernels() const { return state_->tuner.rejected(); }

}  // namespace quaver::cuda
