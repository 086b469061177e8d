#include "formats/gguf.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <fstream>
#include <limits>

#include "core/fail.h"
#include "core/numbers.h"
#include "formats/json_file.h"

namespace quaver {
namespace {

using nlohmann::json;

constexpr std::string_view gguf_magic = "GGUF";
// Far above any model's, and low enough that a damaged count is refused at once.
constexpr std::uint64_t max_entries = 1 << 16;
constexpr std::uint64_t max_list_items = 1 << 22;
constexpr std::uint64_t max_gguf_header_bytes = 100'000'000;
constexpr std::uint64_t max_name_bytes = 1 << 10;
constexpr std::uint32_t max_dimensions = 4;

// In GgufType's order. Strings and lists have no fixed size.
constexpr std::array<std::size_t, 13> item_bytes = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

template <class Number>
Number pop(std::string_view& bytes) {
  Number number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

// The double that has a float's shortest digits, so that 1e-6 is shown as that.
double as_written(float number) {
  std::array<char, 32> digits{};
  double wide = number;
  std::from_chars(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr, wide);
  return static_cast<float>(wide) == number ? wide : number;
}

json pop_number(GgufType type, std::string_view& bytes) {
  switch (type) {
    case GgufType::Bool:
      return pop<std::uint8_t>(bytes) != 0;
    case GgufType::F32:
      return as_written(pop<float>(bytes));
    case GgufType::F64:
      return pop<double>(bytes);
    case GgufType::U8:
      return pop<std::uint8_t>(bytes);
    case GgufType::I8:
      return pop<std::int8_t>(bytes);
    case GgufType::U16:
      return pop<std::uint16_t>(bytes);
    case GgufType::I16:
      return pop<std::int16_t>(bytes);
    case GgufType::U32:
      return pop<std::uint32_t>(bytes);
    case GgufType::I32:
      return pop<std::int32_t>(bytes);
    case GgufType::U64:
      return pop<std::uint64_t>(bytes);
    default:
      return pop<std::int64_t>(bytes);
  }
}

class HeaderReader {
 public:
  HeaderReader(const std::filesystem::path& path, std::string_view file) : path_(path), file_(file) {}

  template <class... Parts>
  [[noreturn]] void damaged(const Parts&... parts) const {
    fail(ErrorCode::BadModel, path_, " is damaged: ", parts...);
  }

  [[nodiscard]] std::size_t position() const { return at_; }

  template <class Number>
  Number number() {
    std::string_view bytes = take(sizeof(Number));
    return pop<Number>(bytes);
  }

  template <class Number = std::uint64_t>
  Number count(std::uint64_t most, const char* of) {
    const auto claimed = number<Number>();
    if (claimed > most) damaged("its header claims ", claimed, " ", of, "; expected at most ", most);
    return claimed;
  }

  std::uint32_t version() {
    if (file_.starts_with("version https://git-lfs")) {
      fail(ErrorCode::BadModel, path_, " is a Git LFS pointer, not the weights: run \"git lfs pull\" in its folder");
    }
    if (take(gguf_magic.size()) != gguf_magic)
      fail(ErrorCode::BadModel, path_, " is not a GGUF file: it does not begin so");
    const auto found = number<std::uint32_t>();
    if (found != 2 && found != 3) {
      fail(ErrorCode::BadModel, path_, " is GGUF of version ", found, "; expected 2 or 3, little-endian");
    }
    return found;
  }

  std::string_view name() { return take(count(max_name_bytes, "bytes in a name")); }

  GgufValue value() {
    GgufValue value{.type = type()};
    value.is_list = value.type == GgufType::List;
    if (value.is_list) {
      value.type = type();
      if (value.type == GgufType::List) damaged("its header has a list of lists");
      value.count = count(max_list_items, "items in a list");
    }
    const std::size_t start = at_;
    take(value.count * item_bytes.at(static_cast<std::size_t>(value.type)));
    for (std::uint64_t i = 0; value.type == GgufType::String && i < value.count; ++i) take(number<std::uint64_t>());
    value.bytes = file_.substr(start, at_ - start);
    return value;
  }

  Shape shape() {
    Shape sizes(count<std::uint32_t>(max_dimensions, "dimensions"));
    for (std::int64_t& size : sizes) size = number<std::int64_t>();
    std::ranges::reverse(sizes);
    return sizes;
  }

 private:
  GgufType type() {
    const auto id = number<std::uint32_t>();
    if (id >= item_bytes.size()) damaged("its header has a value of the unknown type ", id);
    return static_cast<GgufType>(id);
  }

  std::string_view take(std::uint64_t size) {
    if (size > max_gguf_header_bytes - at_) damaged("its header claims to be over ", max_gguf_header_bytes, " bytes");
    if (size > file_.size() - at_) {
      fail(ErrorCode::BadModel, path_, " is truncated: it ends inside its header, after ", file_.size(), " bytes");
    }
    at_ += size;
    return file_.substr(at_ - size, size);
  }

  const std::filesystem::path& path_;
  std::string_view file_;
  std::size_t at_ = 0;
};

template <class Number>
void put(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_text(std::string& out, std::string_view text) {
  put<std::uint64_t>(out, text.size());
  out += text;
}

// False if the item is not of that type.
bool put_item(std::string& out, GgufType type, const json& item) {
  const bool whole = item.is_number_integer() && item >= 0 && item <= std::numeric_limits<std::int32_t>::max();
  if (type == GgufType::String && item.is_string()) {
    put_text(out, item.get_ref<const std::string&>());
  } else if (type == GgufType::Bool && item.is_boolean()) {
    put(out, item.get<bool>());
  } else if (type == GgufType::F32 && item.is_number()) {
    put(out, item.get<float>());
  } else if ((type == GgufType::U32 || type == GgufType::I32) && whole) {
    put(out, item.get<std::int32_t>());
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::vector<std::string_view> GgufValue::strings() const {
  std::vector<std::string_view> items(type == GgufType::String ? count : 0);
  std::string_view rest = bytes;
  for (std::string_view& item : items) {
    const auto size = pop<std::uint64_t>(rest);
    item = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  return items;
}

json GgufValue::json() const {
  nlohmann::json items = strings();
  for (std::string_view rest = bytes; items.size() < count;) items.push_back(pop_number(type, rest));
  return is_list ? std::move(items) : std::move(items.front());
}

GgufFile::GgufFile(const std::filesystem::path& path)
    : TensorSet(path), file_(std::make_shared<const MappedFile>(path, ErrorCode::BadModel)) {
  HeaderReader header(path, file_->text());
  version_ = header.version();
  struct Entry {
    std::string name;
    Shape shape;
    std::uint32_t type = 0;
    std::uint64_t offset = 0;
  };
  std::vector<Entry> entries(header.count(max_entries, "tensors"));
  for (std::uint64_t keys = header.count(max_entries, "keys"); keys > 0; --keys) {
    const std::string_view key = header.name();
    if (!metadata_.emplace(key, header.value()).second) header.damaged("it has the key ", escaped(key), " twice");
  }
  for (Entry& entry : entries) {
    entry = {std::string(header.name()), header.shape(), header.number<std::uint32_t>(),
             header.number<std::uint64_t>()};
  }

  const GgufValue* given = find("general.alignment");
  const json number = given == nullptr ? json(GgufHeader::alignment) : given->json();
  const std::uint64_t alignment = number.is_number_unsigned() ? number.get<std::uint64_t>() : 0;
  if (!std::has_single_bit(alignment) || alignment > max_gguf_header_bytes)
    header.damaged("its alignment is not valid");
  const auto data_start = round_up<std::uint64_t>(header.position(), alignment);

  constexpr std::uint64_t most_bytes = std::uint64_t{1} << 50;
  std::uint64_t needed_bytes = 0;
  for (const auto& [name, shape, type, offset] : entries) {
    if (contains(name)) header.damaged("it has the tensor ", escaped(name), " twice");
    const auto format = std::ranges::find(number_formats(), type, &NumberFormat::ggml_id);
    if (format == number_formats().end()) {
      add(name, Unreadable{concat("number ", type), shape});
      continue;
    }
    if (!fits(format->type, shape, most_bytes) || offset > most_bytes || offset % alignment != 0) {
      header.damaged("tensor ", escaped(name), " cannot be ", format->name, " [", join(shape), "] at offset ", offset);
    }
    needed_bytes = std::max(needed_bytes, data_start + offset + stored_bytes(format->type, element_count(shape)));
    if (needed_bytes <= file_->bytes().size()) {
      add(name, Tensor{format->type, shape, file_->bytes().data() + data_start + offset, file_});
    }
  }
  if (needed_bytes > file_->bytes().size()) {
    fail(ErrorCode::BadModel, path, " is truncated: expected ", needed_bytes, " bytes, found ", file_->bytes().size());
  }
}

const GgufValue* GgufFile::find(std::string_view key) const {
  const auto found = metadata_.find(key);
  return found == metadata_.end() ? nullptr : &found->second;
}

std::string_view GgufFile::architecture() const {
  const GgufValue* value = find("general.architecture");
  return value == nullptr || value->is_list || value->type != GgufType::String ? "" : value->strings().front();
}

bool is_gguf(const std::filesystem::path& path) {
  std::string start(gguf_magic.size(), ' ');
  if (std::error_code unreadable; is_regular_file(path, unreadable)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  return path.extension() == ".gguf" || start == gguf_magic;
}

void GgufHeader::add(const std::string& key, GgufType type, const json& value) {
  ++key_count_;
  put_text(metadata_, key);
  if (value.is_array()) put(metadata_, GgufType::List);
  put(metadata_, type);
  if (value.is_array()) put<std::uint64_t>(metadata_, value.size());
  // A single value is a range of itself.
  const auto put_one = [&](const json& item) { return put_item(metadata_, type, item); };
  if (value.is_null() || value.is_object() || !std::all_of(value.begin(), value.end(), put_one)) {
    fail(ErrorCode::BadModel, "the configuration's value for ", escaped(key), " is not valid: ", value.dump());
  }
}

void GgufHeader::add_tensor(const std::string& name, NumberType type, const Shape& shape) {
  ++tensor_count_;
  put_text(tensors_, name);
  put(tensors_, static_cast<std::uint32_t>(shape.size()));
  std::for_each(shape.rbegin(), shape.rend(), [&](std::int64_t size) { put(tensors_, size); });
  put(tensors_, format_of(type).ggml_id);
  put(tensors_, data_bytes_);
  data_bytes_ += round_up<std::uint64_t>(stored_bytes(type, element_count(shape)), alignment);
}

std::string GgufHeader::bytes() const {
  std::string out(gguf_magic);
  put<std::uint32_t>(out, 3);
  put(out, tensor_count_);
  put(out, key_count_);
  out += metadata_ + tensors_;
  out.resize(round_up<std::uint64_t>(out.size(), alignment));
  return out;
}

}  // namespace quaver
