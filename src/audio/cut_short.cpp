#include "audio/cut_short.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace quaver {
namespace {

struct SizeField {
  std::string_view signature;
  std::size_t offset;
  bool big_endian;
};

// Each counts all of the file, or all but its header.
constexpr std::array size_fields = {SizeField{"FORM", 4, true}, SizeField{".snd", 8, true},
                                    SizeField{"RF64", 20, false}, SizeField{"riff", 16, false}};

// The mark on the last page is not asked for, as some phones never set it.
bool stops_within_a_page(std::string_view bytes) {
  constexpr std::size_t header_bytes = 27;
  while (bytes.starts_with("OggS")) {
    if (bytes.size() < header_bytes) return true;
    const auto segments = static_cast<unsigned char>(bytes[header_bytes - 1]);
    std::size_t size = header_bytes + segments;
    for (const char length : bytes.substr(header_bytes, segments)) size += static_cast<unsigned char>(length);
    if (size > bytes.size()) return true;
    bytes.remove_prefix(size);
  }
  return false;
}

}  // namespace

bool is_cut_short(std::string_view bytes) {
  const auto* field = std::ranges::find(size_fields, bytes.substr(0, 4), &SizeField::signature);
  if (field == size_fields.end()) return stops_within_a_page(bytes);
  if (bytes.size() < field->offset + 4) return true;
  std::uint32_t size = 0;
  for (std::size_t i = 0; i < 4; ++i) {
    size = size << 8 | static_cast<unsigned char>(bytes[field->offset + (field->big_endian ? i : 3 - i)]);
  }
  return size > bytes.size() && size < unknown_file_size;
}

}  // namespace quaver
