// From a program's operations to its kernels' arguments.

#include <algorithm>
#include <cmath>

#include "backend/cuda/loaded_module.h"
#include "core/fail.h"

namespace quaver::cuda {
namespace {

[[noreturn]] void refuse_encoder() { fail(ErrorCode::Device, "the encoders' operations run on the CPU only"); }

}  // namespace

class LoadedModule::Binder {
 public:
  Binder(LoadedModule& loaded, const Program& program, Lane lane, int bucket)
      : loaded_(loaded), program_(program), batch_(loaded.batch(lane, bucket)), scratch_(loaded.memory(lane).scratch) {}

  auto operator()(const Linear& linear) const {
    const int taps = loaded_.module_.matrices[linear.matrix.index].taps;
    return Product{.batch = batch_,
                   .source = {steps(linear.input), taps, linear.dilation, offset(linear.history)},
                   .transform = std::visit([&](const auto& kind) { return transform(kind); }, linear.transform),
                   .weights = loaded_.matrices_[linear.matrix.index],
                   .bias = loaded_.constant(linear.bias),
                   .scale = loaded_.constant(linear.scale),
                   .activation = linear.activation,
                   .accumulate = linear.accumulate,
                   .output = steps(linear.output).data};
  }

  auto operator()(const DepthwiseConv& conv) const {
    return Depthwise{.batch = batch_,
                     .source = {steps(conv.input), conv.taps, 1, offset(conv.history)},
                     .weight = loaded_.constant(conv.weight),
                     .bias = loaded_.constant(conv.bias),
                     .output = steps(conv.output).data};
  }

  auto operator()(const Attention& attention) const {
    const Cache& cache = loaded_.module_.caches[attention.cache.index];
    return Heads{.batch = batch_,
                 .input = steps(attention.input),
                 .output = steps(attention.output).data,
                 .heads = attention.heads,
                 .kv_heads = cache.heads,
                 .size = cache.head_size,
                 .query_norm = transform(attention.query_norm),
                 .key_norm = transform(attention.key_norm),
                 .frequencies = loaded_.constant(rope_frequencies(attention.rope_base, cache.head_size)),
                 .window = attention.window,
                 .position_offset = attention.position_offset,
                 .layer = attention.layer,
                 .pages = loaded_.caches_[attention.cache.index]};
  }

  auto operator()(const EmbedSum& embed) const {
    const EmbeddingTerm*& uploaded = loaded_.terms_[&embed];
    if (uploaded == nullptr) {
      std::vector<EmbeddingTerm> terms;
      for (const EmbedSum::Term& term : embed.terms) {
        const EmbeddingTerm table = term.state ? EmbeddingTerm() : loaded_.tables_[term.table.index];
        terms.push_back({table.table, table.bfloat16, term.index, term.step, offset(term.state)});
      }
      uploaded = loaded_.arena_.upload(terms);
    }
    return Embedding{batch_, uploaded, static_cast<int>(embed.terms.size()), embed.accumulate, steps(embed.output)};
  }

  auto operator()(const FinalNorm& norm) const {
    return LastNorm{batch_,
                    steps(norm.input),
                    transform(norm.norm),
                    steps(norm.output).data,
                    static_cast<bool>(norm.copy),
                    offset(norm.copy)};
  }

  auto operator()(const Sample& sample) const { return Draw{batch_, steps(sample.input), sample}; }

 private:
  [[nodiscard]] Steps steps(BufferId id) const {
    const Buffer& buffer = program_.buffer(id);
    return {scratch_ + buffer.offset, buffer.steps, buffer.width, buffer.per_span};
  }
  [[nodiscard]] std::size_t offset(StateId state) const { return state ? loaded_.state_offsets_[state.index] : 0; }

  static Transform transform(std::monostate /*none*/) { return {}; }
  static Transform transform(Elu /*elu*/) { refuse_encoder(); }
  [[nodiscard]] Transform transform(const RmsNorm& norm) const {
    return {norm.weight.empty() ? Transform::None : Transform::RmsNorm, loaded_.constant(norm.weight), nullptr,
            norm.epsilon};
  }
  [[nodiscard]] Transform transform(const LayerNorm& norm) const {
    return {Transform::LayerNorm, loaded_.constant(norm.weight), loaded_.constant(norm.bias), norm.epsilon};
  }
  [[nodiscard]] Transform transform(const Snake& snake) const {
    return {Transform::Snake, loaded_.constant(snake.frequency), loaded_.constant(snake.gain)};
  }

  LoadedModule& loaded_;
  const Program& program_;
  Batch batch_;
  float* scratch_;
};

std::vector<Arguments> LoadedModule::arguments(ProgramId program, Lane lane, int bucket) {
  constexpr std::size_t most_prefetched_bytes = std::size_t{8}
                                                << 20;  // well within any L2 that has the bandwidth to spare
  const Program& described = module_.programs[program.index];
  if (described.input) refuse_encoder();
  const Binder binder(*this, described, lane, bucket);
  std::vector<Arguments> all;
  all.reserve(described.operations.size());
  Product* previous = nullptr;
  for (const Operation& operation : described.operations) {
    auto* product = std::get_if<Product>(&all.emplace_back(std::visit<Arguments>(binder, operation.kind)));
    if (product == nullptr) continue;
    if (previous != nullptr) {
      previous->next_weights = product->weights.values;
      previous->next_bytes = std::min(product->weights.bytes(), most_prefetched_bytes);
    }
    previous = product;
  }
  return all;
}

}  // namespace quaver::cuda
