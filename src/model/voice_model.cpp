#include "model/voice_model.h"

#include "core/fail.h"
#include "model/transformer.h"

namespace quaver {
namespace {

constexpr int min_frames = 2;  // fixed in the official code

Arithmetic arithmetic_for(Precision precision) {
  if (precision == Precision::Q8 || precision == Precision::Q4) return Arithmetic::Int8;
  return precision == Precision::Bf16 ? Arithmetic::Bits16 : Arithmetic::Float32;
}

// What the talker and the predictor both use.
struct Shared {
  std::vector<EmbedSum::Term> codes;  // each code's embedding, at the talker's width
  StateId hidden;                     // the talker's last output
};

void describe_talker(const ModelConfig& config, const WeightReader& weights, const Shared& shared, Precision precision,
                     int max_rows) {
  const int width = config.talker.width;
  ProgramBuilder program(weights.module(), max_rows);
  const auto project = [&](const std::string& name, BufferId x, int outputs, Activation activation) {
    return program.linear(name, then(from(x, weights.biased(name, outputs, config.text_width)), activation));
  };

  const std::string text = "talker.model.text_embedding";
  BufferId x = program.embed_sum(text, {.terms = {{weights.table(text, config.text_vocabulary, config.text_width)}}});
  x = project("talker.text_projection.linear_fc1", x, config.text_width, Activation::Silu);
  x = project("talker.text_projection.linear_fc2", x, width, Activation::None);
  program.embed_sum("talker.input", {.terms = shared.codes, .accumulate = true, .output = x});

  const Transformer layers(
      weights, "talker.model", config.talker,
      {.head_norms = true, .bfloat16_cache = precision != Precision::F32, .four_bits = precision == Precision::Q4});
  layers.apply(program, x);
  x = program.final_norm("talker.model.norm", {.input = x, .norm = layers.final_norm(), .copy = shared.hidden});
  const std::string head = "talker.codec_head";
  x = program.linear(head, {.input = x, .matrix = weights.stack({{head, config.talker_vocabulary}}, width)});
  program.sample({.input = x,
                  .code = 0,
                  .audio_codes = config.codebook_size,
                  .end_id = config.codec_ids.eos,
                  .min_frames = min_frames});
  program.finish();
}

void describe_predictor(const ModelConfig& config, const WeightReader& weights, const Shared& shared,
                        Precision precision, int max_rows) {
  const std::string name = "talker.code_predictor";
  const std::string projection_name = name + ".small_to_mtp_projection";
  const int width = config.predictor.width;
  const bool projects = width != config.talker.width;
  const Linear projection = projects ? weights.biased(projection_name, width, config.talker.width) : Linear();
  const Transformer layers(weights, name + ".model", config.predictor,
                           {.head_norms = true, .kept_positions = config.codes_per_frame});
  // Its layers do not bear 4 bits, but its heads do.
  const WeightReader heads = precision == Precision::Q4 ? weights.in(Arithmetic::Int4) : weights;

  ProgramBuilder program(weights.module(), max_rows);
  for (int code = 1; code < config.codes_per_frame; ++code) {
    // Position 0 yields nothing, so it shares a pass, and a reading of the weights, with position 1.
    EmbedSum input{.terms = {shared.codes[code - 1]}};
    if (code == 1) {
      input.terms.front().step = 1;
      input.terms.push_back({.state = shared.hidden});
    }
    BufferId x = program.embed_sum(name + ".input", input);
    if (projects) x = program.linear(projection_name, from(x, projection));
    layers.apply(program, x, code == 1 ? 0 : code);
    x = program.final_norm(name + ".model.norm", {.input = x, .norm = layers.final_norm()});
    const std::string head = concat(name, ".lm_head.", code - 1);
    x = program.linear(head, {.input = x, .matrix = heads.stack({{head, config.codebook_size}}, width)});
    program.sample({.input = x, .code = code, .audio_codes = config.codebook_size});
  }
  program.finish();
}

}  // namespace

Module describe_voice_model(const ModelConfig& config, const TensorSet& file, Precision precision, int max_talker_rows,
                            int max_predictor_rows) {
  Module module{.codes_per_frame = config.codes_per_frame};
  const WeightReader weights(file, module, arithmetic_for(precision));
  const int width = config.talker.width;

  Shared shared{.hidden = add_state(module, width)};
  shared.codes.push_back({weights.table("talker.model.codec_embedding", config.talker_vocabulary, width), 0});
  for (int code = 1; code < config.codes_per_frame; ++code) {
    const std::string name = concat("talker.code_predictor.model.codec_embedding.", code - 1);
    shared.codes.push_back({weights.table(name, config.codebook_size, width), code});
  }
  describe_talker(config, weights, shared, precision, max_talker_rows);
  describe_predictor(config, weights, shared, precision, max_predictor_rows);
  return module;
}

}  // namespace quaver
