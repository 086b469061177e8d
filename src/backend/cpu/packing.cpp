#include "backend/cpu/packing.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

#include "backend/cpu/kernels/winograd.h"

namespace quaver::cpu {
namespace {

// Fewer bytes are packed in a few milliseconds.
constexpr std::size_t least_cached_bytes = std::size_t{16} << 20;

// Tiles need integers, whose bits to spare make up for their noise, and rows that are long enough to fill them.
// They spare so many products that in 16 bits they also beat 8.
std::vector<bool> choose_tiled(const Module& module, const MatrixKernels& kernels) {
  constexpr int least_steps = 4 * winograd::outputs;
  std::vector<bool> tiled;
  for (const Matrix& matrix : module.matrices) {
    const bool rounded = matrix.arithmetic == Arithmetic::Bits16 || matrix.arithmetic == Arithmetic::Int8;
    tiled.push_back(matrix.taps == winograd::taps && rounded && !matrix.gated &&
                    kernels[Format::Int16].multiply != nullptr);
  }
  for (const Program& program : module.programs) {
    for (const Operation& operation : program.operations) {
      const auto* linear = std::get_if<Linear>(&operation.kind);
      if (linear != nullptr && (program.buffer(linear->input).steps < least_steps || program.stride(*linear) > 1 ||
                                linear->input == linear->output)) {
        tiled[linear->matrix.index] = false;
      }
    }
  }
  return tiled;
}

Format format_for(const Matrix& matrix, bool tiled, const MatrixKernels& kernels) {
  switch (tiled ? Arithmetic::Bits16 : matrix.arithmetic) {
    case Arithmetic::Int4:
      return Format::Int4;
    case Arithmetic::Int8:
      return kernels.bits8;
    case Arithmetic::Bits16:
      if (!tiled && kernels.bits16 != Format::Int16) return kernels.bits16;
      return matrix.inputs % sizes_of(Format::Int16Long).block == 0 ? Format::Int16Long : Format::Int16;
    case Arithmetic::HalfWeights:
      return Format::F16Weights;
    case Arithmetic::Float32:
      break;
  }
  // Weights that came as bfloat16 lose nothing by staying so.
  const bool narrow =
      std::ranges::all_of(matrix.parts, [](const auto& p) { return p.tensor.type == NumberType::Bf16; });
  return narrow ? Format::Bf16Weights : Format::F32;
}

// The matrix's output for a column of the packed form, where each panel has its gates beside the values they gate.
int output_at(const Matrix& matrix, int column) {
  if (!matrix.gated) return column;
  constexpr int half = panel_width / 2;
  return column / panel_width * half + column % half + (column % panel_width < half ? 0 : matrix.results());
}

// What the packed bytes depend on. It has no sources if they are not all in files.
DiskCache::Key cache_key(const std::vector<Matrix>& matrices, const std::vector<bool>& tiled,
                         const InstructionSet& set) {
  DiskCache::Key key;
  std::ostringstream recipe;
  recipe << set.name;
  for (const bool flag : tiled) recipe << flag;
  for (const Matrix& matrix : matrices) {
    recipe << '\n'
           << static_cast<int>(matrix.arithmetic) << ' ' << matrix.gated << ' ' << matrix.taps << ' ' << matrix.inputs;
    for (const auto& [tensor, outputs, first, output_stride, tap_stride, input_stride] : matrix.parts) {
      if (!tensor.file) return {};
      auto source = std::ranges::find(key.sources, tensor.file.get());
      if (source == key.sources.end()) source = key.sources.insert(source, tensor.file.get());
      for (const std::int64_t number : std::initializer_list<std::int64_t>{
               source - key.sources.begin(), tensor.data - tensor.file->bytes().data(), static_cast<int>(tensor.type),
               outputs, first, output_stride, tap_stride, input_stride}) {
        recipe << ' ' << number;
      }
    }
  }
  key.recipe = recipe.str();
  return key;
}

class PanelPacker {
 public:
  PanelPacker(const Matrix& matrix, const PackedMatrix& target, std::byte* bytes, const InstructionSet& set)
      : matrix_(matrix),
        format_(target.format),
        tiled_(target.tiled),
        set_(set),
        planes_(bytes),
        plane_bytes_(target.plane_bytes),
        row_(matrix.inputs),
        encoded_(input_row_bytes(Format::F32, matrix.inputs)) {}

  void pack(int panel) {
    for (int column = panel * panel_width; column < (panel + 1) * panel_width; ++column) {
      const int output = output_at(matrix_, column);
      if (output >= matrix_.outputs()) return;
      if (tiled_) {
        pack_products(column);
      } else {
        pack_taps(column, output);
      }
    }
  }

 private:
  void pack_taps(int column, int output) {
    for (int tap = 0; tap < matrix_.taps; ++tap) {
      if (const auto blocks = matrix_.q4_blocks(output, tap);
          matrix_.arithmetic == Arithmetic::Int8 && !blocks.empty()) {
        widen(blocks);
      } else {
        matrix_.read(output, tap, row_);
        encode();
      }
      scatter(column % strip_width_, (std::size_t{1} * (column / strip_width_) * matrix_.taps + tap) * blocks_);
    }
  }

  void pack_products(int output) {
    const std::size_t width = row_.size();
    taps_.resize(winograd::taps * width);
    for (int tap = 0; tap < winograd::taps; ++tap)
      matrix_.read(output, tap, std::span(taps_).subspan(tap * width, width));
    int column = output / panel_width * winograd::products * panel_width + output % panel_width;
    for (const winograd::Product& product : winograd::table) {
      std::ranges::fill(row_, 0);
      for (int tap = 0; tap < winograd::taps; ++tap) {
        for (std::size_t i = 0; i < width; ++i) row_[i] += product.of_taps[tap] * taps_[tap * width + i];
      }
      encode();
      scatter(column % strip_width_, std::size_t{1} * (column / strip_width_) * blocks_);
      column += panel_width;
    }
  }

  void encode() {
    if (format_ == Format::Int4) return encode_nibbles();
    if (format_ == Format::Int16 || format_ == Format::Int16Long) return encode_shorts();
    if (format_ == Format::F16Weights) {
      std::ranges::transform(row_, reinterpret_cast<std::uint16_t*>(encoded_.data()),
                             [](float weight) { return to_float16(weight); });
      return;
    }
    // The others are rounded just as inputs are.
    const float* row = row_.data();
    Format plain = format_ == Format::Bf16Weights ? Format::Bf16 : format_;
    if (format_ == Format::Int8Pairs) plain = Format::Int8;
    set_.vector.encode_rows({&row, 1}, matrix_.inputs, {}, plain, nullptr, encoded_.data());
  }

  // What can overflow is set by the sum of a block's magnitudes, which leaves about two bits more than their peak
  // would.
  void encode_shorts() {
    constexpr float largest = INT16_MAX;
    const auto largest_sum = static_cast<float>(INT32_MAX / int16_input_peak - sizes_.block);
    auto* integers = reinterpret_cast<std::int16_t*>(encoded_.data());
    auto* scales = reinterpret_cast<BlockScale*>(integers + matrix_.inputs);
    for (int block = 0; block < blocks_; ++block) {
      const std::span weights = std::span(row_).subspan(std::size_t{1} * sizes_.block * block, sizes_.block);
      float sum = 0;
      float peak = 0;
      for (const float weight : weights) {
        sum += std::abs(weight);
        peak = std::max(peak, std::abs(weight));
      }
      const float scale = scales[block].scale = std::max(sum / largest_sum, peak / largest);
      if (!std::isnormal(scale)) std::ranges::fill(weights, 0);  // what is not finite is passed on by the scale
      const float factor = std::isnormal(scale) ? 1 / scale : 0;
      const auto rounded = [&](float weight) {
        return static_cast<std::int16_t>(weight * factor + std::copysign(0.5F, weight));
      };
      const std::size_t half = weights.size() / 2;
      for (std::size_t i = 0; i < half; ++i) {
        *integers++ = rounded(weights[i]);
        *integers++ = rounded(weights[half + i]);
      }
    }
  }

  void widen(std::span<const Q4Block> blocks) {
    auto* integers = reinterpret_cast<std::int8_t*>(encoded_.data());
    auto* scale = reinterpret_cast<BlockScale*>(integers + matrix_.inputs);
    for (const Q4Block& block : blocks) {
      block.widen(integers);
      integers += block_size;
      scale++->scale = from_float16(block.scale);
    }
  }

  // Leaves groups and scales where an input row has them.
  void encode_nibbles() {
    const auto quantise = format_of(NumberType::Q4).encode;
    auto* groups = reinterpret_cast<std::uint32_t*>(encoded_.data());
    auto* scales = reinterpret_cast<BlockScale*>(encoded_.data() + sizes_.weight_bytes(matrix_.inputs));
    for (int block = 0; block < blocks_; ++block) {
      const std::span weights = std::span(row_).subspan(std::size_t{block_size} * block, block_size);
      Q4Block rounded{.scale = to_float16(NAN)};
      if (std::ranges::count_if(weights, [](float weight) { return std::isfinite(weight); }) == block_size) {
        quantise(weights, reinterpret_cast<std::byte*>(&rounded));
      }
      scales[block].scale = from_float16(rounded.scale);
      // Q4_0's bytes pair weights that are 16 apart.
      std::uint32_t pairs[4];
      std::memcpy(pairs, rounded.nibbles, sizeof pairs);
      for (const int shift : {0, 4}) {
        for (const int i : {0, 2})
          *groups++ = (pairs[i] >> shift & 0x0F0F0F0F) | (pairs[i + 1] >> shift & 0x0F0F0F0F) << 4;
      }
    }
  }

  template <class Group>
  void scatter_groups(int block, Group* out, Group flip) const {
    const int groups = sizes_.block / sizes_.group;
    const int stride = strip_width_;
    const auto* from = reinterpret_cast<const Group*>(encoded_.data()) + std::ptrdiff_t{block} * groups;
    for (int group = 0; group < groups; ++group, out += stride) *out = from[group] ^ flip;
  }

  void scatter(int lane, std::size_t first_block) const {
    const std::uint32_t flip = sizes_.weight_bits == 8 && set_.matrix.unsigned_weights ? 0x80808080 : 0;
    const std::byte* values_end = encoded_.data() + sizes_.weight_bytes(matrix_.inputs);
    const auto* scales = reinterpret_cast<const BlockScale*>(values_end);
    for (int block = 0; block < blocks_; ++block) {
      std::byte* out = planes_ + block_offset(first_block + block, sizes_.block_bytes(strip_width_), plane_bytes_);
      if (sizes_.weight_bytes(sizes_.group) == 2) {
        scatter_groups<std::uint16_t>(block, reinterpret_cast<std::uint16_t*>(out) + lane, 0);
      } else {
        scatter_groups(block, reinterpret_cast<std::uint32_t*>(out) + lane, flip);
      }
      out += sizes_.weight_bytes(strip_width_ * sizes_.block);
      if (sizes_.weight_scale == 2) reinterpret_cast<std::uint16_t*>(out)[lane] = to_float16(scales[block].scale);
      if (sizes_.weight_scale == 4) reinterpret_cast<float*>(out)[lane] = scales[block].scale;
    }
  }

  const Matrix& matrix_;
  Format format_;
  bool tiled_;
  FormatSizes sizes_ = sizes_of(format_);
  const InstructionSet& set_;
  int strip_width_ = set_.matrix.strip_width;
  int blocks_ = matrix_.inputs / sizes_.block;
  std::byte* planes_;
  std::size_t plane_bytes_;
  std::vector<float> row_;
  std::vector<float> taps_;
  std::vector<std::byte> encoded_;
};

}  // namespace

PackedWeights pack(const Module& module, const InstructionSet& set, ThreadPool& pool, const DiskCache& cache) {
  const std::vector<Matrix>& matrices = module.matrices;
  const std::vector<bool> tiled = choose_tiled(module, set.matrix);
  PackedWeights packed;
  std::size_t size = 0;
  for (const Matrix& matrix : matrices) {
    const bool in_tiles = tiled[packed.matrices.size()];
    const int taps = in_tiles ? winograd::products : matrix.taps;
    const Format format = format_for(matrix, in_tiles, set.matrix);
    const int panels = ceil_div(matrix.outputs(), panel_width);
    const int strip_width = set.matrix.strip_width;
    const std::size_t blocks =
        std::size_t{1} * panels * (panel_width / strip_width) * taps * (matrix.inputs / sizes_of(format).block);
    const std::size_t bytes = ceil_div(blocks, planes) * sizes_of(format).block_bytes(strip_width);
    // An odd number of kilobytes, so that the planes fall in different sets of the cache.
    const std::size_t plane_bytes = (ceil_div(bytes, std::size_t{1024}) | 1) * 1024;
    packed.matrices.push_back({format, in_tiles, panels, plane_bytes, size});
    size += planes * plane_bytes;
  }

  const auto pack_matrix = [&](std::size_t index, std::byte* zeros) {
    const PackedMatrix& target = packed.matrices[index];
    std::vector<PanelPacker> packers(pool.threads(), {matrices[index], target, zeros, set});
    pool.run(target.panels, [&](int panel, int thread) { packers[thread].pack(panel); });
    if (const auto& file = matrices[index].parts.front().tensor.file) file->release();
    if (module.pause) module.pause();
  };
  // A matrix at a time, so that the first run takes no more memory than later ones.
  const auto write = [&](const DiskCache::Append& append) {
    std::vector<std::byte> bytes;
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      bytes.assign(planes * packed.matrices[i].plane_bytes, std::byte());
      pack_matrix(i, bytes.data());
      append(bytes);
    }
  };
  if (const auto entry =
          size < least_cached_bytes ? std::nullopt : cache.fetch(cache_key(matrices, tiled, set), size, write)) {
    packed.cached = entry->file;
    packed.bytes = entry->bytes.data();
    return packed;
  }
  packed.memory = Pages(size);
  packed.bytes = packed.memory.data();
  for (std::size_t i = 0; i < matrices.size(); ++i) pack_matrix(i, packed.memory.data() + packed.matrices[i].offset);
  return packed;
}

}  // namespace quaver::cpu
