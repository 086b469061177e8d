#include "program/program.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/numbers.h"

namespace quaver {

std::vector<float> rope_frequencies(float base, int head_size) {
  std::vector<float> frequencies;
  for (int i = 0; i < head_size; i += 2) {
    frequencies.push_back(1 / std::pow(base, static_cast<float>(i) / static_cast<float>(head_size)));
  }
  return frequencies;
}

BufferId Operation::input() const {
  return std::visit(
      [](const auto& operation) {
        if constexpr (requires { operation.input; }) return operation.input;
        return BufferId{};
      },
      kind);
}

BufferId Operation::output() const {
  return std::visit(
      [](const auto& operation) {
        if constexpr (requires { operation.output; }) return operation.output;
        return BufferId{};
      },
      kind);
}

std::vector<std::string> Module::buffer_names() const {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const Program& program : programs) {
    for (const Operation& operation : program.operations) {
      if (operation.output() && seen.insert(operation.name).second) names.push_back(operation.name);
    }
  }
  return names;
}

void plan_buffers(Program& program) {
  constexpr std::size_t cache_line_floats = 16;
  std::vector<const Operation*> last_use(program.buffers.size());
  for (const Operation& operation : program.operations) {
    for (const BufferId id : {operation.input(), operation.output()}) {
      if (id) last_use[id.index] = &operation;
    }
  }

  std::vector<bool> placed(program.buffers.size());
  std::map<std::size_t, std::size_t> live;  // offset to end
  for (const Operation& operation : program.operations) {
    for (const BufferId id : {program.input, operation.output()}) {
      if (!id || placed[id.index]) continue;
      Buffer& buffer = program.buffers[id.index];
      const std::size_t size =
          round_up(std::size_t{1} * program.max_rows * buffer.steps * buffer.width, cache_line_floats);
      buffer.offset = 0;
      for (const auto& [begin, end] : live) {
        if (buffer.offset + size <= begin) break;
        buffer.offset = end;
      }
      live[buffer.offset] = buffer.offset + size;
      placed[id.index] = true;
      program.scratch_size = std::max(program.scratch_size, buffer.offset + size);
    }
    for (const BufferId id : {operation.input(), operation.output()}) {
      if (id && id != program.result && last_use[id.index] == &operation) live.erase(program.buffer(id).offset);
    }
  }
}

}  // namespace quaver
