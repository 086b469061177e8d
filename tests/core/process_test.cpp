#include "core/process.h"

#include "support/testing.h"

namespace quaver {
namespace {

TEST(Process, PassesMoreThanAPipeHoldsInAndOut) {
  const std::string input(500'000, 'a');
  const ProcessResult result = run_process({"sh", "-c", "cat; echo trouble >&2; exit 1"}, {.input = input});
  EXPECT_TRUE(result.output == input);
  EXPECT_EQ(result.errors, "trouble\n");
  EXPECT_FALSE(result.succeeded);
}

TEST(Process, IsStoppedAtItsLimits) {
  const ProcessOptions brief{.time_limit = std::chrono::milliseconds(20)};
  EXPECT_THAT([&] { run_process({"sleep", "600"}, brief); }, fails_with(ErrorCode::InvalidArgument, "took too long"));
  EXPECT_THAT([] { run_process({"yes"}); }, fails_with(ErrorCode::InvalidArgument, "too much output"));
}

}  // namespace
}  // namespace quaver
