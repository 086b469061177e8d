// Attention for one head. Included as vector_math.h is.

// `rotation` has a cosine and a signed sine for every element, so a head is rotated against itself half a turn on.
template <class Stored>
HWY_INLINE void norm_and_rotate(const HeadAttention& head, const float* input, const RmsNorm& norm, float factor,
                                float* scratch, Stored* out) {
  const int size = head.head_size;
  if (norm.weight.empty()) {
    std::copy_n(input, size, scratch);
  } else {
    rms_norm(input, norm, scratch);
  }
  std::copy_n(scratch, size / 2, scratch + size);
  for (int i = 0; i < size; i += lanes) {
    const Vector partner = hn::Mul(load(scratch + size / 2 + i), load(head.rotation + size + i));
    store(hn::Mul(hn::MulAdd(load(scratch + i), load(head.rotation + i), partner), splat(factor)), out + i);
  }
}

// Leaves the weights unnormalised, and returns their sum. `scores` has room for a whole last vector.
HWY_INLINE float softmax(float* scores, int count) {
  const int padded = round_up(count, lanes);
  std::fill(scores + count, scores + padded, -1e30F);
  Vector peaks = load(scores);
  for (int i = lanes; i < padded; i += lanes) peaks = hn::Max(peaks, load(scores + i));
  const Vector peak = hn::MaxOfLanes(floats, peaks);
  Vector sum = splat(0);
  for (int i = 0; i < padded; i += lanes) {
    // A weight this small changes nothing, and a subnormal one would be slow to multiply.
    const Vector score = hn::Sub(load(scores + i), peak);
    const Vector weight = hn::IfThenZeroElse(hn::Lt(score, splat(-60)), exponential(score));
    store(weight, scores + i);
    sum = hn::Add(sum, hn::MulAdd(score, splat(0), weight));  // a score that is not finite spoils the sum
  }
  return total(sum);
}

template <class Stored>
HWY_INLINE Stored* key_at(const HeadAttention& head, unsigned position) {
  std::byte* page = head.cache.pages[position / page_positions - head.cache.first_page];
  return reinterpret_cast<Stored*>(page + head.cache.offset) + position % page_positions * head.head_size;
}

// Several keys at once keep the multipliers busy, and share the reading of the queries.
template <class Stored, int queries, int keys>
HWY_INLINE void score_keys(const HeadAttention& head, const float* query, int first, int stride, float* scores) {
  const int size = head.head_size;
  const Stored* key[keys];
  Vector sum[keys][queries];
  for (int k = 0; k < keys; ++k) {
    key[k] = key_at<Stored>(head, head.first_position + first + k);
    const Stored* value = key[k] + page_positions * size;
    for (int i = 0; i < size; i += cache_line / sizeof(Stored)) __builtin_prefetch(value + i, 0, 2);
    std::fill_n(sum[k], queries, splat(0));
  }
  for (int i = 0; i < size; i += lanes) {
    for (int k = 0; k < keys; ++k) {
      const Vector part = load(key[k] + i);
      for (int q = 0; q < queries; ++q) sum[k][q] = hn::MulAdd(load(query + q * size + i), part, sum[k][q]);
    }
  }
  for (int k = 0; k < keys; ++k) {
    for (int q = 0; q < queries; ++q) scores[q * stride + first + k] = total(sum[k][q]);
  }
}

// Sums `vectors` vectors of every value, from channel `first` on.
template <class Stored, int queries, int vectors>
HWY_INLINE void weigh_values(const HeadAttention& head, const float* weights, int stride, const float* sums, int first,
                             float* out) {
  Vector sum[queries][vectors];
  for (auto& query : sum) std::fill_n(query, vectors, splat(0));
  for (int position = head.first_position; position <= head.position; ++position, ++weights) {
    const Stored* value = key_at<Stored>(head, position) + page_positions * head.head_size + first;
    for (int v = 0; v < vectors; ++v) {
      const Vector part = load(value + v * lanes);
      for (int q = 0; q < queries; ++q) sum[q][v] = hn::MulAdd(splat(weights[q * stride]), part, sum[q][v]);
    }
  }
  for (int q = 0; q < queries; ++q) {
    for (int v = 0; v < vectors; ++v) {
      store(hn::Div(sum[q][v], splat(sums[q])), out + q * head.head_size + first + v * lanes);
    }
  }
}

// Query heads that share a key are taken together, so that it is read once.
template <class Stored, int queries>
void attend_queries(const HeadAttention& head, int first_query) {
  const int size = head.head_size;
  const int count = head.position - head.first_position + 1;
  const int stride = round_up(count, 16);
  float* query = head.scratch + 2 * size;
  float* scores = query + queries * size;
  for (int q = 0; q < queries; ++q) {
    norm_and_rotate(head, head.query + (first_query + q) * size, head.attention->query_norm,
                    1 / std::sqrt(static_cast<float>(size)), head.scratch, query + q * size);
  }

  int index = 0;
  for (; index + 4 <= count; index += 4) score_keys<Stored, queries, 4>(head, query, index, stride, scores);
  for (; index < count; ++index) score_keys<Stored, queries, 1>(head, query, index, stride, scores);

  float sums[queries];
  for (int q = 0; q < queries; ++q) sums[q] = softmax(scores + q * stride, count);
  float* out = head.output + first_query * size;
  int i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) weigh_values<Stored, queries, 4>(head, scores, stride, sums, i, out);
  for (; i < size; i += lanes) weigh_values<Stored, queries, 1>(head, scores, stride, sums, i, out);
}

template <class Stored>
void attend_with(const HeadAttention& head) {
  if (head.key != nullptr) {
    auto* key = key_at<Stored>(head, head.position);
    norm_and_rotate(head, head.key, head.attention->key_norm, 1, head.scratch, key);
    for (int i = 0; i < head.head_size; i += lanes)
      store(load(head.value + i), key + page_positions * head.head_size + i);
  }
  int query = 0;
  for (; query + 2 <= head.queries; query += 2) attend_queries<Stored, 2>(head, query);
  if (query < head.queries) attend_queries<Stored, 1>(head, query);
}

inline void attend(const HeadAttention& head) {
  (head.cache.bfloat16 ? attend_with<std::uint16_t> : attend_with<float>)(head);
}
