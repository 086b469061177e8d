// The shim is worth only as much as the mistakes that it catches. Last come the tests of the back end that need it.

#include "cuda/shim/shim.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/cuda/kernels/device.h"
#include "core/scratch.h"
#include "cuda/cases.h"
#include "support/testing.h"

// Fibers share the sanitizer's idea of one stack, so frames must stay on it. The rest saves time.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "detect_stack_use_after_return=0:malloc_context_size=4:quarantine_size_mb=16";
}

namespace quaver::cuda {
namespace {

using Values = std::vector<float>;
using testing::Contains;
using testing::Each;
using testing::IsNan;

struct Arguments {
  float* values = nullptr;
  bool waits = true;
};

class Shim : public testing::Test {
 protected:
  static constexpr int threads = 64;

  Shim() {
    std::iota(counting.begin(), counting.end(), 0.0F);
    copy(queue, memory.get(), counting.data(), bytes);
  }
  ~Shim() override { synchronize(queue); }

  Values read() {
    Values values(threads);
    copy(queue, values.data(), memory.get(), bytes);
    synchronize(queue);
    return values;
  }

  Values run(void (*kernel)(Arguments), bool waits = true) {
    launch(queue, kernel, {.threads = threads, .shared_bytes = bytes}, {memory.get<float>(), waits});
    return read();
  }

  const std::size_t bytes = threads * sizeof(float);
  Values counting = Values(threads);
  Queue queue = make_queue(true);
  Memory memory = allocate(bytes);
};
using ShimDeathTest = Shim;

void reverse(Arguments arguments) {
  shared_memory<float>()[thread_index()] = arguments.values[thread_index()];
  if (arguments.waits) barrier();
  arguments.values[thread_index()] = shared_memory<float>()[63 - thread_index()];
}

TEST_F(Shim, ShowsAMissingBarrier) {
  EXPECT_THAT(run(reverse), testing::ElementsAreArray(counting.rbegin(), counting.rend()));
  EXPECT_THAT(run(reverse, /*waits=*/false), Contains(IsNan()));
}

TEST_F(Shim, ShowsAMissingWaitForCopies) {
  const auto stage = [](Arguments arguments) {
    if (const int i = thread_index(); i % 4 == 0) copy_async(shared_memory<float>() + i, arguments.values + i);
    if (arguments.waits) wait_for_copies();
    barrier();
    arguments.values[thread_index()] = shared_memory<float>()[thread_index()];
  };
  EXPECT_EQ(run(stage), counting);
  EXPECT_THAT(run(stage, /*waits=*/false), Each(IsNan()));
}

TEST_F(Shim, ShowsAMissingWaitForTheQueue) {
  Values values(threads);
  const Event copied = make_event();
  copy(queue, values.data(), memory.get(), bytes);
  record(queue, copied);
  synchronize(make_queue(false));
  EXPECT_THAT(values, Each(0));
  while (!has_happened(copied)) continue;
  EXPECT_EQ(values, counting);
}

TEST_F(Shim, RunsBlocksAndThreadsInTheOrderOfItsSeed) {
  const auto order = [&](std::uint64_t seed, Launch shape) {
    shim::set_seed(seed);
    const auto append = [](float* values) {
      std::copy(values + 1, values + threads, values);
      values[threads - 1] = static_cast<float>(block_x() == 0 ? thread_index() : -block_x());
    };
    launch(queue, +append, shape, memory.get<float>());
    return read();
  };
  EXPECT_THAT(order(1, {.threads = threads}), testing::UnorderedElementsAreArray(counting));
  EXPECT_EQ(order(1, {.threads = threads}), order(1, {.threads = threads}));
  EXPECT_NE(order(1, {.threads = threads}), order(2, {.threads = threads}));
  EXPECT_NE(order(1, {.blocks_x = 100}).back(), order(2, {.blocks_x = 100}).back());
}

TEST_F(Shim, ShufflesWithinEachWarp) {
  const Values values = run([](Arguments arguments) {
    float& value = arguments.values[thread_index()];
    value = shuffle(shuffle(value, thread_index() + 1), thread_index() + 2);
  });
  for (int i = 0; i < threads; ++i) EXPECT_EQ(values[i], i / warp_size * warp_size + (i + 3) % warp_size);
}

// In the PTX ISA's figures, lane 6's a7 is A[9][13], lane 22's b3 is B[13][5], and lane 6's c3 is C[9][5].
TEST_F(Shim, MultipliesFragmentsAsPtxLaysThemOut) {
  const Values values = run([](Arguments arguments) {
    const std::uint32_t a[4] = {0, 0, 0, thread_index() == 6 ? pack_bfloat16(0, 3) : 0};
    const std::uint32_t b[2] = {0, thread_index() == 22 ? pack_bfloat16(0, 5) : 0};
    float sums[4] = {0, 0, 0, 1};
    mma(sums, a, b);
    arguments.values[thread_index()] = 100 * (sums[0] + sums[1] + sums[2]) + sums[3];
  });
  for (int i = 0; i < threads; ++i) EXPECT_EQ(values[i], i == 6 ? 16 : 1);
}

TEST_F(Shim, ReplaysAGraphWithTheArgumentsThatItCaptured) {
  float factor = 2;
  const Graph graph = capture(queue, [&] {
    const auto scale = [](Arguments arguments) { arguments.values[thread_index()] *= arguments.waits ? 2 : 0; };
    launch(queue, +scale, {.threads = threads}, {memory.get<float>(), factor == 2});
  });
  factor = 0;
  EXPECT_EQ(read(), counting);
  replay(queue, graph);
  replay(queue, graph);
  EXPECT_EQ(read()[5], 20);
}

TEST_F(Shim, RoundsTheOperandsOfATf32Product) {
  const Values operand(16 * 16, 1 + 0x1p-12F);
  const Memory operands = allocate(operand.size() * sizeof(float));
  const Memory workspace = allocate(gemm_workspace_bytes());
  copy(queue, operands.get(), operand.data(), operand.size() * sizeof(float));
  Gemm product{GemmType::Tf32, operands.get(), operands.get(), memory.get<float>(), 4, 16, 16, false, workspace.get()};
  gemm(queue, product);
  EXPECT_THAT(read(), Each(16));
  product.type = GemmType::F32;
  gemm(queue, product);
  EXPECT_THAT(read(), Each(testing::FloatEq(16 + 0x1p-7F)));
}

TEST_F(ShimDeathTest, RefusesDivergence) {
  EXPECT_DEATH(run([](Arguments) { thread_index() < warp_size ? barrier() : void(); }), "one block diverge");
  EXPECT_DEATH(run([](Arguments) { thread_index() == 3 ? 0 : shuffle(0, 0); }), "one warp diverge");
}

TEST_F(ShimDeathTest, RefusesBadAddresses) {
  EXPECT_DEATH(run([](Arguments) { shared_memory<float>()[threads] = 0; }), "heap-buffer-overflow");
  EXPECT_DEATH(run([](Arguments arguments) { prefetch(arguments.values + threads); }), "heap-buffer-overflow");
  EXPECT_DEATH(run([](Arguments arguments) { *reinterpret_cast<double*>(arguments.values + 1) = 0; }), "misaligned");
  EXPECT_DEATH(run([](Arguments arguments) { copy_async(shared_memory<float>(), arguments.values + 1); }),
               "misaligned");
  EXPECT_DEATH(copy(queue, memory.get() + 1, counting.data(), bytes), "past the end");
}

TEST_F(ShimDeathTest, RefusesWhatCudaWould) {
  for (const Launch shape :
       {Launch{.blocks_x = 0}, {.blocks_y = 65536}, {.threads = 2048}, {.shared_bytes = 1 << 20}}) {
    EXPECT_DEATH(launch(queue, reverse, shape, {}), "a launch of");
  }
  EXPECT_DEATH(gemm(queue, {.rows = 1, .outputs = 8, .depth = 16}), "a gemm of");
  EXPECT_DEATH(gemm(queue, {.weights = counting.data(), .rows = 1, .outputs = 16, .depth = 16}), "not the GPU's");
  EXPECT_DEATH(capture(queue, [] { allocate(1); }), "allocating during a capture");
  EXPECT_DEATH(capture(queue, [&] { read(); }), "copying during a capture");
  EXPECT_DEATH(seconds_between(make_event(), make_event()), "has not happened");
}

TEST(OnTheShim, TunedCasesReachTheirKernels) {
  for_each_tuned_case([](Kernels kernels, Arithmetic /*arithmetic*/, const Sketch& sketch, const Plan& plan) {
    CudaBackend backend(suite_options(kernels));
    const int before = shim::counts().gemms;
    play(backend, sketch.module, plan);
    EXPECT_EQ(shim::counts().gemms - before, plan.size());
  });
}

TEST(OnTheShim, AStepIsOneGraphAndNeitherAllocatesNorBlocks) {
  Sketch sketch;
  describe_network(sketch, Arithmetic::Bits16, /*ring=*/true);
  CudaBackend backend(suite_options(Kernels::Thin));
  Step step{.module = backend.load(sketch.module), .program = {0}, .spans = {{.starts = true}}, .text_ids = {0}};
  const shim::Counts before = shim::counts();
  backend.submit(step);
  EXPECT_EQ(shim::counts().launches, before.launches);
  backend.wait();
  EXPECT_EQ(shim::counts().replays, before.replays + 1);
  EXPECT_EQ(shim::counts().allocations, before.allocations);
  EXPECT_EQ(shim::counts().synchronizations, before.synchronizations);
}

TEST(OnTheShim, AWrongTunedKernelIsNotUsedThoughItWasRemembered) {
  Sketch sketch(1, /*max_rows=*/2);
  describe_network(sketch, Arithmetic::Bits16, /*ring=*/true);
  const Plan plan{{{0, 2}}, {{0, 1}}};
  CudaBackend plain(suite_options(Kernels::Plain));
  const Rows expected = play(plain, sketch.module, plan);

  const TemporaryFolder folder;
  CudaOptions options = suite_options(Kernels::Measured);
  options.tuning_file = folder.path() / "tuning";
  const auto expect_plain_results = [&] {
    CudaBackend backend(options);
    shim::set_faulty_mma(true);
    EXPECT_EQ(play(backend, sketch.module, plan), expected);
    shim::set_faulty_mma(false);
    EXPECT_THAT(backend.rejected_kernels(), Contains(testing::HasSubstr("thin kernel does not match")));
  };
  expect_plain_results();

  CudaBackend(options).load(sketch.module);
  std::ifstream timed(options.tuning_file);
  std::string all_thin;
  for (std::string line; std::getline(timed, line);) all_thin += line.substr(0, line.rfind('\t')) + "\tthin\n";
  write_file(options.tuning_file, all_thin);
  expect_plain_results();
}

class ShortOfMemory : public testing::Test {
 protected:
  ShortOfMemory() { describe_network(sketch, Arithmetic::Int8, /*ring=*/false); }
  ~ShortOfMemory() override { shim::set_free_bytes(plenty); }

  const std::size_t plenty = free_bytes();
  Sketch sketch{1, /*max_rows=*/4};
};

TEST_F(ShortOfMemory, ALoadFailsClearlyAndKeepsNothing) {
  CudaBackend backend(suite_options(Kernels::Plain));
  const Rows expected = play(backend, sketch.module, {{{0, 2}}});
  const std::size_t needed = backend.reserved_bytes();
  EXPECT_EQ(plenty - free_bytes(), needed);
  for (std::size_t spare = needed - 1; spare > 0; spare /= 2) {
    shim::set_free_bytes(spare);
    EXPECT_THAT([&] { backend.load(sketch.module); }, fails_with(ErrorCode::Device, "out of memory"));
    EXPECT_EQ(free_bytes(), spare);
  }
  shim::set_free_bytes(needed);
  EXPECT_EQ(play(backend, sketch.module, {{{0, 2}}}), expected);
}

TEST_F(ShortOfMemory, PagesTakeNoMoreThanFourFifthsOfWhatIsLeft) {
  constexpr std::size_t page_bytes = 2 * 2 * page_positions * 16 * 2;
  shim::set_free_bytes(2000 * page_bytes);
  CudaBackend backend({.pages = 5000, .least_pages = 10, .kernels = Kernels::Plain});
  EXPECT_THAT(backend.pages(backend.load(sketch.module)), testing::AllOf(testing::Gt(1400), testing::Lt(1600)));
}

}  // namespace
}  // namespace quaver::cuda
