// What the CUDA back end promises beyond the operation suite.

#include <algorithm>
#include <deque>

#include "backend/suite.h"
#include "core/scratch.h"
#include "cuda/cases.h"
#include "support/testing.h"

namespace quaver::cuda {
namespace {

Rows defined(const Sketch& sketch, const Plan& plan) {
  reference::ReferenceBackend definition;
  return play(definition, sketch.module, plan);
}

TEST(TunedKernels, AreAsDefined) {
  for_each_tuned_case([](Kernels kernels, Arithmetic arithmetic, const Sketch& sketch, const Plan& plan) {
    CudaBackend backend(suite_options(kernels));
    EXPECT_LE(worst_error(play(backend, sketch.module, plan), defined(sketch, plan)), tolerance(arithmetic));
  });
}

class Tuning : public testing::Test {
 protected:
  Tuning() { describe_network(draft_, Arithmetic::Int8, /*ring=*/false); }

  // Returns the file as it then is.
  std::string start(const std::filesystem::path& path) {
    CudaOptions options = suite_options(Kernels::Measured);
    options.tuning_file = path;
    CudaBackend backend(options);
    const Plan plan{{{0, 1}}, {{1, 2}, {0, 1}}, {{0, 2}}};
    EXPECT_LE(worst_error(play(backend, draft_.module, plan), defined(draft_, plan)), 4 * tolerance(Arithmetic::Int8));
    EXPECT_THAT(backend.rejected_kernels(), testing::IsEmpty());
    return exists(path) ? std::string(MappedFile(path, ErrorCode::Io).text()) : "";
  }

  TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "new" / "tuning";

 private:
  Sketch draft_{1, /*max_rows=*/3};
};

TEST_F(Tuning, IsRememberedAndMendsADamagedFile) {
  const std::string first = start(file);
  ASSERT_THAT(first, testing::StartsWith(open_gpu().name));
  EXPECT_EQ(start(file), first);

  // Only the shape whose line was cut short is timed again.
  const std::string damaged = "Another GPU\t1x1x64\tthin\n\t\n" + first.substr(0, first.size() - 3) + '\n';
  write_file(file, damaged);
  const std::string mended = start(file);
  EXPECT_EQ(std::ranges::count(mended, '\n'), std::ranges::count(damaged, '\n') + 1);
}

TEST_F(Tuning, NeedsNoFile) {
  write_file(file.parent_path(), "not a folder");
  EXPECT_EQ(start(file), "");
}

// Slot 0 speaks in the urgent lane and slot 1 in the other, with more steps in flight than the queue's depth.
TEST(Lanes, RunSideBySideAndEachInOrder) {
  Sketch sketch;
  describe_network(sketch, Arithmetic::Float32, /*ring=*/true);
  CudaBackend backend(suite_options(Kernels::Plain));
  const ModuleId module = backend.load(sketch.module);
  Plan plan;
  std::deque<Step> steps;
  for (int position = 0, rows = 1; rows <= 4; position += rows++) {
    for (const int slot : {1, 0}) {
      plan.push_back({{slot, rows}});
      Step& step = steps.emplace_back(module, ProgramId{0}, static_cast<Lane>(slot));
      step.spans = {{.slot = slot, .starts = position == 0, .position = position, .rows = rows}};
      for (int row = 0; row < rows; ++row) step.text_ids.push_back(slot * stream_rows + position + row);
      backend.submit(step);
    }
  }
  Rows results(3);
  for (std::size_t done = 0; done < steps.size(); ++done) {
    while (done % 2 == 0 && !backend.ready()) continue;
    const Step& step = backend.wait();
    EXPECT_GT(step.seconds, 0);
    std::ranges::copy(step.values, std::back_inserter(results[step.spans[0].slot]));
  }
  EXPECT_LE(worst_error(results, defined(sketch, plan)), 4 * tolerance(Arithmetic::Float32));
}

// As the talker and the predictor are: each step takes the code that the one before it has yet to draw.
TEST(Steps, FeedEachOtherWithoutTheHost) {
  constexpr int codes = 5;
  Sketch sketch;
  sketch.module.codes_per_frame = 1;
  Row successors(codes * codes);
  for (int code = 0; code < codes; ++code) successors[code * codes + (code + 1) % codes] = 1;
  const BufferId logits = sketch.program.embed_sum("logits", {.terms = {{sketch.table(successors, codes), 0}}});
  sketch.program.sample({.input = logits, .audio_codes = 4, .end_id = 4});
  sketch.program.finish();

  CudaBackend backend(suite_options(Kernels::Plain));
  std::vector<Step> steps(6,
                          {.module = backend.load(sketch.module), .program = {0}, .spans = {{}}, .codes = {slot_code}});
  steps[0].spans[0].starts = true;
  steps[0].codes = {0};
  for (Step& step : steps) backend.submit(step);
  for (int i = 0; i < 6; ++i) {
    ASSERT_EQ(&backend.wait(), &steps[i]);
    EXPECT_THAT(steps[i].drawn, testing::ElementsAre(std::min(i + 1, 4)));
    EXPECT_EQ(steps[i].spans[0].status, i < 3 ? SlotStatus::Running : SlotStatus::Ended);
  }
}

TEST(Steps, BeyondWhatWasReservedAreRefused) {
  Sketch sketch;
  describe_network(sketch, Arithmetic::Float32, /*ring=*/false);
  CudaBackend backend(suite_options(Kernels::Plain));
  const ModuleId module = backend.load(sketch.module);
  const auto attempt = [&](Span span, int page) {
    span.starts = true;
    span.pages = {&page, 1};
    return complete(backend, {.module = module, .program = {0}, .spans = {span}, .text_ids = {0}}).values;
  };
  EXPECT_THAT([&] { attempt({.slot = 8}, 0); }, fails_with(ErrorCode::Device, "no slot 8"));
  EXPECT_THAT([&] { attempt({}, 97); }, fails_with(ErrorCode::Device, "no page 97"));
  EXPECT_THAT([&] { attempt({.rows = 769}, 0); }, fails_with(ErrorCode::Device, "769 rows"));
  EXPECT_LE(worst_error({attempt({.slot = 7}, 96)}, {defined(sketch, {{{0, 1}}})[0]}), tolerance(Arithmetic::Float32));
}

}  // namespace
}  // namespace quaver::cuda
