#include "formats/gguf.h"

#include <nlohmann/json.hpp>

#include "core/scratch.h"
#include "support/testing.h"

namespace quaver {
namespace {

class Gguf : public testing::Test {
 protected:
  Gguf() {
    GgufHeader header;
    header.add("words", GgufType::String, {"one", "two"});
    header.add_tensor("a", NumberType::Q8, {2, 32});
    bytes = header.bytes() + std::string(68, '\0');
  }

  void expect_refusal(const std::string& content, const std::string& words) const {
    write_file(path, content);
    EXPECT_THAT([&] { return GgufFile(path).get("a", {2, 32}); }, fails_with(ErrorCode::BadModel, words));
  }

  template <class Number>
  [[nodiscard]] std::string with(std::size_t at, Number number) const {
    return std::string(bytes).replace(at, sizeof number, reinterpret_cast<const char*>(&number), sizeof number);
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder.path() / "model.gguf";
  std::string bytes;
};

TEST_F(Gguf, ReadsWhatItWrites) {
  write_file(path, bytes);
  const GgufFile file(path);
  EXPECT_EQ(file.version(), 3);
  EXPECT_THAT(file.find("words")->strings(), testing::ElementsAre("one", "two"));
  EXPECT_EQ(file.get("a", {2, 32}).bytes().size(), 68);
  // GGML's own writer drops a first dimension of 1.
  EXPECT_EQ(file.get("a", {1, 2, 32}).type, NumberType::Q8);
}

TEST_F(Gguf, RefusesAFileCutAtAnyByte) {
  for (std::size_t size = 0; size < bytes.size(); ++size) expect_refusal(bytes.substr(0, size), "is truncated");
}

TEST_F(Gguf, BelievesNoCountInADamagedHeader) {
  constexpr std::uint64_t huge = std::uint64_t{1} << 62;
  const std::size_t list = bytes.find("words") + 5;
  const std::size_t tensor = bytes.find("two") + 3 + 9;
  expect_refusal(with(0, 0), "not a GGUF file");
  expect_refusal(with(4, 0x03000000), "little-endian");
  expect_refusal(with(8, huge), "tensors; expected at most");
  expect_refusal(with(16, huge), "keys; expected at most");
  expect_refusal(with(24, huge), "bytes in a name");
  expect_refusal(with(list, 13), "unknown type 13");
  expect_refusal(with(list + 4, GgufType::List), "a list of lists");
  expect_refusal(with(list + 8, huge), "items in a list");
  expect_refusal(with(list + 16, -std::uint64_t{1}), "claims to be over");
  expect_refusal(with(tensor, 5), "5 dimensions");
  expect_refusal(with(tensor + 4, 33), "cannot be Q8_0 [2, 33]");
  expect_refusal(with(tensor + 12, huge), "cannot be Q8_0");
  expect_refusal(with(tensor + 12, std::int64_t{-1}), "cannot be Q8_0");
  expect_refusal(with(tensor + 20, 23), "which Quaver does not read");
  expect_refusal(with(tensor + 24, -std::uint64_t{32}), "at offset");
  expect_refusal("version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
}

}  // namespace
}  // namespace quaver
