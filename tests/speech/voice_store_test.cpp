#include <gtest/gtest.h>

#include "core/scratch.h"
#include "quaver/voice.h"

namespace quaver {
namespace {

TEST(VoiceStore, DoesNotPileUpVoicesThatWereRemoved) {
  const TemporaryFolder folder;
  VoiceStore store(folder.path());
  for (const char* name : {"kept", "gone", "next"}) store.save(name, {.reference = {.speaker_vector = {1, 2}}}, false);
  const std::weak_ptr kept = store.find("kept");
  const std::weak_ptr gone = store.find("gone");

  EXPECT_TRUE(VoiceStore(folder.path()).remove("gone"));
  EXPECT_NE(store.find("next"), nullptr);
  EXPECT_TRUE(gone.expired());
  EXPECT_FALSE(kept.expired());
}

}  // namespace
}  // namespace quaver
