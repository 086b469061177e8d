#include <cmath>

#include "backend/suite.h"
#include "core/numbers.h"

namespace quaver {
namespace {

using Attending = DeviceTest;
INSTANTIATE_TEST_SUITE_P(On, Attending, testing::ValuesIn(float32_devices()), testing::PrintToStringParamName());

struct Heads {
  int queries = 4;
  int keys = 2;
  int size = 32;
  bool norms = false;
  bool bfloat16 = false;
  int window = 0;
  int ring_pages = 0;
  float deviation = 1;
};

// Two layers of one cache, whose outputs are summed.
void describe(Sketch& sketch, const Heads& heads) {
  const CacheId cache = add_cache(sketch.module, {2, heads.keys, heads.size, heads.bfloat16, heads.ring_pages});
  const int inputs = (heads.queries + 2 * heads.keys) * heads.size;
  const int width = heads.queries * heads.size;
  BufferId sum;
  for (int layer = 0; layer < 2; ++layer) {
    const BufferId x = sketch.program.attention(
        "heads", {.input = sketch.input(sketch.values(3 * stream_rows * inputs, heads.deviation), inputs),
                  .heads = heads.queries,
                  .query_norm = heads.norms ? sketch.rms_norm(heads.size) : RmsNorm(),
                  .key_norm = heads.norms ? sketch.rms_norm(heads.size) : RmsNorm(),
                  .rope_base = heads.norms ? 1e6F : 1e4F,
                  .window = heads.window,
                  .cache = cache,
                  .layer = layer});
    sum = sketch.program.linear(
        "sum", {.input = x, .matrix = sketch.matrix({.inputs = width}, 16), .accumulate = layer > 0, .output = sum});
  }
  sketch.program.finish(sum);
}

// A key that lies between two bfloat16 numbers may be rounded to either.
double tolerance(const Heads& heads) { return heads.bfloat16 ? 1e-3 : 2e-5; }

TEST_P(Attending, GroupsHeadsOfEverySize) {
  for (Heads heads : {Heads{2, 2, 16}, {4, 2, 128}, {3, 1, 64}, {10, 2, 48}, {2, 1, 80}}) {
    for (int variant = 0; variant < 4; ++variant) {
      heads.norms = (variant & 1) != 0;
      heads.bfloat16 = (variant & 2) != 0;
      Sketch sketch(variant);
      describe(sketch, heads);
      const Plan plan{{{0, 15}, {1, 1}}, {{1, 17}, {0, 1}}, {{0, 1}}, {{2, 3}, {0, 20}}};
      EXPECT_LE(error(sketch, plan), tolerance(heads)) << "size " << heads.size << ", variant " << variant;
    }
  }
}

TEST_P(Attending, FollowsLongPageLists) {
  Sketch sketch;
  describe(sketch, {.queries = 2, .keys = 1});
  EXPECT_LE(error(sketch, {{{1, 200}, {0, 33}}, {{1, 55}}, {{0, 1}, {1, 1}}}), tolerance(Heads()));
}

TEST_P(Attending, KeepsToItsWindowInPagesAndInARing) {
  constexpr int longest_piece = 10;
  for (const int window : {1, 7, 16, 23}) {
    for (const int ring_pages : {0, ceil_div(window - 1 + longest_piece, page_positions)}) {
      const Heads heads{.bfloat16 = window == 16, .window = window, .ring_pages = ring_pages};
      Sketch sketch(window);
      describe(sketch, heads);
      EXPECT_LE(error(sketch, random_plan(sketch, 70, longest_piece)), tolerance(heads))
          << "window " << window << ", ring of " << ring_pages;
    }
  }
}

TEST_P(Attending, BearsScoresFarApart) {
  Sketch sketch;
  describe(sketch, {.deviation = 12});
  EXPECT_LE(error(sketch, {{{0, 40}}}), 1e-4);
}

TEST_P(Attending, CountsStepsAndOffsetsAsPositions) {
  Sketch sketch;
  const CacheId cache = add_cache(sketch.module, {.layers = 1, .heads = 1, .head_size = 32, .ring_pages = 1});
  const TableId table = sketch.table(sketch.values(3 * stream_rows * 128), 128);
  BufferId x = sketch.program.embed_sum(
      "pair", {.terms = {{sketch.table(sketch.values(3 * stream_rows * 128), 128)}, {.table = table, .step = 1}}});
  for (int offset : {0, 2, 3, 4}) {
    if (offset > 0) x = sketch.input(128);
    x = sketch.program.attention("heads",
                                 {.input = x, .heads = 2, .rope_base = 100, .cache = cache, .position_offset = offset});
  }
  sketch.program.finish(x);
  EXPECT_LE(error(sketch, {{{0, 1}, {2, 1}}}), tolerance(Heads()));
}

TEST_P(Attending, GoesOnFromTheLastStepOfARow) {
  Sketch sketch;
  const CacheId cache = add_cache(sketch.module, {.layers = 1, .heads = 1, .head_size = 16});
  const BufferId x =
      sketch.program.linear("x", {.input = sketch.input(32), .matrix = sketch.matrix({.inputs = 32}, 3 * 48)}, 3);
  sketch.program.finish(sketch.program.attention("heads", {.input = x, .heads = 1, .rope_base = 100, .cache = cache}));
  EXPECT_LE(error(sketch, random_plan(sketch, 12, 4)), tolerance(Heads()));
}

TEST_P(Attending, SharesAndCopiesPages) {
  Sketch sketch;
  describe(sketch, {.size = 128, .norms = true, .bfloat16 = true});
  const ModuleId module = backend->load(sketch.module);
  const auto rows = [&](Span span, const std::vector<int>& pages, int first_id, std::vector<PageCopy> copies = {}) {
    span.pages = pages;
    Step step{.module = module, .program = {0}, .spans = {span}, .page_copies = std::move(copies)};
    for (int row = 0; row < span.rows; ++row) step.text_ids.push_back(first_id + row);
    return complete(*backend, step).values;
  };
  rows({.slot = 0, .starts = true, .rows = 21}, {5, 2}, 0);
  const Row first = rows({.slot = 0, .position = 21, .rows = 4}, {5, 2}, 21);

  // Another slot goes on from position 21 in a copy of the second page, with the same text and then with other text.
  const Span branch{.slot = 7, .starts = true, .position = 21, .rows = 4};
  EXPECT_TRUE(same_bytes(rows(branch, {5, 40}, 21, {{2, 40}}), first));
  EXPECT_FALSE(same_bytes(rows(branch, {5, 41}, 100, {{2, 41}}), first));
  EXPECT_TRUE(agree({rows({.slot = 0, .position = 24}, {5, 2}, 24)}, {Row(first.end() - 16, first.end())}, 1e-5));
}

TEST_P(Attending, PassesOnANanAndForgetsItWithTheSlot) {
  constexpr int width = 3 * 32;
  for (const bool bfloat16 : {false, true}) {
    for (const int channel : {40, 70}) {  // in a key, and in a value
      Sketch sketch;
      Row inputs = sketch.values(8 * width);
      inputs[2 * width + channel] = NAN;
      const CacheId cache = add_cache(sketch.module, {1, 1, 32, bfloat16, 0});
      sketch.program.finish(sketch.program.attention(
          "heads", {.input = sketch.input(inputs, width), .heads = 1, .rope_base = 1e4F, .cache = cache}));
      const std::vector<int> pages{0};
      Step step{.module = backend->load(sketch.module),
                .program = {0},
                .spans = {{.starts = true, .rows = 4, .pages = pages}},
                .text_ids = {0, 1, 2, 3}};
      const Row spoilt = complete(*backend, step).values;
      for (int row = 0; row < 4; ++row) EXPECT_EQ(std::isnan(spoilt[row * 32 + 6]), row >= 2) << channel;

      // The page still holds the NaN, just past what is read.
      step.spans[0].rows = 2;
      step.text_ids = {0, 1};
      EXPECT_TRUE(same_bytes(complete(*backend, step).values, Row(spoilt.begin(), spoilt.begin() + 2 * 32)));
    }
  }
}

}  // namespace
}  // namespace quaver
