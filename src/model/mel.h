#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace quaver {

constexpr int mel_bands = 128;
constexpr int mel_hop = 256;

// The speaker encoder's input: a row of logarithmic mel bands for each whole hop of two or more hops at 24 kHz.
std::vector<float> log_mel(std::span<const float> samples, const std::function<void()>& pause);

// Where `index` falls when a sequence is mirrored once at each end, without repeating the edge.
constexpr std::ptrdiff_t reflect(std::ptrdiff_t index, std::ptrdiff_t size) {
  return index < 0 ? -index : index < size ? index : 2 * (size - 1) - index;
}

}  // namespace quaver
