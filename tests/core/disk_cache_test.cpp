#include "core/disk_cache.h"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "core/fail.h"
#include "core/scratch.h"
#include "support/testing.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;
using testing::ExitedWithCode;

class Cached : public testing::Test {
 protected:
  Cached() { write_file(source, "abc"); }

  // The entry is the source's text, over and over. `midway` is called when half of it is written.
  std::optional<DiskCache::Entry> fetch(const std::string& recipe = "", const std::function<void()>& midway = {}) {
    const MappedFile file(source, ErrorCode::BadModel);
    return cache.fetch({{&file}, recipe}, size, [&](const DiskCache::Append& append) {
      ++made;
      const std::string bytes = expected();
      append(std::as_bytes(std::span(bytes).first(size / 2)));
      if (midway) midway();
      append(std::as_bytes(std::span(bytes).subspan(size / 2)));
    });
  }

  [[nodiscard]] std::string expected() const {
    std::string bytes(MappedFile(source, ErrorCode::BadModel).text());
    while (bytes.size() < size) bytes += bytes;
    return bytes.substr(0, size);
  }

  [[nodiscard]] bool is_right(const std::optional<DiskCache::Entry>& entry) const {
    return entry && entry->file->text().substr(0, entry->bytes.size()) == expected();
  }

  // Whether the entry had to be made.
  bool misses(const std::string& recipe = "") {
    const int before = made;
    EXPECT_TRUE(is_right(fetch(recipe)));
    return made > before;
  }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder / "packed"), {}}; }

  void age(std::chrono::minutes by) const {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - by);
  }

  TemporaryFolder root;
  fs::path source = root.path() / "source";
  fs::path folder = root.path() / "cache";
  DiskCache cache{folder};
  std::size_t size = 5'000'000;
  int made = 0;
};

TEST_F(Cached, IsMadeOnceForEachRecipeInAPrivateFolder) {
  EXPECT_TRUE(misses("avx2"));
  EXPECT_TRUE(misses("avx512"));
  cache = DiskCache(folder);
  EXPECT_FALSE(misses("avx2"));
  EXPECT_FALSE(misses("avx512"));
  EXPECT_EQ(fs::status(folder / "packed").permissions(), fs::perms::owner_all);
}

TEST_F(Cached, IsReplacedWhenItsSourceIsRewrittenInPlaceWithItsSizeAndTime) {
  const auto written = fs::last_write_time(source);
  EXPECT_TRUE(misses());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // a tick of the file system's clock
  std::fstream(source) << "xyz";
  fs::last_write_time(source, written);
  EXPECT_TRUE(misses());
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Cached, IsReplacedByAnotherBuildWithoutHarmToItsReaders) {
  const auto held = fetch();
  cache = DiskCache(folder, 100 * size, "another");
  EXPECT_TRUE(misses());
  EXPECT_EQ(files().size(), 1);
  EXPECT_TRUE(is_right(held));
}

TEST_F(Cached, IsMadeAgainIfDamagedOrCutShort) {
  size = 20'000'000;  // checked on several threads
  EXPECT_TRUE(misses());
  const fs::path entry = files().at(0);
  const std::size_t end = fs::file_size(entry);
  for (const std::size_t at : {std::size_t{0}, size / 2, size - 1, end - 22, end - 17, end - 9, end - 1}) {
    const char flipped = static_cast<char>(MappedFile(entry, ErrorCode::Io).text()[at] ^ 1);
    std::fstream(entry).seekp(static_cast<std::streamoff>(at)).put(flipped);
    EXPECT_TRUE(misses()) << at;
  }
  for (const std::size_t length : {std::size_t{0}, std::size_t{10}, size, end - 1}) {
    fs::resize_file(entry, length);
    EXPECT_TRUE(misses()) << length;
  }
  fs::last_write_time(entry, fs::file_time_type::clock::now());  // whole, but it has to be checked
  EXPECT_FALSE(misses());
}

TEST_F(Cached, SurvivesAKillAndLaterClearsUpAfterIt) {
  EXPECT_EXIT(fetch("", [] { std::raise(SIGKILL); }), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(files().size(), 1);
  age(std::chrono::minutes(2));
  EXPECT_TRUE(misses());
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Cached, CanBeMadeByTwoProcessesAtOnce) {
  EXPECT_TRUE(is_right(fetch("", [&] { EXPECT_EXIT(_exit(is_right(fetch()) ? 0 : 1), ExitedWithCode(0), ""); })));
  EXPECT_EQ(files().size(), 1);
  EXPECT_FALSE(misses());
}

TEST_F(Cached, LeavesNothingWhenTheDiskFillsOrTheMakerFails) {
  const auto fill_up = [&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{size / 2, size / 2};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(!fetch() && made == 1 ? 0 : 1);
  };
  EXPECT_EXIT(fill_up(), ExitedWithCode(0), "");
  EXPECT_THAT([&] { fetch("", [] { fail(ErrorCode::BadModel, "bad"); }); }, fails_with(ErrorCode::BadModel, "bad"));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(Cached, IsNotBegunWithoutRoomOrAFolder) {
  for (const DiskCache& unusable : {DiskCache(), DiskCache(source / "folder"), DiskCache(folder, size - 1)}) {
    cache = unusable;
    EXPECT_FALSE(fetch());
  }
  size = fs::space(root.path()).capacity;
  cache = DiskCache(folder, size);
  EXPECT_FALSE(fetch());
  EXPECT_EQ(made, 0);
}

TEST_F(Cached, IsReadFromAReadOnlyFolder) {
  fs::permissions(source, fs::perms::others_read, fs::perm_options::add);
  EXPECT_TRUE(misses());
  for (const fs::path& path : {root.path(), folder, folder / "packed", files().at(0)}) {
    fs::permissions(path, static_cast<fs::perms>(0555));
  }
  const auto read = [&] {
    constexpr uid_t nobody = 65534;
    if (geteuid() == 0 && setuid(nobody) != 0) _exit(2);
    made = 0;
    _exit(is_right(fetch()) && !fetch("other") && made == 0 ? 0 : 1);
  };
  EXPECT_EXIT(read(), ExitedWithCode(0), "");
  for (const fs::path& path : {root.path(), folder, folder / "packed"}) fs::permissions(path, fs::perms::owner_all);
}

TEST_F(Cached, GivesWayWhenLongestUnused) {
  cache = DiskCache(folder, 2 * size);
  for (const char* recipe : {"a", "b", "a", "c"}) {
    misses(recipe);
    age(std::chrono::minutes(1));
  }
  EXPECT_EQ(files().size(), 2);
  EXPECT_FALSE(misses("a"));
  EXPECT_FALSE(misses("c"));
}

TEST_F(Cached, IsRemovedAfterAMonthOrWithItsSourceButOtherFilesStay) {
  write_file(folder / "packed" / "notes.txt", "mine");
  misses("old");
  age(std::chrono::days(31));
  misses("new");
  EXPECT_EQ(files().size(), 2);
  fs::rename(source, root.path() / "moved");
  source = root.path() / "moved";
  misses("new");
  EXPECT_EQ(files().size(), 2);
  EXPECT_TRUE(fs::exists(folder / "packed" / "notes.txt"));
}

TEST(CacheFolder, FollowsTheEnvironment) {
  const auto after_setting = [](const char* name, const char* value) {
    setenv(name, value, 1);
    return cache_folder();
  };
  for (const char* name : {"QUAVER_CACHE_DIR", "XDG_CACHE_HOME"}) unsetenv(name);
  EXPECT_EQ(after_setting("HOME", ""), "");
  EXPECT_EQ(after_setting("HOME", "/home/a"), "/home/a/.cache/quaver");
  EXPECT_EQ(after_setting("XDG_CACHE_HOME", "/xdg"), "/xdg/quaver");
  EXPECT_EQ(after_setting("QUAVER_CACHE_DIR", "/own"), "/own");
  EXPECT_EQ(after_setting("QUAVER_CACHE_DIR", "off"), "");
}

}  // namespace
}  // namespace quaver
