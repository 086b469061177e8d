#include "model/config.h"

#include "core/scratch.h"
#include "formats/json_file.h"
#include "support/testing.h"
#include "test_model/text_files.h"

namespace quaver {
namespace {

using nlohmann::json;

class Config : public testing::Test {
 protected:
  Config() {
    for (const auto& [name, text] : files) write_file(folder.path() / name, text);
  }

  // Writes the original file with one value changed. Null stands for a missing value.
  void change(const std::string& name, const std::string& pointer, const json& value) {
    json root = json::parse(files.at(name));
    root[json::json_pointer(pointer)] = value;
    write_file(folder.path() / name, root.dump());
  }

  void expect_refusal(const std::string& name, const std::string& words) {
    const auto read = [&] {
      read_model_config(folder.path());
      read_codec_config(folder.path() / "speech_tokenizer");
    };
    EXPECT_THAT(read, testing::AllOf(fails_with(ErrorCode::BadModel, (folder.path() / name).string()),
                                     fails_with(ErrorCode::BadModel, words)));
    write_file(folder.path() / name, files.at(name));
  }

  void expect_refusal(const std::string& name, const std::string& pointer, const json& value, const char* words) {
    change(name, pointer, value);
    expect_refusal(name, words);
  }

  const test_model::TextFiles files = test_model::config_files(test_model::make_blueprint({.size = "1.7b"}));
  TemporaryFolder folder;
};

TEST_F(Config, TellsDialectsFromLanguages) {
  const ModelConfig config = read_model_config(folder.path());
  EXPECT_EQ(config.languages.size(), 10);
  EXPECT_EQ(config.languages.at("russian"), 2069);
  EXPECT_EQ(config.dialects.at(config.speakers.at("eric").dialect), 2062);
  EXPECT_EQ(config.speakers.at("ryan").dialect, "");
}

TEST_F(Config, PutsAFineTunesSpeakerInLowerCase) {
  change("config.json", "/talker_config/spk_id", {{"My_Voice", 3000}});
  const ModelConfig config = read_model_config(folder.path());
  EXPECT_EQ(config.speakers.size(), 1);
  EXPECT_EQ(config.speakers.at("my_voice").id, 3000);
}

TEST_F(Config, ReadsSamplingAndFallsBackOnTheOfficialDefaults) {
  change("generation_config.json", "", {{"top_k", 7}, {"subtalker_dosample", false}, {"subtalker_top_p", 0.5}});
  const ModelConfig config = read_model_config(folder.path());
  EXPECT_TRUE(config.talker_sampling.sample);
  EXPECT_EQ(config.talker_sampling.top_k, 7);
  EXPECT_EQ(config.talker_sampling.top_p, 1);
  EXPECT_FALSE(config.predictor_sampling.sample);
  EXPECT_EQ(config.predictor_sampling.top_k, 50);
  EXPECT_EQ(config.predictor_sampling.top_p, 0.5);
  EXPECT_EQ(config.repetition_penalty, 1.05F);
  EXPECT_EQ(config.max_frames, 2047);
}

TEST_F(Config, NamesAMissingOrTruncatedFile) {
  for (const char* name : {"config.json", "generation_config.json", "speech_tokenizer/config.json"}) {
    std::filesystem::remove(folder.path() / name);
    expect_refusal(name, "No such file");
    write_file(folder.path() / name, files.at(name).substr(0, 100));
    expect_refusal(name, "is not valid");
    expect_refusal(name, "", json::array(), "expected the file to be an object");
  }
}

TEST_F(Config, RefusesAModelThatItCannotRun) {
  const std::string name = "config.json";
  expect_refusal(name, "/model_type", "llama", R"((a Qwen3-TTS speech model), found "llama")");
  expect_refusal(name, "/tokenizer_type", "qwen3_tts_tokenizer_25hz", "12hz");
  expect_refusal(name, "/tts_model_type", "singer", "custom_voice, voice_design or base");
  expect_refusal(name, "/tts_pad_token_id", 151936, "from 0 to 151935, found 151936");
  expect_refusal(name, "/talker_config/hidden_size", nullptr, R"("talker_config.hidden_size" to be a whole number)");
  expect_refusal(name, "/talker_config/hidden_size", "2048", R"(found "2048")");
  expect_refusal(name, "/talker_config/num_hidden_layers", 4'294'967'297, "found 4294967297");
  expect_refusal(name, "/talker_config/num_key_value_heads", 0, "found 0");
  expect_refusal(name, "/talker_config/num_attention_heads", 12, "a multiple of 8");
  expect_refusal(name, "/talker_config/attention_bias", true, "to be false");
  expect_refusal(name, "/talker_config/rope_scaling/rope_type", "yarn", R"(found "yarn")");
  expect_refusal(name, "/talker_config/vocab_size", 4096, "to be 3072");
  expect_refusal(name, "/talker_config/codec_eos_token_id", 5, "from 2048 to 3071");
  expect_refusal(name, "/talker_config/spk_id/ryan", 3072, "from 0 to 3071");
  expect_refusal(name, "/talker_config/spk_is_dialect/ryan", "scouse", "a key of codec_language_id");
  expect_refusal(name, "/talker_config/code_predictor_config/num_code_groups", 32, "16 (the talker's)");
  expect_refusal("generation_config.json", "/temperature", 0, "above 0");
}

TEST_F(Config, RefusesACodecThatItCannotRun) {
  const std::string name = "speech_tokenizer/config.json";
  expect_refusal(name, "/model_type", "mimi", "the 12 Hz Qwen3-TTS codec");
  expect_refusal(name, "/decode_upsample_rate", 2000, "1920 (the product of the strides)");
  expect_refusal(name, "/decoder_config/upsample_rates", json::array(), "an array of 1 to 8");
  expect_refusal(name, "/decoder_config/upsample_rates", {1024, 1024}, "upsample_rates[1]");
  expect_refusal(name, "/decoder_config/decoder_dim", 1000, "a multiple of 16");
}

}  // namespace
}  // namespace quaver
