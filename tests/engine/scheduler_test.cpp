#include "engine/scheduler.h"

#include <gtest/gtest.h>

#include <vector>

namespace quaver {
namespace {

TEST(StepCosts, InterpolatesAndDistrustsWhatItHasNotSeen) {
  StepCosts costs;
  EXPECT_EQ(costs.seconds(5), 0);
  costs.record(1, 10);
  EXPECT_DOUBLE_EQ(costs.seconds(3), 30);
  costs.record(9, 18);
  EXPECT_DOUBLE_EQ(costs.seconds(5), 14);
  EXPECT_DOUBLE_EQ(costs.seconds(18), 27);
  EXPECT_DOUBLE_EQ(costs.seconds(36), 54);
}

TEST(StepCosts, ForgetsAColdStartAndShrugsOffAStall) {
  StepCosts costs;
  for (const double seconds : {50, 10, 10, 10, 1000}) costs.record(1, seconds);
  EXPECT_NEAR(costs.seconds(1), 11, 1);
}

TEST(StepCosts, SizesThatAreNotRunFollowTheMachine) {
  StepCosts costs;
  for (int i = 0; i < 3; ++i) costs.record(1, 20);
  costs.record(4, 40);
  for (int i = 0; i < 200; ++i) costs.record(1, 10);
  EXPECT_NEAR(costs.seconds(1), 10, 0.1);
  EXPECT_LT(costs.seconds(4), 30);
}

// Each stage takes 10 ms and 2 ms a row, so a lone frame takes 36 ms.
class Scheduling : public testing::Test {
 protected:
  Scheduling() {
    for (int model = 0; model < 2; ++model) {
      capacity.add_model(0);
      for (const Stage stage : {Stage::Talker, Stage::Predictor, Stage::Codec}) {
        for (int rows = 1; rows <= 256; rows *= 2) capacity.record(model, stage, rows, 0.010 + 0.002 * rows);
      }
    }
  }

  static Demand playing(double buffer_seconds, std::optional<Stage> next = Stage::Talker, int undecoded = 0) {
    return {.next = next,
            .undecoded = undecoded,
            .audience = Audience::Playing,
            .time = now + buffer_seconds,
            .seconds_per_frame = 0.08};
  }
  static Demand waiting(Stage next, int talker_rows = 1) {
    return {.next = next, .talker_rows = talker_rows, .audience = Audience::Waiting, .time = now};
  }
  static Demand unheard(double age_seconds = 0) { return {.next = Stage::Talker, .time = now - age_seconds}; }

  Batch choose(const std::vector<Demand>& demands) {
    std::vector<Listeners> listeners(2);
    for (const Demand& demand : demands) {
      if (demand.audience == Audience::None) continue;
      ++listeners[demand.model].count;
      listeners[demand.model].frames_per_second += 12.5;
    }
    return scheduler.choose(demands, capacity, listeners, now);
  }
  int anchor(const std::vector<Demand>& demands) { return choose(demands).entries.at(0).demand; }

  static constexpr double now = 100;
  Capacity capacity{BatchLimits(64)};
  Scheduler scheduler;
};

TEST_F(Scheduling, RunningDryThenFirstAudioThenDeadlinesThenFiles) {
  EXPECT_EQ(anchor({unheard(), playing(1), waiting(Stage::Predictor), playing(0.04)}), 3);
  EXPECT_EQ(anchor({unheard(), playing(0.3), waiting(Stage::Predictor)}), 2);
  EXPECT_EQ(anchor({unheard(), playing(1), playing(0.5)}), 2);
}

TEST_F(Scheduling, TheAnchorPicksTheStageAndOthersFillIt) {
  const Batch batch = choose({playing(1), playing(0.9, Stage::Predictor), waiting(Stage::Predictor)});
  EXPECT_EQ(batch.stage, Stage::Predictor);
  ASSERT_EQ(batch.entries.size(), 2);
  EXPECT_EQ(batch.entries[1].demand, 1);
}

TEST_F(Scheduling, ALateStreamGivesWayToThoseThatCanBeHelped) {
  EXPECT_EQ(anchor({playing(-0.01), waiting(Stage::Predictor)}), 1);
  EXPECT_EQ(anchor({playing(-0.01), playing(0.2)}), 1);
  EXPECT_EQ(anchor({playing(-0.01), playing(1)}), 0);
}

TEST_F(Scheduling, AFileThatHasWaitedGetsItsShare) {
  EXPECT_EQ(anchor({playing(1), unheard(1.5)}), 1);
  EXPECT_EQ(anchor({playing(0.3), unheard(3)}), 0);
  EXPECT_EQ(anchor({playing(0.3), unheard(6)}), 1);
}

TEST_F(Scheduling, FilesDoNotLengthenAFirstFrame) {
  std::vector<Demand> demands(16, unheard());
  EXPECT_EQ(choose(demands).entries.size(), 16);
  demands.push_back(waiting(Stage::Talker));
  EXPECT_EQ(choose(demands).entries.size(), 1);
}

TEST_F(Scheduling, ALongPromptIsCutToWhatListenersCanWait) {
  const int alone = choose({waiting(Stage::Talker, 150)}).entries.at(0).rows;
  EXPECT_NEAR(alone, 22, 1);  // 54 ms
  const Batch beside = choose({waiting(Stage::Talker, 150), playing(0.1)});
  EXPECT_LT(beside.entries.at(0).rows, alone / 2);
}

TEST_F(Scheduling, ChunksGrowWithTheBuffer) {
  EXPECT_EQ(choose({playing(0.15, Stage::Talker, 1)}).stage, Stage::Codec);
  EXPECT_EQ(choose({playing(1, Stage::Talker, 3)}).stage, Stage::Talker);
  EXPECT_EQ(choose({playing(1, Stage::Talker, 7)}).entries.at(0).rows, 7);
  EXPECT_EQ(choose({playing(1, std::nullopt, 1)}).stage, Stage::Codec);
}

TEST_F(Scheduling, ModelsShareOnlyTheirCodecSteps) {
  std::vector<Demand> demands{playing(1), playing(1)};
  demands[1].model = 1;
  EXPECT_EQ(choose(demands).entries.size(), 1);
  for (Demand& demand : demands) demand.undecoded = 8;
  EXPECT_EQ(choose(demands).entries.size(), 2);
}

TEST_F(Scheduling, NothingToDoIsAnEmptyBatch) { EXPECT_TRUE(choose({playing(0.01, std::nullopt)}).entries.empty()); }

TEST_F(Scheduling, CapacityFollowsTheStepCosts) {
  const std::vector<Listeners> four{{4, 50}, {}};
  EXPECT_NEAR(capacity.share(four), 0.054 / 0.08, 1e-9);
  EXPECT_EQ(capacity.sustaining_batch(0, four), 3);
  const std::vector<Listeners> two_and_two{{2, 25}, {2, 25}};
  EXPECT_NEAR(capacity.share(two_and_two), 2 * 0.042 / 0.08, 1e-9);
}

}  // namespace
}  // namespace quaver
