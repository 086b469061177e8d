#include "formats/safetensors.h"

#include <numeric>

#include "core/fail.h"
#include "core/scratch.h"
#include "support/testing.h"

namespace quaver {
namespace {

using testing::ElementsAre;

class Safetensors : public testing::Test {
 protected:
  // Each element holds its own index.
  void write(const std::vector<TensorSpec>& tensors) {
    write_safetensors(path, tensors, [](std::size_t, std::int64_t first, std::span<float> values) {
      std::iota(values.begin(), values.end(), static_cast<float>(first));
    });
  }
  void save(const std::string& header, const std::string& data = std::string(16, '\0')) {
    write_file(path, concat(static_cast<char>(header.size()), std::string(7, '\0'), header, data));
  }
  static std::string entry(const std::string& type, const std::string& shape, const std::string& range) {
    return concat(R"({"a":{"dtype":")", type, R"(","shape":)", shape, R"(,"data_offsets":)", range, "}}");
  }
  void expect_refusal(const std::string& words, const std::string& name = "a", const Shape& shape = {4}) {
    EXPECT_THAT([&] { return SafetensorsFile(path).get(name, shape); },
                testing::AllOf(fails_with(ErrorCode::BadModel, words), fails_with(ErrorCode::BadModel, path.string())));
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder.path() / "model.safetensors";
};

TEST_F(Safetensors, ReadsWhatItWrites) {
  write({{"half", NumberType::F16, {3}},
         {"large", NumberType::F32, {700, 300}},
         {"brain", NumberType::Bf16, {2, 2}},
         {"scalar", NumberType::F32, {}},
         {"empty", NumberType::F32, {0, 5}}});
  const SafetensorsFile file(path);
  EXPECT_EQ(file.tensors().size(), 5);
  EXPECT_THAT(file.get("half", {3}).values(), ElementsAre(0, 1, 2));
  EXPECT_THAT(file.get("brain", {2, 2}).values(), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(file.get("scalar", {}).values(), ElementsAre(0));
  EXPECT_THAT(file.get("empty", {0, 5}).values(), ElementsAre());
  std::vector<float> indices(210'000);
  std::iota(indices.begin(), indices.end(), 0.0F);
  EXPECT_EQ(file.get("large", {700, 300}).values(), indices);
}

TEST_F(Safetensors, ATensorOutlivesItsFile) {
  save(entry("BF16", "[2]", "[1,5]"), "-\x80\x3f\x20\xc0");
  const Tensor tensor = SafetensorsFile(path).get("a", {2});
  EXPECT_THAT(tensor.values(), ElementsAre(1, -2.5));
}

TEST_F(Safetensors, RefusesAFileCutAtAnyByte) {
  write({{"a", NumberType::F32, {4}}, {"b", NumberType::Bf16, {3}}});
  for (auto size = std::filesystem::file_size(path); size-- > 0;) {
    std::filesystem::resize_file(path, size);
    expect_refusal("is truncated");
  }
}

TEST_F(Safetensors, SaysWhatAnotherKindOfFileIs) {
  expect_refusal("No such file");
  write_file(path, "version https://git-lfs.github.com/spec/v1\n");
  expect_refusal("git lfs pull");
  write_file(path, "<html><body>Forbidden</body></html>");
  expect_refusal("not a safetensors file");
}

TEST_F(Safetensors, RefusesADamagedHeader) {
  for (const std::string& header :
       {entry("F32", "[5]", "[0,16]"), entry("F32", "[-4]", "[0,16]"), entry("F32", "[4.0]", "[0,16]"),
        entry("F32", "4", "[0,16]"), entry("F32", "[4]", "[16,0]"), entry("F32", "[4]", "[0]"),
        entry("F32", "[4611686018427387908]", "[0,16]"), entry("F32", "[4]", "[0,18446744073709551615]"),
        entry("F32", "[4", "[0,16]"), std::string(R"({"a":1})"), std::string(R"({"a":{}})"),
        std::string(R"({"__metadata__":{"a":[]}})")}) {
    SCOPED_TRACE(header);
    save(header);
    expect_refusal("damaged");
  }
}

TEST_F(Safetensors, NamesAMissingOrMismatchedTensor) {
  write({{"a", NumberType::F32, {2, 3}}});
  expect_refusal("has no tensor b", "b");
  expect_refusal("expected tensor a to be [3, 2], found [2, 3]", "a", {3, 2});
}

TEST_F(Safetensors, RefusesAnotherNumberTypeOnlyWhenItIsNeeded) {
  save(entry("I32", "[4]", "[0,16]"));
  EXPECT_FALSE(SafetensorsFile(path).contains("a"));
  expect_refusal(R"(has the type "I32", which Quaver does not read)");
}

TEST_F(Safetensors, ReportsAFullDisk) {
  path = "/dev/full";
  EXPECT_THAT([&] { write({{"a", NumberType::F32, {4}}}); }, fails_with(ErrorCode::Io, "No space left"));
}

}  // namespace
}  // namespace quaver
