#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "program/backend.h"

namespace quaver {

struct TestDevice {
  std::string name;
  std::function<std::unique_ptr<Backend>(int threads)> open;
  // Fewer for a device that does the others exactly as another does. Float32 stands for every operation but products.
  std::vector<Arithmetic> arithmetics{Arithmetic::Float32, Arithmetic::HalfWeights, Arithmetic::Bits16,
                                      Arithmetic::Int8};
  bool batch_invariant = true;  // a row gives the same bytes in any batch, on any number of threads
  bool widens_int8 = false;     // to bfloat16, with the scale, as it multiplies
};

// Each program that runs the suite defines its own.
std::vector<TestDevice> test_devices();

}  // namespace quaver
