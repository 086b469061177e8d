#include "formats/safetensors.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "core/fail.h"
#include "core/numbers.h"
#include "formats/json_text.h"

namespace quaver {
namespace {

using nlohmann::json;

constexpr std::uint64_t max_header_bytes = 100'000'000;  // the format's own limit
constexpr std::size_t length_bytes = sizeof(std::uint64_t);
constexpr std::int64_t piece_elements = 1 << 16;

std::string_view header_text(const std::filesystem::path& path, std::string_view file) {
  if (file.starts_with("version https://git-lfs")) {
    fail(ErrorCode::BadModel, path, " is a Git LFS pointer, not the weights: run \"git lfs pull\" in its folder");
  }
  if (file.size() <= length_bytes) {
    fail(ErrorCode::BadModel, path, " is truncated: expected a safetensors header, found ", file.size(), " bytes");
  }
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), length_bytes);
  if (length > max_header_bytes || file[length_bytes] != '{') {
    fail(ErrorCode::BadModel, path, " is not a safetensors file: it does not begin with a length and a JSON header");
  }
  if (length > file.size() - length_bytes) {
    fail(ErrorCode::BadModel, path, " is truncated: expected a header of ", length, " bytes, found ",
         file.size() - length_bytes);
  }
  return file.substr(length_bytes, length);
}

// Empty unless `list` is a list of whole numbers, none negative.
std::optional<Shape> read_sizes(const json& list) {
  const auto is_size = [](const json& item) { return item.is_number_unsigned() && item.get<std::int64_t>() >= 0; };
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_size)) return std::nullopt;
  return list.get<Shape>();
}

std::string make_header(std::span<const TensorSpec> tensors) {
  json header = {{"__metadata__", {{"format", "pt"}}}};
  std::uint64_t offset = 0;
  for (const TensorSpec& tensor : tensors) {
    const std::uint64_t begin = std::exchange(offset, offset + stored_bytes(tensor.type, element_count(tensor.shape)));
    header[tensor.name] = {
        {"dtype", format_of(tensor.type).name}, {"shape", tensor.shape}, {"data_offsets", {begin, offset}}};
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), length_bytes), ' ');  // so that the data is aligned
  return text;
}

template <class Number>
void write_numbers(std::ofstream& file, std::span<const Number> numbers) {
  file.write(reinterpret_cast<const char*>(numbers.data()), static_cast<std::streamsize>(numbers.size_bytes()));
}

}  // namespace

SafetensorsFile::SafetensorsFile(const std::filesystem::path& path) : TensorSet(path) {
  const auto file = std::make_shared<const MappedFile>(path, ErrorCode::BadModel);
  const std::string_view text = header_text(path, file->text());
  const std::size_t data_start = length_bytes + text.size();
  const std::span<const std::byte> data = file->bytes().subspan(data_start);

  std::uint64_t needed_bytes = 0;
  try {
    const json header = json::parse(text);
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        // The format allows only strings there, and deep nesting would overflow the stack in dump().
        if (std::any_of(entry.begin(), entry.end(), std::mem_fn(&json::is_structured))) {
          fail(ErrorCode::BadModel, path, " is damaged: its metadata is nested");
        }
        metadata_ = entry.dump();
        continue;
      }
      const auto shape = read_sizes(entry.at("shape"));
      const auto range = read_sizes(entry.at("data_offsets"));
      if (!shape || !range || range->size() != 2 || range->front() > range->back()) {
        fail(ErrorCode::BadModel, path, " is damaged: tensor ", escaped(name), " has no valid shape and byte range");
      }
      needed_bytes = std::max<std::uint64_t>(needed_bytes, range->back());
      if (needed_bytes > data.size()) continue;  // reported below, once the whole size is known

      const auto type_name = entry.at("dtype").get<std::string>();
      const auto format = std::ranges::find(number_formats(), type_name, &NumberFormat::name);
      if (format == number_formats().end()) {
        add(name, Unreadable{type_name, *shape});
        continue;
      }
      Tensor tensor{format->type, *shape, data.data() + range->front(), file};
      const std::uint64_t bytes = range->back() - range->front();
      if (!fits(tensor.type, *shape, bytes) || tensor.bytes().size() != bytes) {
        fail(ErrorCode::BadModel, path, " is damaged: tensor ", escaped(name), " is ", type_name, " [", join(*shape),
             "] but has ", bytes, " bytes");
      }
      add(name, std::move(tensor));
    }
  } catch (const json::exception& error) {
    fail(ErrorCode::BadModel, path, " has a damaged header: ", error.what());
  }
  if (needed_bytes > data.size()) {
    fail(ErrorCode::BadModel, path, " is truncated: expected ", data_start + needed_bytes, " bytes, found ",
         file->bytes().size());
  }
}

void write_safetensors(const std::filesystem::path& path, std::span<const TensorSpec> tensors, const FillTensor& fill) {
  std::ofstream file(path, std::ios::binary);
  const std::string header = make_header(tensors);
  write_numbers<std::uint64_t>(file, std::array<std::uint64_t, 1>{header.size()});
  file << header;

  std::vector<float> values;
  std::vector<std::byte> encoded;
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    const TensorSpec& tensor = tensors[index];
    const std::int64_t count = element_count(tensor.shape);
    for (std::int64_t first = 0; first < count && file; first += std::ssize(values)) {
      values.resize(std::min(count - first, round_up(piece_elements, tensor.shape.empty() ? 1 : tensor.shape.back())));
      fill(index, first, values);
      encoded.resize(stored_bytes(tensor.type, std::ssize(values)));
      format_of(tensor.type).encode(values, encoded.data());
      write_numbers<std::byte>(file, encoded);
    }
  }
  if (file) file.close();
  if (!file) fail(ErrorCode::Io, "cannot write ", path, ": ", std::generic_category().message(errno));
}

}  // namespace quaver
