#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "core/scratch.h"
#include "support/testing.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;

class Output : public testing::Test {
 protected:
  static void replace(const fs::path& name, std::string_view bytes) {
    OutputFile file(name);
    file.write(bytes);
    file.commit();
  }
  [[nodiscard]] std::string contents() const { return std::string(MappedFile(path, ErrorCode::Io).text()); }
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  TemporaryFolder folder;
  fs::path path = folder.path() / "out.wav";
};

TEST_F(Output, ReplacesItsTargetOnlyOnCommit) {
  write_file(path, "old");
  OutputFile file(path);
  file.write("xew bytes");
  file.rewind();
  file.write("n");
  EXPECT_EQ(contents(), "old");
  file.commit();
  EXPECT_EQ(contents(), "new bytes");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Output, LeavesNothingWhenAbandoned) {
  OutputFile(path).write("new");
  EXPECT_EQ(entries(), 0);
}

TEST_F(Output, AnInterruptionRemovesScratchPathsAndTemporaryFolders) {
  const ScratchPath beside(folder.path().string() + ".part");
  write_file(beside.path(), "half");
  ScratchPath::remove_all();
  EXPECT_FALSE(fs::exists(beside.path()));
  EXPECT_FALSE(fs::exists(folder.path()));
}

TEST_F(Output, ClearsAwayOnlyTheDraftsThatNobodyHolds) {
  OutputFile file(path);
  file.write("new");
  write_file(folder.path() / ".quaver-notes", "mine");
  write_file(folder.path() / ".quaver-1", "");
  write_file(folder.path() / ".quaver-2", "left by a kill");
  Draft::remove_abandoned(folder.path());
  EXPECT_FALSE(fs::exists(folder.path() / ".quaver-2"));
  EXPECT_EQ(entries(), 3);
  file.commit();
  EXPECT_EQ(contents(), "new");
}

TEST_F(Output, KeepsPermissions) {
  write_file(path, "old");
  fs::permissions(path, fs::perms{0660});
  replace(path, "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0660});
}

TEST_F(Output, FollowsLinksWhetherOrNotTheirTargetExists) {
  const fs::path link = folder.path() / "link.wav";
  fs::create_symlink("out.wav", link);
  for (const char* bytes : {"first", "second"}) {
    replace(link, bytes);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(contents(), bytes);
  }
}

TEST_F(Output, WritesStraightThroughAFifo) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  OutputFile file(path);
  EXPECT_TRUE(file.is_streamed());
  file.write("now");
  std::array<char, 8> bytes{};
  EXPECT_EQ(read(reader, bytes.data(), bytes.size()), 3);
  file.commit();
  EXPECT_TRUE(fs::is_fifo(path));
  close(reader);
}

TEST_F(Output, RefusesAtOnceWhatCannotBeWritten) {
  const auto opening = [](const fs::path& name) { return [name] { const OutputFile file(name); }; };
  EXPECT_THAT(opening(folder.path()), fails_with(ErrorCode::Io, "Is a directory"));
  EXPECT_THAT(opening(folder.path() / "missing/out.wav"), fails_with(ErrorCode::Io, "No such file"));
  EXPECT_THAT(opening(folder.path() / "missing/"), fails_with(ErrorCode::Io, "No such file"));
  EXPECT_THAT(opening(folder.path() / std::string(300, 'a')), fails_with(ErrorCode::Io, "too long"));
  EXPECT_THAT(opening(""), fails_with(ErrorCode::Io, "empty name"));
  fs::create_symlink("out.wav", path);
  EXPECT_THAT(opening(path), fails_with(ErrorCode::Io, "symbolic links"));
}

TEST_F(Output, RefusesAReadOnlyFile) {
  write_file(path, "old");
  fs::permissions(path, fs::perms{0444});
  fs::permissions(folder.path(), fs::perms::all);
  const auto replace_as_ordinary_user = [&] {
    constexpr uid_t nobody = 65534;
    if (getuid() == 0 && setuid(nobody) != 0) _exit(2);
    _exit(testing::Value([&] { replace(path, "new"); }, fails_with(ErrorCode::Io, "Permission denied")) ? 0 : 1);
  };
  EXPECT_EXIT(replace_as_ordinary_user(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace quaver
