#include "hub/checksum.h"

#include "core/scratch.h"
#include "support/testing.h"

namespace quaver {
namespace {

TEST(Checksum, AgreesWithGitAndSha256sum) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "file";
  write_file(file, "");
  EXPECT_EQ(hash_file(file, HashKind::GitSha1), "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
  write_file(file, std::string(17 << 20, 'q'));
  EXPECT_EQ(hash_file(file, HashKind::GitSha1), "3674b2fe8fd5460fca3ed54c60074210dff76f5e");
  EXPECT_EQ(hash_file(file, HashKind::Sha256), "ab7c0831401cd40959bc5b63c225eef84507b0eb3226f54d2204beb582ef3231");
}

}  // namespace
}  // namespace quaver
