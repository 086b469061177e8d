// What comes before and after a matrix product. Included as vector_math.h is.

inline void layer_norm(const float* row, int width, const LayerNorm& norm, float* out) {
  Vector sum = splat(0);
  for (int i = 0; i < width; i += lanes) sum = hn::Add(sum, load(row + i));
  const Vector mean = splat(total(sum) / static_cast<float>(width));
  Vector squares = splat(0);
  for (int i = 0; i < width; i += lanes) {
    const Vector centred = hn::Sub(load(row + i), mean);
    squares = hn::MulAdd(centred, centred, squares);
  }
  const Vector factor = splat(1 / std::sqrt(total(squares) / static_cast<float>(width) + norm.epsilon));
  for (int i = 0; i < width; i += lanes) {
    const Vector normal = hn::Mul(hn::Sub(load(row + i), mean), factor);
    store(hn::MulAdd(normal, load(&norm.weight[i]), load(&norm.bias[i])), out + i);
  }
}

HWY_INLINE void snake(const float* row, int width, const Snake& parameters, float* out) {
  const float* frequency = parameters.frequency.data();
  const float* gain = parameters.gain.data();
  for (int i = 0; i < width; i += lanes) {
    const Vector x = load(row + i);
    store(hn::MulAdd(sine_squared(hn::Mul(x, load(frequency + i))), load(gain + i), x), out + i);
  }
}

HWY_INLINE void elu(const float* row, int width, float* out) {
  for (int i = 0; i < width; i += lanes) {
    const Vector x = load(row + i);
    store(hn::IfThenElse(hn::Lt(x, splat(0)), hn::Sub(exponential(x), splat(1)), x), out + i);
  }
}

inline void transform_row(const float* row, int width, const InputTransform& transform, float* out) {
  if (const auto* parameters = std::get_if<Snake>(&transform)) snake(row, width, *parameters, out);
  if (std::holds_alternative<Elu>(transform)) elu(row, width, out);
  if (const auto* norm = std::get_if<RmsNorm>(&transform)) rms_norm(row, *norm, out);
  if (const auto* norm = std::get_if<LayerNorm>(&transform)) layer_norm(row, width, *norm, out);
  if (std::holds_alternative<std::monostate>(transform)) std::copy_n(row, width, out);
}

// Sets a block's scale, and returns the factor that takes its peak to `largest`.
template <int size, int largest, bool pairs = false>
HWY_INLINE Vector scale_block(const float* block, BlockScale& scale) {
  // Compared as integers, a NaN is the greatest, so it reaches the scale and is not rounded away.
  auto peaks = hn::Zero(ints);
  for (int i = 0; i < size; i += lanes) {
    const Vector x = load(block + i);
    peaks = hn::Max(peaks, hn::BitCast(ints, hn::Abs(x)));
    if constexpr (pairs) {
      // Rounding adds at most 1 to a pair's sum, which may reach 128.
      const Vector sums = hn::Mul(hn::Add(x, hn::Reverse2(floats, x)), splat(largest / 127.9F));
      peaks = hn::Max(peaks, hn::BitCast(ints, hn::Abs(sums)));
    }
  }
  const float peak = hn::GetLane(hn::BitCast(floats, hn::MaxOfLanes(ints, peaks)));
  scale.scale = peak * (1.0F / largest);
  return splat(peak > 1e-30F ? largest / peak : 0);
}

template <Format format>
HWY_INLINE void quantise_shorts(const float* row, int width, std::byte* out) {
  constexpr int size = sizes_of(format).block;
  auto* pairs = reinterpret_cast<std::uint32_t*>(out);
  auto* scale = reinterpret_cast<BlockScale*>(pairs + width / 2);
  for (const float* end = row + width; row < end; row += size, pairs += size / 2) {
    const Vector factor = scale_block<size, int16_input_peak>(row, *scale++);
    // Adding this leaves the nearest integer in a float's low bits.
    const auto rounded = [&](int i) HWY_ATTR {
      return hn::BitCast(words, hn::MulAdd(load(row + i), factor, splat(0x1.8p23F)));
    };
    for (int i = 0; i < size / 2; i += lanes) {
      hn::StoreU(hn::Or(hn::And(rounded(i), hn::Set(words, 0xFFFF)), hn::ShiftLeft<16>(rounded(size / 2 + i))), words,
                 pairs + i);
    }
  }
}

template <Format format>
HWY_INLINE void quantise_bytes(const float* row, int width, std::byte* out) {
  constexpr int size = sizes_of(format).block;
  constexpr bool pairs = format == Format::Int8Pairs;
  constexpr hn::Rebind<std::int8_t, Tag> narrow;
  auto* scale = reinterpret_cast<BlockScale*>(out + width);
  for (int block = 0; block < width; block += size, ++scale) {
    const Vector factor = scale_block<size, 127, pairs>(row + block, *scale);
    auto* values = reinterpret_cast<std::int8_t*>(out + block);
    auto sum = hn::Zero(ints);
    for (int i = 0; i < size; i += lanes) {
      const auto rounded = hn::NearestInt(hn::Mul(load(row + block + i), factor));
      hn::StoreU(hn::DemoteTo(narrow, rounded), narrow, values + i);
      sum = hn::Add(sum, rounded);
    }
    constexpr std::int64_t weight = format == Format::Int4 ? -8 : -128;
    scale->offset = static_cast<std::int32_t>(weight * hn::GetLane(hn::SumOfLanes(ints, sum)));
  }
}

inline void encode_rows(std::span<const float* const> rows, int width, const InputTransform& transform, Format format,
                        float* scratch, std::byte* out) {
  const std::size_t row_bytes = input_row_bytes(format, width);
  for (const float* row : rows) {
    if (!std::holds_alternative<std::monostate>(transform)) {
      transform_row(row, width, transform, scratch);
      row = scratch;
    }

    if (format == Format::Int8) {
      quantise_bytes<Format::Int8>(row, width, out);
    } else if (format == Format::Int8Pairs) {
      quantise_bytes<Format::Int8Pairs>(row, width, out);
    } else if (format == Format::Int4) {
      quantise_bytes<Format::Int4>(row, width, out);
    } else if (format == Format::Int16) {
      quantise_shorts<Format::Int16>(row, width, out);
    } else if (format == Format::Int16Long) {
      quantise_shorts<Format::Int16Long>(row, width, out);
    } else if (format == Format::Bf16) {
      for (int i = 0; i < width; i += lanes) store(load(row + i), reinterpret_cast<std::uint16_t*>(out) + i);
    } else {
      std::memcpy(out, row, width * sizeof(float));
    }
    out += row_bytes;
  }
}

HWY_INLINE Vector activate(Activation activation, Vector x) {
  switch (activation) {
    case Activation::Silu:
      return silu(x);
    case Activation::Gelu:
      return gelu(x);
    case Activation::Clamp:
      return hn::Add(hn::Min(hn::Max(x, splat(-1)), splat(1)), hn::Mul(x, splat(0)));
    case Activation::None:
      break;
  }
  return x;
}

// `count` is `lanes` except at the edge of an output whose width is not a multiple of it.
HWY_INLINE Vector load_first(const float* address, int count) {
  if (count == lanes) return load(address);
  float values[lanes] = {};
  std::copy_n(address, count, values);
  return load(values);
}

HWY_INLINE void store_first(Vector value, float* address, int count) {
  float values[lanes];
  store(value, count == lanes ? address : values);
  if (count != lanes) std::copy_n(values, count, address);
}

// A whole panel with no gate or activation, which is nearly all of the codec. It writes each row's lines at once.
template <bool accumulate>
void finish_plain_panel(const PanelFinish& finish) {
  constexpr int vectors = panel_width / lanes;
  const Linear& linear = *finish.linear;
  Vector bias[vectors];
  Vector scale[vectors];
  for (int v = 0; v < vectors; ++v) {
    bias[v] = linear.bias.empty() ? splat(0) : load(&linear.bias[finish.column + v * lanes]);
    scale[v] = linear.scale.empty() ? splat(1) : load(&linear.scale[finish.column + v * lanes]);
  }
  const std::ptrdiff_t stride = std::ptrdiff_t{finish.width} * finish.row_step;
  const float* sums = finish.sums;
  float* out = finish.output + finish.column;
  for (int rows = finish.rows; rows > 0; --rows, sums += panel_width, out += stride) {
    for (int line = 0; line < panel_width; line += 16) __builtin_prefetch(out + 12 * stride + line, 1);
    for (int v = 0; v < vectors; ++v) {
      const Vector before = accumulate ? load(out + v * lanes) : splat(0);
      store(hn::MulAdd(hn::Add(load(sums + v * lanes), bias[v]), scale[v], before), out + v * lanes);
    }
  }
}

inline void finish_panel(const PanelFinish& finish) {
  const Linear& linear = *finish.linear;
  if (!finish.gated && linear.activation == Activation::None && finish.column + panel_width <= finish.width) {
    (linear.accumulate ? finish_plain_panel<true> : finish_plain_panel<false>)(finish);
    return;
  }
  const Activation activation = linear.activation;
  const bool accumulate = linear.accumulate;
  const bool gated = finish.gated;
  const std::ptrdiff_t stride = std::ptrdiff_t{finish.width} * finish.row_step;
  const int columns = std::min(gated ? panel_width / 2 : panel_width, finish.width - finish.column);
  for (int i = 0; i < columns; i += lanes) {
    const int count = std::min(lanes, columns - i);
    const int column = finish.column + i;
    const Vector bias = linear.bias.empty() ? splat(0) : load_first(&linear.bias[column], count);
    const Vector scale = linear.scale.empty() ? splat(1) : load_first(&linear.scale[column], count);
    const float* sums = finish.sums + i;
    float* out = finish.output + column;
    for (int rows = finish.rows; rows > 0; --rows, sums += panel_width, out += stride) {
      const Vector sum = gated ? hn::Mul(silu(load(sums)), load(sums + panel_width / 2)) : load(sums);
      const Vector value = activate(activation, hn::Add(sum, bias));
      store_first(hn::MulAdd(value, scale, accumulate ? load_first(out, count) : splat(0)), out, count);
    }
  }
}

inline void depthwise_conv(const DepthwiseConv& conv, const float* const* steps, float* out) {
  const int width = static_cast<int>(conv.bias.size());
  for (int i = 0; i < width; i += lanes) {
    Vector sum = load(&conv.bias[i]);
    for (int tap = 0; tap < conv.taps; ++tap) {
      sum = hn::MulAdd(load(&conv.weight[tap * width + i]), load(steps[tap] + i), sum);
    }
    store(sum, out + i);
  }
}
