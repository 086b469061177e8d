#include "formats/npy.h"

#include "core/fail.h"
#include "core/scratch.h"
#include "support/testing.h"

namespace quaver {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

class Npy : public testing::Test {
 protected:
  void save(const std::string& type, const std::string& shape, const std::string& data, const char* fortran = "False") {
    const std::string header =
        concat("{'descr': '", type, "', 'fortran_order': ", fortran, ", 'shape': ", shape, ", }");
    write_file(path, concat("\x93NUMPY\1\0"s, static_cast<char>(header.size()), '\0', header, data));
  }
  auto read_integers() {
    return [this] { return read_npy<std::int32_t>(path); };
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder.path() / "array.npy";
};

TEST_F(Npy, ReadsWhatItWrites) {
  for (const NpyArray<float>& array : {NpyArray<float>{{2, 2}, {1.5F, -2, 0, 1e30F}}, {{1}, {3}}, {{0, 16}, {}}}) {
    OutputFile file(path);
    write_npy(file, array);
    file.commit();
    EXPECT_EQ(std::filesystem::file_size(path), 128 + 4 * array.values.size());
    EXPECT_EQ(read_npy<float>(path).shape, array.shape);
    EXPECT_EQ(read_npy<float>(path).values, array.values);
  }
}

TEST_F(Npy, ReadsIntegersOfAnyWidthAndByteOrder) {
  save("<i2", "(2,)", "\xFE\xFF\x01\x02");
  EXPECT_THAT(read_integers()().values, ElementsAre(-2, 513));
  save(">i2", "(2,)", "\xFF\xFE\x01\x02");
  EXPECT_THAT(read_integers()().values, ElementsAre(-2, 258));
  save("<u2", "(1,)", "\xFE\xFF");
  EXPECT_THAT(read_integers()().values, ElementsAre(65534));
  save("<i8", "()", "\xFD\xFF\xFF\xFF\xFF\xFF\xFF\xFF");
  EXPECT_THAT(read_integers()().values, ElementsAre(-3));
}

TEST_F(Npy, ReadsHalvesAndDoubles) {
  save("<f2", "(1,)", "\0\x3E"s);
  EXPECT_THAT(read_npy<float>(path).values, ElementsAre(1.5F));
  save("<f8", "(1,)", "\0\0\0\0\0\0\x04\xC0"s);
  EXPECT_THAT(read_npy<float>(path).values, ElementsAre(-2.5F));
}

TEST_F(Npy, PutsFortranOrderIntoRows) {
  save("|u1", "(2, 3)", "\1\4\2\5\3\6", "True");
  EXPECT_THAT(read_integers()().values, ElementsAre(1, 2, 3, 4, 5, 6));
  save("|u1", "(2, 2, 2)", "\0\4\2\6\1\5\3\7"s, "True");
  EXPECT_THAT(read_integers()().values, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST_F(Npy, SaysWhatIsWrong) {
  EXPECT_THAT(read_integers(), fails_with(ErrorCode::Io, "No such file"));
  const auto expect_refusal = [&](const std::string& words) {
    EXPECT_THAT(read_integers(), fails_with(ErrorCode::InvalidArgument, words));
  };
  write_file(path, "1995, 215, 212, 1181");
  expect_refusal("not a NumPy");
  write_file(path, "PK\3\4");
  expect_refusal(".npz");
  save("<f4", "(1,)", "abcd");
  expect_refusal(R"(type "<f4"; expected integers)");
  save("\n", "(1,)", "abcd");
  expect_refusal(R"(type "\n"; expected)");
  save("<i4", "(3,)", "abcdefghi");
  expect_refusal("expected 3 values, found 2");
  std::filesystem::resize_file(path, 30);
  expect_refusal("cut short in its header");
  save("<i8", "(1,)", "\0\0\0\0\1\0\0\0"s);
  expect_refusal("4294967296, which does not fit");
  save("<i4", "(4294967296, 4294967296)", "");
  expect_refusal("impossible shape");
  save("<i4", "(2,\n)", "");
  expect_refusal(R"(impossible shape, "2,\n")");
}

}  // namespace
}  // namespace quaver
