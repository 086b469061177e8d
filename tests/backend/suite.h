#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <ostream>

#include "backend/devices.h"
#include "backend/harness.h"

namespace quaver {

// In the terms of worst_error(), for one product of normally distributed numbers.
constexpr double tolerance(Arithmetic arithmetic) {
  constexpr double tolerances[] = {1e-5, 1.5e-3, 1.2e-2, 3.5e-2, 3.5e-2};
  return tolerances[static_cast<int>(arithmetic)];
}

inline void PrintTo(const TestDevice& device, std::ostream* out) { *out << device.name; }

inline std::vector<TestDevice> float32_devices() {
  std::vector<TestDevice> devices = test_devices();
  std::erase_if(devices, [](const TestDevice& device) { return device.arithmetics[0] != Arithmetic::Float32; });
  return devices;
}

// A test that runs on every device, through the Backend interface alone.
class DeviceTest : public testing::TestWithParam<TestDevice> {
 protected:
  Rows run(const Sketch& sketch, const Plan& plan) { return play(*backend, sketch.module, plan); }

  static Rows defined(const Sketch& sketch, const Plan& plan,
                      reference::Rounding rounding = reference::Rounding::None) {
    reference::ReferenceBackend definition(rounding);
    return play(definition, sketch.module, plan);
  }

  double error(const Sketch& sketch, const Plan& plan) { return worst_error(run(sketch, plan), defined(sketch, plan)); }

  // Of the same rows in different batches.
  static bool agree(const Rows& a, const Rows& b, double rounding) {
    const auto same = [](const Row& first, const Row& second) { return same_bytes(first, second); };
    return GetParam().batch_invariant ? std::ranges::equal(a, b, same) : worst_error(a, b) <= rounding;
  }

  const std::vector<Arithmetic> arithmetics = GetParam().arithmetics;
  std::unique_ptr<Backend> backend = GetParam().open(1);
};

}  // namespace quaver
