// The two ends of a tile of winograd.h. Included as vector_math.h is.

// The sum of factors[i] * values[i] for every second i, from `first` to `last`.
template <int first, int last, std::size_t size>
HWY_INLINE Vector every_second(const std::array<float, size>& factors, const Vector* values) {
  if constexpr (first == last) {
    return hn::Mul(splat(factors[first]), values[first]);
  } else {
    return hn::MulAdd(splat(factors[last]), values[last], every_second<first, last - 2>(factors, values));
  }
}

inline void spread_tile(const float* const* steps, int width, float* out) {
  using winograd::table;
  const std::ptrdiff_t stride = width;
  for (int i = 0; i < width; i += lanes, out += lanes) {
    Vector x[winograd::inputs];
#pragma GCC unroll 12
    for (int step = 0; step < winograd::inputs; ++step) x[step] = load(steps[step] + i);
    store(every_second<0, 10>(table[0].of_inputs, x), out);
    store(every_second<1, 11>(table[1].of_inputs, x), out + stride);
#pragma GCC unroll 6
    for (int product = 2; product < winograd::products; product += 2) {
      const Vector even = every_second<2, 10>(table[product].of_inputs, x);
      const Vector odd = every_second<1, 9>(table[product].of_inputs, x);
      store(hn::Add(even, odd), out + product * stride);
      store(hn::Sub(even, odd), out + (product + 1) * stride);
    }
  }
}

inline void gather_tile(const float* sums, std::ptrdiff_t stride, float* out) {
  for (int i = 0; i < panel_width; i += lanes) {
    Vector y[winograd::outputs];
    std::fill_n(y, winograd::outputs, splat(0));
    y[0] = load(sums + i);
    y[winograd::outputs - 1] = load(sums + stride + i);
#pragma GCC unroll 6
    for (int product = 2; product < winograd::products; product += 2) {
      const Vector plus = load(sums + product * stride + i);
      const Vector minus = load(sums + (product + 1) * stride + i);
      const Vector parts[2] = {hn::Add(plus, minus), hn::Sub(plus, minus)};
#pragma GCC unroll 6
      for (int step = 0; step < winograd::outputs; ++step) {
        y[step] = hn::MulAdd(splat(winograd::table[product].shares[step]), parts[step % 2], y[step]);
      }
    }
#pragma GCC unroll 6
    for (int step = 0; step < winograd::outputs; ++step) store(y[step], out + step * panel_width + i);
  }
}
