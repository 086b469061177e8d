#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "backend/cpu/cpu_backend.h"
#include "backend/harness.h"
#include "core/scratch.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

class CachedWeights : public testing::Test {
 protected:
  static constexpr int width = 1024;
  static constexpr int copies = 5;  // of the file's matrix, which together are worth caching

  void write_weights(std::uint64_t seed) const {
    const Row weights = Sketch(seed).values(width * width + 1);
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(weights.data()), std::ssize(weights) * std::streamsize{sizeof(float)});
  }

  // Returns how many entries there then are.
  std::ptrdiff_t expect_as_uncached(const cpu::InstructionSet& set, Arithmetic last, int first = 0) const {
    const auto file = std::make_shared<const MappedFile>(path, ErrorCode::BadModel);
    const Tensor tensor{.shape = {width, width}, .data = file->bytes().data(), .file = file};
    Sketch sketch;
    BufferId x = sketch.input(sketch.values(2 * width), width);
    for (int i = 1; i <= copies; ++i) {
      const Matrix matrix{.parts = {{.tensor = tensor, .outputs = width, .first = first, .output_stride = width}},
                          .inputs = width,
                          .arithmetic = i == copies ? last : Arithmetic::Float32};
      x = sketch.program.linear("x", {.input = x, .matrix = add_matrix(sketch.module, matrix)});
    }
    sketch.program.finish(x);
    const auto result = [&](const fs::path& cache) {
      cpu::CpuBackend backend(set, 1, DiskCache(cache));
      return play(backend, sketch.module, {{{0, 2}}})[0];
    };
    const Row uncached = result({});
    for (const char* run : {"writing", "mapping"}) EXPECT_TRUE(same_bytes(result(folder.path()), uncached)) << run;
    return std::distance(fs::directory_iterator(folder.path() / "packed"), {});
  }

  TemporaryFolder folder;
  fs::path path = folder.path() / "weights";
};

TEST_F(CachedWeights, GiveTheSameBytesAndFollowAllThatTheyDependOn) {
  const std::vector<cpu::InstructionSet> sets = cpu::supported_instruction_sets();
  write_weights(1);
  EXPECT_EQ(expect_as_uncached(sets.back(), Arithmetic::Int8), 1);
  write_weights(2);
  EXPECT_EQ(expect_as_uncached(sets.back(), Arithmetic::Int8), 1);
  EXPECT_EQ(expect_as_uncached(sets.back(), Arithmetic::Int4), 2);
  EXPECT_EQ(expect_as_uncached(sets.back(), Arithmetic::Int8, /*first=*/1), 3);
  EXPECT_EQ(expect_as_uncached(sets.front(), Arithmetic::Int8), sets.size() > 1 ? 4 : 3);
}

}  // namespace
}  // namespace quaver
