#include "formats/npy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/numbers.h"
#include "formats/json_text.h"

namespace quaver {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  std::string_view type;  // byte order, kind and width, as in "<i4"
  bool fortran_order = false;
  Shape shape;
  std::string_view data;
};

template <class... Parts>
[[noreturn]] void reject(const std::filesystem::path& path, const Parts&... parts) {
  fail(ErrorCode::InvalidArgument, path, " ", parts...);
}

// The bytes of an unsigned number of up to 64 bits.
std::uint64_t load_bits(std::string_view bytes, bool big_endian = false) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return big_endian ? __builtin_bswap64(bits) >> (64 - 8 * bytes.size()) : bits;
}

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

Header read_header(std::string_view file, const std::filesystem::path& path) {
  if (file.starts_with("PK")) reject(path, "is a zip archive (.npz or .pt); expected one array saved by numpy.save");
  if (!file.starts_with(magic) || file.size() < 12) reject(path, "is not a NumPy .npy file");
  const std::size_t start = file[6] == 1 ? 10 : 12;
  const std::size_t length = load_bits(file.substr(8, start - 8));
  if (length > file.size() - start) reject(path, "is cut short in its header");

  // The header is a Python dictionary with these three keys.
  const auto value = [&, text = file.substr(start, length)](std::string_view key, char end) {
    const std::size_t found = text.find(key);
    if (found == std::string_view::npos) reject(path, "has no ", key, " in its header");
    const std::string_view rest = skip(text.substr(found + key.size()), ": '(");
    return rest.substr(0, rest.find(end));
  };
  Header header{.type = value("'descr'", '\''),
                .fortran_order = value("'fortran_order'", ',').starts_with("True"),
                .data = file.substr(start + length)};

  const std::string_view sizes = value("'shape'", ')');
  std::int64_t count = 1;
  for (std::string_view rest = sizes; !rest.empty();) {
    std::int64_t size = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (error != std::errc() || size < 0 || __builtin_mul_overflow(count, size, &count)) {
      reject(path, "has an impossible shape, ", escaped(sizes.substr(0, 60)));
    }
    header.shape.push_back(size);
    rest = skip(rest.substr(end - rest.data()), ", ");
  }
  return header;
}

// Where element `index` of the row-major order lies in a column-major array.
std::int64_t column_major_index(std::int64_t index, const Shape& shape) {
  std::int64_t position = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    position = position * shape[axis] + index % shape[axis];
  }
  return position;
}

float to_float(std::uint64_t bits, int width) {
  if (width == 2) return from_float16(static_cast<std::uint16_t>(bits));
  if (width == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return static_cast<float>(std::bit_cast<double>(bits));
}

std::int32_t to_int32(std::uint64_t bits, int width, bool is_signed, const std::filesystem::path& path) {
  const auto narrow = [&](auto value) {
    if (!std::in_range<std::int32_t>(value)) reject(path, "holds ", value, ", which does not fit 32 bits");
    return static_cast<std::int32_t>(value);
  };
  const int unused = 64 - 8 * width;
  return is_signed ? narrow(static_cast<std::int64_t>(bits << unused) >> unused) : narrow(bits);
}

}  // namespace

template <class T>
NpyArray<T> read_npy(const std::filesystem::path& path) {
  constexpr bool integers = std::is_integral_v<T>;
  const MappedFile file(path, ErrorCode::Io);
  const Header header = read_header(file.text(), path);

  constexpr std::string_view kinds = integers ? "iu" : "f";
  constexpr std::string_view widths = integers ? "1248" : "248";
  const std::string_view type = header.type;
  if (type.size() != 3 || kinds.find(type[1]) == std::string_view::npos ||
      widths.find(type[2]) == std::string_view::npos) {
    reject(path, "holds values of type ", escaped(type.substr(0, 20)), "; expected ", integers ? "integers" : "floats");
  }
  const int width = type[2] - '0';
  const std::int64_t count = element_count(header.shape);
  if (std::cmp_less(header.data.size() / width, count)) {
    reject(path, "is cut short: expected ", count, " values, found ", header.data.size() / width);
  }

  NpyArray<T> array{.shape = header.shape, .values = std::vector<T>(count)};
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t position = header.fortran_order ? column_major_index(i, header.shape) : i;
    const std::uint64_t bits = load_bits(header.data.substr(position * width, width), type[0] == '>');
    if constexpr (integers) {
      array.values[i] = to_int32(bits, width, type[1] == 'i', path);
    } else {
      array.values[i] = to_float(bits, width);
    }
  }
  return array;
}

template <class T>
void write_npy(OutputFile& file, const NpyArray<T>& array) {
  std::string header = concat("{'descr': '", std::is_integral_v<T> ? "<i4" : "<f4", "', 'fortran_order': False, ",
                              "'shape': (", join(array.shape), array.shape.size() == 1 ? "," : "", "), }");
  // The format pads the header so that the data starts at a multiple of 64 bytes.
  constexpr std::size_t prefix_bytes = 10;
  const std::size_t length = round_up<std::size_t>(prefix_bytes + header.size() + 1, 64) - prefix_bytes;
  header.resize(length - 1, ' ');
  file.write(concat(magic, '\1', '\0', static_cast<char>(length), static_cast<char>(length >> 8), header, '\n'));
  file.write({reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(T)});
}

template NpyArray<std::int32_t> read_npy(const std::filesystem::path&);
template NpyArray<float> read_npy(const std::filesystem::path&);
template void write_npy(OutputFile&, const NpyArray<std::int32_t>&);
template void write_npy(OutputFile&, const NpyArray<float>&);

}  // namespace quaver
