#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tensor_set.h"

namespace quaver {

// By their numbers in the file.
enum class GgufType : std::uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, String, List, U64, I64, F64 };

// One value or a list of them, as it lies in the file.
struct GgufValue {
  GgufType type = GgufType::U8;  // of the items, in a list
  bool is_list = false;
  std::uint64_t count = 1;
  std::string_view bytes;

  // None if the type is another.
  [[nodiscard]] std::vector<std::string_view> strings() const;
  [[nodiscard]] nlohmann::json json() const;
};

// A mapped GGUF file of version 2 or 3. Shapes are in the checkpoint's order, the reverse of GGML's. Opening it checks
// the header and every byte range; all failures are BadModel.
class GgufFile : public TensorSet {
 public:
  explicit GgufFile(const std::filesystem::path& path);

  [[nodiscard]] const MappedFile& file() const { return *file_; }
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] const std::map<std::string_view, GgufValue>& metadata() const { return metadata_; }
  // Null if there is no such key.
  [[nodiscard]] const GgufValue* find(std::string_view key) const;
  // Empty if the file names none.
  [[nodiscard]] std::string_view architecture() const;

 private:
  std::shared_ptr<const MappedFile> file_;
  std::uint32_t version_ = 0;
  std::map<std::string_view, GgufValue> metadata_;
};

// By its name, or else by its first bytes.
bool is_gguf(const std::filesystem::path& path);

// The header of a version 3 file. The tensors' data follows it in their order, each padded to the alignment.
class GgufHeader {
 public:
  static constexpr std::uint64_t alignment = 32;

  // `value` is one item or an array of them, and `type` is U32, I32, F32, Bool or String. Throws BadModel if they
  // differ.
  void add(const std::string& key, GgufType type, const nlohmann::json& value);
  void add_tensor(const std::string& name, NumberType type, const Shape& shape);
  [[nodiscard]] std::string bytes() const;

 private:
  std::string metadata_;
  std::string tensors_;
  std::uint64_t key_count_ = 0;
  std::uint64_t tensor_count_ = 0;
  std::uint64_t data_bytes_ = 0;
};

}  // namespace quaver
