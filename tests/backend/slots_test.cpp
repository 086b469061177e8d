#include <algorithm>
#include <cmath>

#include "backend/suite.h"

namespace quaver {
namespace {

using Slots = DeviceTest;
INSTANTIATE_TEST_SUITE_P(On, Slots, testing::ValuesIn(test_devices()), testing::PrintToStringParamName());

using Codes = std::vector<std::int32_t>;
using enum SlotStatus;

constexpr int longest_piece = 45;

TEST_P(Slots, ANetworkIsAsDefined) {
  for (const Arithmetic arithmetic : arithmetics) {
    Sketch sketch;
    describe_network(sketch, arithmetic, /*ring=*/arithmetic != Arithmetic::Int8);
    EXPECT_LE(error(sketch, {{{0, 9}, {1, 1}}, {{0, 1}}}), 4 * tolerance(arithmetic)) << static_cast<int>(arithmetic);
  }
}

TEST_P(Slots, CostCountsEveryProduct) {
  Sketch sketch;
  describe_network(sketch, Arithmetic::Float32, /*ring=*/true);
  reference::ReferenceBackend definition;
  EXPECT_EQ(backend->cost(backend->load(sketch.module), {0}).multiply_adds_per_row,
            definition.cost(definition.load(sketch.module), {0}).multiply_adds_per_row);
}

TEST_P(Slots, GiveTheSameResultsInAnyChunksAndBatchesOnAnyThreads) {
  std::uint64_t seed = 0;
  for (const Arithmetic arithmetic : arithmetics) {
    for (const bool ring : {false, true}) {
      Sketch sketch(++seed);
      describe_network(sketch, arithmetic, ring);
      const Rows alone = run(sketch, {{{0, longest_piece}}, {{1, longest_piece}}, {{2, longest_piece}}});
      ASSERT_EQ(worst_error(alone, alone), 0) << "not finite";
      const auto expect_same = [&](const Rows& rows, const char* how) {
        EXPECT_TRUE(agree(rows, alone, 4 * tolerance(arithmetic))) << how << ", seed " << seed;
      };
      expect_same(run(sketch, random_plan(sketch, longest_piece, 12)), "in chunks");
      if (!GetParam().batch_invariant) continue;
      const Plan together{{{2, longest_piece}, {0, longest_piece}, {1, longest_piece}}};
      expect_same(run(sketch, together), "in one batch");
      expect_same(run(sketch, random_plan(sketch, longest_piece, 1)), "row by row");
      expect_same(play(*GetParam().open(2), sketch.module, random_plan(sketch, longest_piece, 30)), "on 2 threads");
      for (const int threads : {5, 16, 64}) {
        SCOPED_TRACE(threads);
        expect_same(play(*GetParam().open(threads), sketch.module, together), "on many threads");
      }
    }
  }
}

TEST_P(Slots, StartAfreshAndKeepModulesApart) {
  Sketch sketch;
  describe_network(sketch, Arithmetic::Int8, /*ring=*/true);
  Step start{.module = backend->load(sketch.module),
             .program = {0},
             .spans = {{.slot = 3, .starts = true, .rows = 2}},
             .text_ids = {1, 2}};
  Step next{.module = start.module, .program = {0}, .spans = {{.slot = 3, .position = 2}}, .text_ids = {3}};
  const Row first = complete(*backend, start).values;
  const Row second = complete(*backend, next).values;

  Step elsewhere = start;
  elsewhere.module = backend->load(sketch.module);
  elsewhere.text_ids = {8, 9};
  for (Step* step : {&start, &elsewhere, &next}) backend->submit(*step);
  for (Step* step : {&start, &elsewhere, &next}) EXPECT_EQ(&backend->wait(), step);
  EXPECT_TRUE(same_bytes(start.values, first));
  EXPECT_TRUE(same_bytes(next.values, second));
}

TEST_P(Slots, GoOnFromACopyOfAnother) {
  Sketch sketch;
  describe_network(sketch, Arithmetic::Float32, /*ring=*/true);
  const ModuleId module = backend->load(sketch.module);
  const auto values = [&](const Span& span, Codes ids) {
    return complete(*backend, {.module = module, .program = {0}, .spans = {span}, .text_ids = std::move(ids)}).values;
  };
  values({.slot = 0, .starts = true, .rows = 3, .save_to = 3}, {1, 2, 3});
  const Row expected = values({.slot = 0, .position = 3, .rows = 2}, {4, 5});
  for (const int slot : {0, 1}) {
    EXPECT_TRUE(same_bytes(values({.slot = slot, .position = 3, .rows = 2, .restore_from = 3}, {4, 5}), expected));
  }
}

TEST_P(Slots, TakeAGivenEmbedding) {
  constexpr int width = 32;
  Sketch sketch;
  sketch.module.codes_per_frame = 1;
  const Row table = sketch.values(width);
  const Row first = sketch.values(width);
  const Row second = sketch.values(width);
  sketch.program.finish(sketch.program.embed_sum("sum", {.terms = {{sketch.table(table, width), 0}}}));
  const Step step{.module = backend->load(sketch.module),
                  .program = {0},
                  .spans = {{.slot = 1, .starts = true, .rows = 2, .given = first}, {.starts = true, .given = second}},
                  .codes = {0, given_code, given_code}};
  Row expected = table;
  for (const Row* row : {&first, &second}) expected.insert(expected.end(), row->begin(), row->end());
  EXPECT_TRUE(same_bytes(complete(*backend, step).values, expected));
}

TEST_P(Slots, TakeWideRowsAndForgetLongHistories) {
  constexpr int width = 608;
  constexpr int taps = 30;
  Sketch sketch(1, /*max_rows=*/8);
  const BufferId x = sketch.program.depthwise_conv("depthwise", {sketch.input(sketch.values(8 * width), width), taps,
                                                                 sketch.values(taps * width), sketch.values(width)});
  sketch.program.final_norm("norm", {.input = x, .norm = sketch.rms_norm(width)});
  sketch.program.finish(x);
  const auto results = [&](Backend& device) {
    Dumps dumps{{"norm", {}}};
    Step step{.module = device.load(sketch.module), .program = {0}, .text_ids = {0, 1, 2, 3, 4, 5, 6, 7}};
    Rows rows;
    for (const int position : {0, 8, 16, 24, 0}) {
      step.spans = {{.slot = 2, .starts = position == 0, .position = position, .rows = 8, .dumps = &dumps}};
      rows.push_back(complete(device, step).values);
    }
    rows.push_back(dumps["norm"].values);
    return rows;
  };
  reference::ReferenceBackend definition;
  EXPECT_LE(worst_error(results(*backend), results(definition)), tolerance(Arithmetic::Float32));
}

// A talker and a predictor in small, with dumps of all that they compute.
TEST_P(Slots, CarryCodesAndHiddenStateFromProgramToProgram) {
  constexpr int width = 64;
  constexpr int codes = 50;
  Sketch sketch;
  sketch.module.codes_per_frame = 2;
  const StateId hidden = add_state(sketch.module, width);
  const EmbedSum::Term first{sketch.table(sketch.values(codes * width), width, NumberType::Bf16), 0};
  const EmbedSum::Term second{sketch.table(sketch.values(codes * width), width, NumberType::F16), 1};
  sketch.module.tables.back().divisors = sketch.values(codes, 0.2F, 2);
  const auto head = [&](ProgramBuilder& program, BufferId x, StateId copy, const Sample& sample) {
    x = program.final_norm("norm", {.input = x, .norm = sketch.rms_norm(width), .copy = copy});
    x = program.linear("logits", {.input = x, .matrix = sketch.matrix({.inputs = width}, codes)});
    program.sample({x, sample.code, sample.audio_codes, sample.end_id, sample.min_frames});
    program.finish();
  };
  const EmbedSum::Term in_blocks{sketch.table(sketch.values(codes * width), width, NumberType::Q8), 1};
  const EmbedSum sum{.terms = {first, second, in_blocks}, .accumulate = true, .output = sketch.input(width)};
  head(sketch.program, sketch.program.embed_sum("sum", sum), hidden,
       {.audio_codes = 12, .end_id = 45, .min_frames = 99});
  ProgramBuilder predictor(sketch.module, 8);
  const EmbedSum pair{.terms = {{.state = hidden}, {.table = first.table, .index = 0, .step = 1}}};
  head(predictor, predictor.embed_sum("pair", pair), {}, {.code = 1, .audio_codes = codes});

  const Sampling samplings[] = {
      {.repetition_penalty = 3},
      {.sample = true, .temperature = 0.7F, .top_k = 5, .repetition_penalty = 1.5F, .seed = 4},
      {.sample = true, .top_p = 0.6F, .seed = 5}};
  const auto speak = [&](Backend& device, Rows& dumped) {
    Dumps dumps[3];
    Step talk{.module = device.load(sketch.module), .program = {0}};
    for (int slot = 0; slot < 3; ++slot) {
      for (const std::string& name : sketch.module.buffer_names()) dumps[slot][name];
      talk.spans.push_back({.slot = slot, .starts = true, .rows = 1 + slot, .draws = false, .dumps = &dumps[slot]});
    }
    talk.text_ids = {1, 2, 3, 4, 5, 6};
    talk.codes = {no_code, no_code, 3, no_code, no_code, 49, 0, 0, slot_code, 7, 49, 1};
    Codes drawn = complete(device, talk).drawn;
    EXPECT_EQ(drawn, Codes(6, no_code));

    talk.text_ids = {7, 8, 9};
    talk.codes.assign(6, slot_code);
    for (int frame = 0; frame < 20; ++frame) {
      for (int slot = 0; slot < 3; ++slot) {
        talk.spans[slot] = {.slot = slot, .frame = frame, .sampling = samplings[slot], .dumps = &dumps[slot]};
      }
      Step predict = talk;
      predict.program = {1};
      complete(device, talk);
      std::ranges::copy(complete(device, predict).drawn, std::back_inserter(drawn));
    }
    for (const Dumps& named : dumps) {
      for (const auto& [name, dump] : named) dumped.push_back(dump.values);
    }
    return drawn;
  };
  reference::ReferenceBackend definition;
  Rows actual;
  Rows expected;
  EXPECT_EQ(speak(*backend, actual), speak(definition, expected));
  EXPECT_LE(worst_error(actual, expected), tolerance(Arithmetic::Float32));
}

// Text ids choose the logits. Ids 0 to 3 are audio, 4 is a control id and 5 is the end.
class Drawing : public DeviceTest {
 protected:
  enum Logits : std::uint8_t { Audio, Control, End, Nan, Infinite };

  Drawing() {
    draft_.module.codes_per_frame = 2;
    const BufferId logits = draft_.input({0, 1,   3, 2, 0,        0,   //
                                          0, 2,   0, 0, 90,       0,   //
                                          0, 0,   0, 1, 0,        90,  //
                                          0, NAN, 9, 0, 0,        0,   //
                                          0, 0,   9, 0, INFINITY, 0},
                                         6);
    draft_.program.sample({.input = logits, .code = 0, .audio_codes = 4, .end_id = 5, .min_frames = 2});
    draft_.program.sample({.input = logits, .code = 1, .audio_codes = 4});
    draft_.program.finish(logits);
    module_ = backend->load(draft_.module);
  }

  // One row for each of slots 0, 1 and so on.
  Step draw(const Codes& logits, Span span) {
    Step step{.module = module_, .program = {0}, .text_ids = logits};
    for (; span.slot < std::ssize(logits); ++span.slot) step.spans.push_back(span);
    return complete(*backend, step);
  }

  static std::vector<SlotStatus> statuses(const Step& step) {
    std::vector<SlotStatus> all;
    for (const Span& span : step.spans) all.push_back(span.status);
    return all;
  }

 private:
  Sketch draft_;
  ModuleId module_;
};
INSTANTIATE_TEST_SUITE_P(On, Drawing, testing::ValuesIn(float32_devices()), testing::PrintToStringParamName());

TEST_P(Drawing, MasksControlIdsAndAnEarlyEnd) {
  EXPECT_EQ(draw({Audio, Control, End}, {.starts = true, .frame = 1}).drawn, (Codes{2, 2, 1, 1, 3, 3}));
  EXPECT_EQ(draw({End}, {.frame = 2, .sampling = {.may_end = false}}).drawn, (Codes{3, 3}));
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Step step = draw({Control, End}, {.sampling = {.sample = true, .seed = seed}});
    EXPECT_LT(std::ranges::max(step.drawn), 4);
  }
}

TEST_P(Drawing, PenalisesOnlyTheLeadingCodeUntilTheSlotRestarts) {
  const Sampling sampling{.repetition_penalty = 10};
  EXPECT_EQ(draw({Audio}, {.starts = true, .sampling = sampling}).drawn, (Codes{2, 2}));
  EXPECT_EQ(draw({Audio}, {.sampling = sampling}).drawn, (Codes{3, 2}));
  EXPECT_EQ(draw({Audio}, {.sampling = sampling}).drawn, (Codes{1, 2}));
  EXPECT_EQ(draw({Audio}, {.starts = true, .sampling = sampling}).drawn, (Codes{2, 2}));
}

TEST_P(Drawing, TakesForcedCodes) {
  const Codes forced{0, 3};
  EXPECT_EQ(draw({Audio}, {.starts = true, .forced = forced}).drawn, forced);
  const Codes end{5, 0};
  EXPECT_EQ(statuses(draw({Audio}, {.forced = end})), std::vector{Ended});
}

TEST_P(Drawing, StopsOneSlotAloneWhichThenDoesNothing) {
  const std::vector expected{Failed, Ended, Running, Failed};
  const Step stopping = draw({Nan, End, Audio, Infinite}, {.starts = true, .frame = 2});
  EXPECT_EQ(statuses(stopping), expected);
  EXPECT_EQ(stopping.drawn, (Codes{no_code, no_code, 5, no_code, 2, 2, no_code, no_code}));

  Dumps dumps{{"input", {}}};
  const Step after = draw({Audio, Audio, Control, Audio}, {.frame = 3, .dumps = &dumps});
  const Row control{0, 2, 0, 0, 90, 0};
  EXPECT_EQ(statuses(after), expected);
  EXPECT_EQ(after.drawn, (Codes{no_code, no_code, 5, no_code, 1, 1, no_code, no_code}));
  EXPECT_EQ(Row(after.values.begin() + 12, after.values.begin() + 18), control);
  EXPECT_EQ(dumps["input"].values, control);
  EXPECT_EQ(statuses(draw({Audio, Audio}, {})), (std::vector{Failed, Ended}));

  EXPECT_EQ(statuses(draw({Audio, Audio}, {.starts = true})), (std::vector{Running, Running}));
}

TEST_P(Drawing, ChoosesAmongThousandsOfIds) {
  constexpr int ids = 3072;
  constexpr int frames = 8;
  const Sampling samplings[] = {{.repetition_penalty = 1.5F},
                                {.sample = true},
                                {.sample = true, .temperature = 0.9F, .top_k = 50, .repetition_penalty = 1.05F},
                                {.sample = true, .top_k = 1},
                                {.sample = true, .temperature = 2, .top_k = 5000, .top_p = 0.3F},
                                {.sample = true, .top_k = 20, .top_p = 0.9F, .repetition_penalty = 2}};
  Sketch sketch;
  sketch.module.codes_per_frame = 2;
  // The second row is full of ties, and the third is all below zero.
  Row logits = sketch.values(3 * ids, 3);
  for (int id = ids; id < 2 * ids; ++id) logits[id] = std::round(logits[id]);
  for (int id = 2 * ids; id < 3 * ids; ++id) logits[id] -= 40;
  const BufferId x = sketch.input(logits, ids);
  sketch.program.sample({.input = x, .code = 0, .audio_codes = 2048, .end_id = 2150, .min_frames = frames});
  sketch.program.sample({.input = x, .code = 1, .audio_codes = ids});
  sketch.program.finish();

  const auto speak = [&](Backend& device) {
    const ModuleId module = device.load(sketch.module);
    Codes drawn;
    for (int frame = 0; frame < frames; ++frame) {
      Step step{.module = module, .program = {0}};
      for (int slot = 0; slot < std::ssize(samplings); ++slot) {
        step.spans.push_back({.slot = slot, .starts = frame == 0, .frame = frame, .sampling = samplings[slot]});
        step.spans.back().sampling.seed = slot;
        // Whether top-p cuts through a tie is left to the back end.
        step.text_ids.push_back(samplings[slot].top_p < 1 ? frame % 2 * 2 : frame % 3);
      }
      std::ranges::copy(complete(device, step).drawn, std::back_inserter(drawn));
    }
    return drawn;
  };
  reference::ReferenceBackend definition;
  EXPECT_EQ(speak(*backend), speak(definition));
}

}  // namespace
}  // namespace quaver
