#pragma once

#include <functional>
#include <limits>

#include "program/program.h"
#include "program/step.h"

namespace quaver {

// What one step of a program cannot avoid.
struct ProgramCost {
  double weight_bytes = 0;
  double multiply_adds_per_row = 0;
};

// `bytes_of` says how large a matrix is in the back end's own form.
ProgramCost cost_of(const Module& module, ProgramId program, const std::function<std::size_t(MatrixId)>& bytes_of);

// A device that runs programs. One thread at a time may call it. If submit(), ready() or wait() throws, the back end
// has forgotten every step that it had.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Packs the weights. Slots and pages are numbered from 0 within each module, and take memory from their first use.
  virtual ModuleId load(Module module) = 0;
  // Frees every module, whose ids then mean nothing. No step may be under way.
  virtual void unload() {}
  [[nodiscard]] virtual ProgramCost cost(ModuleId module, ProgramId program) const = 0;

  // The most rows that a program should be described for.
  [[nodiscard]] virtual int max_rows() const { return std::numeric_limits<int>::max(); }
  // How many pages a module has.
  [[nodiscard]] virtual int pages(ModuleId /*module*/) const { return std::numeric_limits<int>::max(); }

  // Returns at once. The step, and all it points to, belongs to the back end until wait() returns it. If this,
  // ready() or wait() throws, the back end has let go of every step.
  virtual void submit(Step& step) = 0;
  // Whether wait() would have no need to wait for the device.
  [[nodiscard]] virtual bool ready() { return true; }
  // Blocks until a submitted step is complete.
  virtual Step& wait() = 0;
  // How many urgent steps must be in flight to keep the device busy. Above 1, a background step may run beside them.
  [[nodiscard]] virtual int queue_depth() const = 0;
};

}  // namespace quaver
