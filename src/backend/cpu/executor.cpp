#include "backend/cpu/executor.h"

#include <algorithm>

namespace quaver::cpu {
namespace {

void add_term(const Run& run, const EmbedSum::Term& term, const ActiveSpan& active, int row, std::span<float> embedding,
              float* sum) {
  float divisor = 1;
  if (term.state) {
    std::ranges::copy(active.slot->states[term.state.index], embedding.begin());
  } else {
    const int table_row = active.table_row + row;
    std::int32_t id = term.index == EmbedSum::text
                          ? run.step.text_ids[table_row]
                          : run.step.codes[table_row * run.module().codes_per_frame + term.index];
    if (id == slot_code) id = active.slot->codes[term.index];
    if (id == no_code) return;
    if (id == given_code) {
      std::ranges::copy(active.span->given, embedding.begin());
    } else {
      const Table& table = run.module().tables[term.table.index];
      table.tensor.read(id * std::ssize(embedding), embedding);
      if (!table.divisors.empty()) divisor = table.divisors[id];
    }
  }
  for (std::size_t i = 0; i < embedding.size(); ++i) sum[i] += embedding[i] / divisor;
}

void dump(const Run& run, const Operation& operation) {
  for (const ActiveSpan& active : run.spans) {
    Dumps* dumps = active.span->dumps;
    if (dumps == nullptr || !operation.output()) continue;
    const auto entry = dumps->find(operation.name);
    if (entry == dumps->end() || (run.program.buffer(operation.output()).per_span && !active.span->draws)) continue;
    const SpanView view = run.view(operation.output(), active);
    entry->second.width = view.width;
    entry->second.values.insert(entry->second.values.end(), view.data, view.step(view.steps));
  }
}

void copy_input(const Run& run) {
  const Buffer& input = run.program.buffer(run.program.input);
  const std::size_t row_size = std::size_t{1} * input.steps * input.width;
  for (const ActiveSpan& active : run.spans) {
    std::copy_n(&run.step.input[active.table_row * row_size], active.span->rows * row_size,
                run.view(run.program.input, active).data);
  }
}

void copy_result(const Run& run, int rows, std::vector<float>& values) {
  const Buffer& result = run.program.buffer(run.program.result);
  const std::ptrdiff_t row_size = std::ptrdiff_t{result.steps} * result.width;
  values.resize(rows * row_size);
  for (const ActiveSpan& active : run.spans) {
    const SpanView view = run.view(run.program.result, active);
    std::copy(view.data, view.step(view.steps), values.begin() + active.table_row * row_size);
  }
}

}  // namespace

void Executor::apply(const Run& run, const EmbedSum& embed) {
  const Buffer& output = run.program.buffer(embed.output);
  embedding_.reserve(pool_, output.width);
  pool_.run(static_cast<int>(spans_.size()), [&](int span, int thread) {
    const SpanView view = run.view(embed.output, spans_[span]);
    if (!embed.accumulate) std::fill(view.data, view.step(view.steps), 0);
    for (int row = 0; row < spans_[span].span->rows; ++row) {
      for (const EmbedSum::Term& term : embed.terms) {
        add_term(run, term, spans_[span], row, std::span(embedding_[thread], output.width),
                 view.step(row * output.steps + term.step));
      }
    }
  });
}

void Executor::apply(const Run& run, const FinalNorm& norm) {
  for (const ActiveSpan& active : run.spans) {
    const SpanView input = run.view(norm.input, active);
    float* output = run.view(norm.output, active).data;
    run.set.vector.rms_norm(input.step(input.steps - 1), norm.norm, output);
    if (norm.copy) std::copy_n(output, input.width, active.slot->states[norm.copy.index].begin());
  }
}

void Executor::apply(const Run& run, const Sample& sample) {
  pool_.run(static_cast<int>(spans_.size()), [&](int span, int thread) {
    const ActiveSpan& active = spans_[span];
    if (!active.span->draws || active.slot->status != SlotStatus::Running) return;
    const SpanView logits = run.view(sample.input, active);
    samplers_[thread].draw(std::span(logits.data, logits.width), sample, *active.span, *active.slot);
  });
}

void Executor::execute(LoadedModule& loaded, Step& step) {
  for (const PageCopy& copy : step.page_copies) loaded.copy_page(copy);
  spans_.clear();
  int table_rows = 0;
  int rows = 0;
  for (const Span& span : step.spans) {
    if (span.starts) loaded.start_slot(span.slot);
    if (span.restore_from >= 0) loaded.copy_slot(span.restore_from, span.slot);
    if (Slot& slot = loaded.slot(span.slot); slot.status == SlotStatus::Running) {
      spans_.push_back({&span, &slot, table_rows, rows});
      rows += span.rows;
    }
    table_rows += span.rows;
  }

  const Program& program = loaded.module().programs[step.program.index];
  scratch_.reserve(program.scratch_size * sizeof(float));
  Run run{set_, pool_, loaded, program, step, spans_, scratch_.data<float>()};
  if (program.input) copy_input(run);
  const auto end = program.operations.end();
  for (auto operation = program.operations.begin(); operation != end && !spans_.empty(); ++operation) {
    const auto next =
        std::find_if(operation + 1, end, [](const Operation& o) { return std::holds_alternative<Linear>(o.kind); });
    run.next_matrix = next == end ? MatrixId() : std::get<Linear>(next->kind).matrix;
    std::visit([&](const auto& kind) { apply(run, kind); }, operation->kind);
    dump(run, *operation);
  }

  if (program.result) copy_result(run, table_rows, step.values);
  step.drawn.clear();
  for (Span& span : step.spans) {
    if (span.save_to >= 0) loaded.copy_slot(span.slot, span.save_to);
    const Slot& slot = loaded.slot(span.slot);
    span.status = slot.status;
    step.drawn.insert(step.drawn.end(), slot.codes.begin(), slot.codes.end());
  }
}

}  // namespace quaver::cpu
