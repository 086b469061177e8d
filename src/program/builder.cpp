#include "program/builder.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"

namespace quaver {
namespace {

template <class Kind>
Id<Kind> append(std::vector<Kind>& list, Kind item) {
  list.push_back(std::move(item));
  return {static_cast<int>(list.size()) - 1};
}

void require_multiple(const std::string& name, int width, int unit) {
  if (width % unit != 0) {
    fail(ErrorCode::BadModel, name, " is ", width, " wide, but Quaver needs a multiple of ", unit);
  }
}

}  // namespace

MatrixId add_matrix(Module& module, Matrix matrix) { return append(module.matrices, std::move(matrix)); }
TableId add_table(Module& module, Table table) { return append(module.tables, std::move(table)); }
StateId add_state(Module& module, int size) { return append(module.states, State{size}); }
CacheId add_cache(Module& module, const Cache& cache) { return append(module.caches, cache); }

template <class Kind>
BufferId ProgramBuilder::record(const std::string& name, Kind operation, const Buffer& output) {
  if (!operation.output) operation.output = append(program_.buffers, output);
  program_.operations.push_back({name, std::move(operation)});
  return program_.operations.back().output();
}

BufferId ProgramBuilder::input(int steps, int width) {
  return program_.input = append(program_.buffers, {.steps = steps, .width = width});
}

BufferId ProgramBuilder::strided_conv(const std::string& name, Linear operation, int stride) {
  const Matrix& matrix = module_.matrices[operation.matrix.index];
  const Buffer output{.steps = program_.buffer(operation.input).steps / stride, .width = matrix.results()};
  require_multiple(name + "'s input", matrix.inputs, block_size);
  operation.history = add_state(module_, (matrix.taps - stride) * matrix.inputs);
  return record(name, std::move(operation), output);
}

BufferId ProgramBuilder::linear(const std::string& name, Linear operation, int stride) {
  const Matrix& matrix = module_.matrices[operation.matrix.index];
  const Buffer input = program_.buffer(operation.input);
  require_multiple(name + "'s input", matrix.inputs, block_size);
  if (matrix.taps > 1) operation.history = add_state(module_, (matrix.taps - 1) * operation.dilation * matrix.inputs);
  return record(name, std::move(operation),
                {.steps = input.steps * stride, .width = matrix.results() / stride, .per_span = input.per_span});
}

BufferId ProgramBuilder::depthwise_conv(const std::string& name, DepthwiseConv operation) {
  const Buffer input = program_.buffer(operation.input);
  operation.history = add_state(module_, (operation.taps - 1) * input.width);
  return record(name, std::move(operation), input);
}

BufferId ProgramBuilder::attention(const std::string& name, Attention operation) {
  const int head_size = module_.caches[operation.cache.index].head_size;
  require_multiple(name + "'s head", head_size, 16);
  const Buffer output{.steps = program_.buffer(operation.input).steps, .width = operation.heads * head_size};
  return record(name, std::move(operation), output);
}

BufferId ProgramBuilder::embed_sum(const std::string& name, EmbedSum operation) {
  Buffer output;
  for (const EmbedSum::Term& term : operation.terms) {
    output.steps = std::max(output.steps, term.step + 1);
    if (term.table) output.width = static_cast<int>(module_.tables[term.table.index].tensor.shape[1]);
  }
  return record(name, std::move(operation), output);
}

BufferId ProgramBuilder::final_norm(const std::string& name, FinalNorm operation) {
  const Buffer output{.width = program_.buffer(operation.input).width, .per_span = true};
  return record(name, std::move(operation), output);
}

void ProgramBuilder::sample(const Sample& operation) { program_.operations.push_back({"", operation}); }

ProgramId ProgramBuilder::finish(BufferId result) {
  program_.result = result;
  plan_buffers(program_);
  return append(module_.programs, std::move(program_));
}

}  // namespace quaver
