#include "test_model/blueprint.h"

#include "core/fail.h"

namespace quaver::test_model {
namespace {

// A TransformerConfig reads: layers, width, MLP width, heads, KV heads, head size, epsilon, RoPE base, window.

Blueprint published() {
  Blueprint plan;
  plan.model = {
      .size = "0b6",
      .talker = {28, 1024, 3072, 16, 8, 128, 1e-6F, 1e6F},
      .predictor = {5, 1024, 3072, 16, 8, 128, 1e-6F, 1e6F},
      .max_positions = 32768,
      .text_vocabulary = 151936,
      .text_width = 2048,
      .talker_vocabulary = 3072,
      .codebook_size = 2048,
      .codes_per_frame = 16,
      .text_ids = {.im_start = 151644, .im_end = 151645, .pad = 151671, .bos = 151672, .eos = 151673},
      .codec_ids =
          {.pad = 2148, .bos = 2149, .eos = 2150, .think = 2154, .nothink = 2155, .think_bos = 2156, .think_eos = 2157},
      .max_frames = 8191};
  plan.model.speakers = {{"aiden", {2861}},
                         {"dylan", {2878, "beijing_dialect"}},
                         {"eric", {2875, "sichuan_dialect"}},
                         {"ono_anna", {2873}},
                         {"ryan", {3061}},
                         {"serena", {3066}},
                         {"sohee", {2864}},
                         {"uncle_fu", {3010}},
                         {"vivian", {3065}}};
  plan.model.languages = {{"chinese", 2055}, {"english", 2050},  {"french", 2061}, {"german", 2053},
                          {"italian", 2070}, {"japanese", 2058}, {"korean", 2064}, {"portuguese", 2071},
                          {"russian", 2069}, {"spanish", 2054}};
  plan.model.dialects = {{"beijing_dialect", 2074}, {"sichuan_dialect", 2062}};
  plan.codec = {.transformer = {8, 512, 1024, 16, 16, 64, 1e-5F, 1e4F, 72},
                .codebooks = 16,
                .codebook_size = 2048,
                .quantizer_width = 512,
                .latent_width = 1024,
                .decoder_width = 1536,
                .latent_strides = {2, 2},
                .decoder_strides = {8, 5, 4, 3},
                .sample_rate = 24000,
                .samples_per_frame = 1920};
  plan.encoder_codebooks = 32;
  plan.vocabulary = {.ordinary_tokens = 151643, .newline = 198, .user = 872, .assistant = 77091};
  return plan;
}

// Whatever the official code reads from a config differs from the published value, so that a constant in the engine
// fails a test.
Blueprint tiny() {
  Blueprint plan = published();
  ModelConfig& model = plan.model;
  model.talker = {3, 64, 160, 4, 2, 32, 1e-5F, 5e4F};
  model.predictor = {4, 64, 128, 6, 2, 16, 1e-4F, 2e3F};
  model.text_vocabulary = 544;
  model.text_width = 96;
  model.codebook_size = 256;
  model.talker_vocabulary = 1280;
  model.max_frames = 400;
  model.text_ids = {.im_start = 513, .im_end = 514, .pad = 519, .bos = 517, .eos = 521};
  model.codec_ids = {
      .pad = 407, .bos = 403, .eos = 411, .think = 420, .nothink = 418, .think_bos = 425, .think_eos = 423};
  for (auto& [name, speaker] : model.speakers) speaker.id -= 1800;
  for (auto& [name, id] : model.languages) id -= 1750;
  for (auto& [name, id] : model.dialects) id -= 1750;
  plan.vocabulary = {.ordinary_tokens = 512, .newline = 509, .user = 510, .assistant = 511};

  plan.codec.transformer = {2, 64, 96, 3, 3, 32, 1e-4F, 500, 8};
  plan.codec.codebook_size = model.codebook_size;
  plan.codec.quantizer_width = 64;
  plan.codec.latent_width = 96;
  // Three stages: a fourth that still ended on 32 channels would make the file four times as large.
  plan.codec.decoder_width = 256;
  plan.codec.latent_strides = {3, 2};
  plan.codec.decoder_strides = {5, 8, 8};
  plan.codec.encoder = {.transformer = {2, 32, 64, 2, 2, 16, 1e-5F, 1e4F}, .filters = 4, .codebook_width = 16};
  plan.encoder_codebooks = 18;
  model.speaker_encoder = {.width = 64, .bottleneck = 16};
  return plan;
}

Blueprint of_size(const std::string& size) {
  Blueprint plan = size.starts_with("tiny") ? tiny() : published();
  if (size == "tiny-wide") {
    plan.model.size = "1b7";
    plan.model.talker = {3, 128, 224, 4, 2, 64, 1e-5F, 5e4F};
  } else if (size == "1.7b") {
    plan.model.size = "1b7";
    plan.model.talker.width = 2048;
    plan.model.talker.mlp_width = 6144;
  } else if (size != "tiny" && size != "0.6b") {
    fail(ErrorCode::InvalidArgument, "unknown test model size \"", size, "\": expected tiny, tiny-wide, 0.6b or 1.7b");
  }
  return plan;
}

}  // namespace

Blueprint make_blueprint(const TestModelOptions& options) {
  Blueprint plan = of_size(options.size);
  plan.model.type = options.type;
  if (options.type == "voice_design" || options.type == "base") {
    plan.model.speakers.clear();
    plan.model.dialects.clear();
  } else if (options.type != "custom_voice") {
    fail(ErrorCode::InvalidArgument, "unknown test model type \"", options.type,
         "\": expected custom_voice, voice_design or base");
  }
  if (!options.tokenizer_dir.empty() && options.size.starts_with("tiny")) {
    fail(ErrorCode::InvalidArgument, "a tokenizer folder needs the size 0.6b or 1.7b, not ", options.size);
  }
  return plan;
}

}  // namespace quaver::test_model
