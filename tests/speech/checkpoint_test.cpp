#include "speech/checkpoint.h"

#include <gtest/gtest.h>

#include <fstream>

#include "core/scratch.h"
#include "test_model/test_model.h"

namespace quaver {
namespace {

TEST(Checkpoint, SharesACodecOnlyWhileEveryByteIsTheSame) {
  const TemporaryFolder folder;
  make_test_model(folder.path(), {});
  const std::filesystem::path copy = folder.path() / "copy";
  std::filesystem::copy(folder.path() / "speech_tokenizer", copy);
  const Checkpoint first({.name = folder.path()}, ModelFiles::All);
  const Checkpoint second({.name = folder.path(), .codec_dir = copy}, ModelFiles::All);
  EXPECT_TRUE(first.has_codec_of(first));
  EXPECT_TRUE(first.has_codec_of(second));
  EXPECT_TRUE(first.has_codec_of(second)) << "as it was remembered";

  std::fstream(copy / "model.safetensors", std::ios::in | std::ios::out | std::ios::binary).seekp(100'001) << "changed";
  EXPECT_FALSE(first.has_codec_of(second));
}

}  // namespace
}  // namespace quaver
