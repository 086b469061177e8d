#pragma once

// The operations that programs are made of. Each is as coarse as the fusion it allows. Buffers hold float32, with time
// along the rows and channels innermost. tests/backend/reference.cpp defines each operation in plain loops.

#include <string>
#include <variant>
#include <vector>

namespace quaver {

// An index into one of the lists of a Module or Program.
template <class Kind>
struct Id {
  int index = -1;
  explicit operator bool() const { return index >= 0; }
  bool operator==(const Id&) const = default;
};

using BufferId = Id<struct Buffer>;
using MatrixId = Id<struct Matrix>;
using TableId = Id<struct Table>;
using StateId = Id<struct State>;
using CacheId = Id<struct Cache>;
using ProgramId = Id<struct Program>;

// weight * x / sqrt(mean(x^2) + epsilon)
struct RmsNorm {
  std::vector<float> weight;
  float epsilon = 0;
};

struct LayerNorm {
  std::vector<float> weight;
  std::vector<float> bias;
  float epsilon = 0;
};

// x + gain * sin^2(frequency * x)
struct Snake {
  std::vector<float> frequency;
  std::vector<float> gain;
};

// exp(x) - 1 below zero
struct Elu {};

using InputTransform = std::variant<std::monostate, RmsNorm, LayerNorm, Snake, Elu>;

enum class Activation {
  None,
  Silu,
  Gelu,
  Clamp,  // to [-1, 1]; an infinity becomes NaN, so that it is not taken for a loud sample
};

// output (+)= scale * activation(matrix * transform(input) + bias)
//
// With several taps it is a causal convolution. If the output has more steps than the input, each product is cut into
// that many steps, which makes it a transposed convolution. If it has fewer, the convolution is strided.
struct Linear {
  BufferId input;
  InputTransform transform;
  MatrixId matrix;
  int dilation = 1;
  StateId history;  // the steps of the input that later products still read, before the transform
  std::vector<float> bias;
  Activation activation = Activation::None;
  std::vector<float> scale;
  bool accumulate = false;
  BufferId output;
};

// A causal convolution of each channel by itself.
struct DepthwiseConv {
  BufferId input;
  int taps = 0;
  std::vector<float> weight;  // taps x channels
  std::vector<float> bias;
  StateId history;
  BufferId output;
};

// Norms and rotates queries and keys, adds keys and values to the cache, and attends causally to what is there.
struct Attention {
  BufferId input;  // queries, keys, values
  int heads = 0;
  RmsNorm query_norm;  // per head; none if the weight is empty
  RmsNorm key_norm;
  float rope_base = 0;
  int window = 0;  // 0 for no limit
  CacheId cache;
  int layer = 0;
  int position_offset = 0;  // added to the span's position
  BufferId output;
};

// The angle that each pair of a head's channels turns by from one position to the next, rounded as in the official
// code.
std::vector<float> rope_frequencies(float base, int head_size);

// output (+)= the sum of some embeddings.
struct EmbedSum {
  static constexpr int text = -1;
  struct Term {
    TableId table;
    int index = text;  // the row's text id, or else which of its codes
    StateId state;     // in place of a table
    int step = 0;      // of the output
  };

  std::vector<Term> terms;
  bool accumulate = false;
  BufferId output;
};

// Norms the last step of each span.
struct FinalNorm {
  BufferId input;
  RmsNorm norm;
  StateId copy;  // optional
  BufferId output;
};

// Draws one of the slot's codes.
struct Sample {
  BufferId input;  // logits, one row per span
  int code = 0;
  int audio_codes = 0;  // ids from here on are masked, except `end_id`
  int end_id = -1;      // if there is one, this is also the code that the repetition penalty applies to
  int min_frames = 0;   // before which `end_id` is masked too
};

struct Operation {
  std::string name;  // of its output; the checkpoint's name for the module that computes it
  std::variant<Linear, DepthwiseConv, Attention, EmbedSum, FinalNorm, Sample> kind;

  // Either may be absent.
  [[nodiscard]] BufferId input() const;
  [[nodiscard]] BufferId output() const;
};

}  // namespace quaver
