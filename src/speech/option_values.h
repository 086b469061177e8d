#pragma once

// The values of options as text, for the command line, C and Python.

#include <charconv>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/fail.h"
#include "quaver/options.h"

namespace quaver {

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

inline const Choices<Device> devices{{"auto", Device::Auto}, {"cpu", Device::Cpu}, {"cuda", Device::Cuda}};
inline const Choices<Precision> precisions{
    {"q8", Precision::Q8}, {"bf16", Precision::Bf16}, {"f32", Precision::F32}, {"q4", Precision::Q4}};
inline const Choices<Layout> layouts{{"whole", Layout::Whole}, {"streaming", Layout::Streaming}};
inline const Choices<Markup> markups{
    {"auto", Markup::Auto}, {"none", Markup::None}, {"markdown", Markup::Markdown}, {"ssml", Markup::Ssml}};

// Decimal only: CLI11 would read 010 as 8, and -1 as a large unsigned number.
template <class Number>
Number parse_number(const std::string& value, Number least) {
  constexpr Number most = std::numeric_limits<Number>::max();
  Number parsed{};
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), parsed);
  if (error != std::errc() || end != value.data() + value.size() || !(parsed >= least && parsed <= most)) {
    const std::string range = std::is_integral_v<Number> ? concat("whole number from ", least, " to ", most)
                                                         : concat("number from ", least, " up");
    fail(ErrorCode::InvalidArgument, "expected a ", range, ", got \"", value, "\"");
  }
  return parsed;
}

}  // namespace quaver
