#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/json_text.h"

namespace quaver {

struct TransformerConfig {
  int layers = 0;
  int width = 0;
  int mlp_width = 0;
  int heads = 0;
  int kv_heads = 0;
  int head_size = 0;
  float norm_epsilon = 0;
  float rope_base = 0;
  int window = 0;  // positions attended to, the current one included; 0 for all
};

struct SamplingDefaults {
  bool sample = true;
  float temperature = 0.9F;
  int top_k = 50;
  float top_p = 1.0F;
};

struct Speaker {
  std::int32_t id = 0;
  std::string dialect;  // a key of ModelConfig::dialects, or empty
};

// The published config.json leaves these to the official code's defaults.
struct SpeakerEncoderConfig {
  int width = 512;
  int bottleneck = 128;
};

// config.json and generation_config.json. Names of speakers, languages and dialects are in lower case.
struct ModelConfig {
  std::string type;  // custom_voice, voice_design or base
  std::string size;

  TransformerConfig talker;
  TransformerConfig predictor;
  SpeakerEncoderConfig speaker_encoder;  // of a base model
  int max_positions = 0;
  int text_vocabulary = 0;
  int text_width = 0;
  int talker_vocabulary = 0;  // audio codes, then control, language and speaker ids
  int codebook_size = 0;      // the predictor's vocabulary, and the number of audio codes
  int codes_per_frame = 0;

  struct TextIds {
    std::int32_t im_start = 0, im_end = 0, pad = 0, bos = 0, eos = 0;
  } text_ids;
  struct CodecIds {
    std::int32_t pad = 0, bos = 0, eos = 0, think = 0, nothink = 0, think_bos = 0, think_eos = 0;
  } codec_ids;
  std::map<std::string, Speaker> speakers;
  std::map<std::string, std::int32_t> languages;
  std::map<std::string, std::int32_t> dialects;

  SamplingDefaults talker_sampling;
  SamplingDefaults predictor_sampling;
  float repetition_penalty = 1.05F;
  int max_frames = 0;  // max_new_tokens less one, as the last token completes no frame
};

// The defaults are the published values.
struct CodecEncoderConfig {
  TransformerConfig transformer{8, 512, 2048, 8, 8, 64, 1e-5F, 1e4F};
  int filters = 64;
  int codebook_width = 256;
  std::vector<int> strides = {4, 5, 6, 8};  // one of 2 follows the transformer
};

// speech_tokenizer/config.json. All but `encoder` describes the decoder.
struct CodecConfig {
  TransformerConfig transformer;
  int codebooks = 0;
  int codebook_size = 0;
  int quantizer_width = 0;  // codebook_dim; a codebook's rows are half as wide
  int latent_width = 0;
  int decoder_width = 0;
  std::vector<int> latent_strides;   // upsampling_ratios
  std::vector<int> decoder_strides;  // upsample_rates
  int sample_rate = 0;
  int samples_per_frame = 0;
  CodecEncoderConfig encoder;
};

// Each throws BadModel, naming the file and the value, for anything that the model code could not run as the official
// code would: sizes are positive and bounded, and every id lies inside its table.
ModelConfig read_model_config(const std::filesystem::path& folder);
CodecConfig read_codec_config(const std::filesystem::path& folder);  // the codec's own folder
// The second file is read only if the first is of this model.
ModelConfig read_model_config(const JsonText& file, const std::function<JsonText()>& generation);
CodecConfig read_codec_config(const JsonText& file);
// Throws BadModel unless the codec, which is at `path`, takes the codes that the model makes.
void check_fit(const ModelConfig& model, const CodecConfig& codec, const std::filesystem::path& path);

}  // namespace quaver
