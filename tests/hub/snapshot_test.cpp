#include "hub/snapshot.h"

#include <algorithm>
#include <future>

#include "core/random.h"
#include "core/scratch.h"
#include "hub/mock_hub.h"
#include "support/testing.h"

namespace quaver {
namespace {

namespace fs = std::filesystem;
using Reply = MockHub::Reply;
using Request = MockHub::Request;
using testing::ElementsAre;

constexpr const char* talker = "model.safetensors";
const std::string talker_url = std::string(MockHub::commit) + "/" + talker;

std::string noise(std::uint64_t seed, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t at = 0; at < size; ++at) bytes[at] = static_cast<char>(random_bits(seed, at));
  return bytes;
}

std::string contents(const fs::path& path) { return std::string(MappedFile(path, ErrorCode::Io).text()); }

const MockHub::Files checkpoint = {
    {"config.json", "config"},
    {"generation_config.json", "same"},
    {"tokenizer_config.json", "same"},
    {"vocab.json", "vocab"},
    {"merges.txt", ""},
    {talker, noise(1, 100'000)},
    {"speech_tokenizer/config.json", "codec"},
    {"speech_tokenizer/model.safetensors", noise(2, 50'000)},
};
constexpr std::uint64_t checkpoint_bytes = 150'020;

MockHub::Files with_extras(MockHub::Files files) {
  files.insert({{"README.md", "a"}, {"model.bin", "b"}, {"onnx/config.json", "c"}});
  return files;
}

class Snapshot : public testing::Test {
 protected:
  fs::path fetch(ModelFiles files = ModelFiles::All, const std::string& id = "owner/name") {
    reports_.clear();
    return fetch_snapshot(settings_, id, files, [&](const DownloadProgress& report) { reports_.push_back(report); });
  }
  auto fetching() {
    return [this] { fetch(); };
  }
  static void expect_complete(const fs::path& snapshot) {
    for (const auto& [path, bytes] : checkpoint) EXPECT_TRUE(contents(snapshot / path) == bytes) << path;
  }
  std::vector<std::string> talker_ranges() {
    std::vector<std::string> ranges;
    for (const Request& request : hub_.requests(talker_url)) ranges.push_back(request.range);
    return ranges;
  }
  void replace_in_reply(const std::string& suffix, const std::string& from, const std::string& to) {
    hub_.tamper(suffix,
                [=](const Request&, Reply& reply) { reply.body.replace(reply.body.find(from), from.size(), to); });
  }

  TemporaryFolder cache_;
  MockHub hub_{with_extras(checkpoint)};
  HubSettings settings_{.cache = cache_.path(), .endpoint = hub_.url(), .first_retry_delay = {}};
  const fs::path model_ = cache_.path() / "models--owner--name";
  const fs::path snapshot_ = model_ / "snapshots" / MockHub::commit;
  const fs::path blob_ = model_ / "blobs" / hub_.hash(talker);
  const fs::path partial_ = blob_.string() + ".incomplete";
  std::vector<DownloadProgress> reports_;
};

TEST_F(Snapshot, DownloadsOnlyTheCheckpointIntoTheStandardLayout) {
  EXPECT_EQ(fetch(), snapshot_);
  expect_complete(snapshot_);
  EXPECT_EQ(contents(model_ / "refs/main"), MockHub::commit);
  EXPECT_EQ(read_symlink(snapshot_ / talker), "../../blobs/" + hub_.hash(talker));
  EXPECT_EQ(read_symlink(snapshot_ / "speech_tokenizer/config.json"),
            "../../../blobs/" + hub_.hash("speech_tokenizer/config.json"));
  EXPECT_EQ(hub_.requests("/resolve/").size(), 6) << "one file is empty and two are the same";
}

TEST_F(Snapshot, AnnouncesTheSizeAndThenCountsUpToIt) {
  fetch();
  EXPECT_EQ(reports_.at(0).model, "owner/name");
  EXPECT_EQ(reports_.at(0).total_bytes, checkpoint_bytes);
  EXPECT_EQ(reports_.at(0).file, "");
  EXPECT_EQ(std::ranges::count(reports_, "", &DownloadProgress::file), 1);
  EXPECT_TRUE(std::ranges::is_sorted(reports_, {}, &DownloadProgress::done_bytes));
  EXPECT_EQ(reports_.back().done_bytes, checkpoint_bytes);
}

TEST_F(Snapshot, MakesNoRequestForACompleteSnapshotWhoeverMadeIt) {
  for (const auto& [path, bytes] : checkpoint) write_file(snapshot_ / path, bytes);
  write_file(model_ / "refs/main", MockHub::commit);
  EXPECT_EQ(fetch(), snapshot_);
  EXPECT_TRUE(hub_.requests().empty());
  EXPECT_TRUE(reports_.empty());
}

TEST_F(Snapshot, RemembersThatAModelHasNoCodec) {
  MockHub bare({{"config.json", "{}"}, {talker, "weights"}});
  settings_.endpoint = bare.url();
  fetch();
  settings_.offline = true;
  EXPECT_EQ(fetch(), snapshot_);
}

TEST_F(Snapshot, DoesNotTakeMetadataForTheWholeModel) {
  fetch(ModelFiles::Metadata);
  EXPECT_TRUE(hub_.requests(".safetensors").empty());
  settings_.offline = true;
  EXPECT_EQ(fetch(ModelFiles::Metadata), snapshot_);
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "lacks its model.safetensors"));
  settings_.offline = false;
  expect_complete(fetch());
  EXPECT_EQ(reports_.at(0).total_bytes, 150'000);
}

TEST_F(Snapshot, ReplacesADeletedBlob) {
  fetch();
  remove(blob_);
  expect_complete(fetch());
  EXPECT_EQ(reports_.at(0).total_bytes, 100'000);
}

TEST_F(Snapshot, SharesBlobsWithOtherModels) {
  fetch(ModelFiles::All, "owner/other");
  fetch();
  EXPECT_EQ(talker_ranges().size(), 1);
  EXPECT_TRUE(reports_.empty());
  remove_all(cache_.path() / "models--owner--other");
  expect_complete(snapshot_);
}

TEST_F(Snapshot, ResumesAfterEveryDroppedConnection) {
  hub_.tamper(talker_url, [](const Request&, Reply& reply) { reply.cut_after = 20'000; });
  expect_complete(fetch());
  EXPECT_THAT(talker_ranges(), ElementsAre("", "20000-", "40000-", "60000-", "80000-"));
}

TEST_F(Snapshot, ResumesWhatAFailedRunLeft) {
  fetch(ModelFiles::Metadata);
  hub_.tamper(talker_url,
              [](const Request& request, Reply& reply) { reply.cut_after = request.range.empty() ? 30'000 : 0; });
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "--model DIR"));
  EXPECT_EQ(file_size(partial_), 30'000);
  hub_.tamper(talker_url, [](const Request&, Reply&) {});
  expect_complete(fetch());
  EXPECT_EQ(talker_ranges().back(), "30000-");
}

TEST_F(Snapshot, ResumesFromAServerThatIgnoresRange) {
  write_file(partial_, checkpoint.at(talker).substr(0, 30'000));
  hub_.tamper(talker_url, [](const Request&, Reply& reply) { reply = {.body = checkpoint.at(talker)}; });
  expect_complete(fetch());
  EXPECT_THAT(talker_ranges(), ElementsAre("30000-"));
}

TEST_F(Snapshot, StartsAgainIfThePartialFileIsWrong) {
  write_file(partial_, "wrong");
  expect_complete(fetch());
  EXPECT_THAT(talker_ranges(), ElementsAre("5-", ""));
}

TEST_F(Snapshot, KeepsNoFileWithAWrongChecksumOrSize) {
  hub_.tamper(talker_url, [](const Request&, Reply& reply) { reply.body[9] ^= 1; });
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "model.safetensors arrived with the checksum"));
  EXPECT_FALSE(exists(partial_));
  hub_.tamper(talker_url, [](const Request&, Reply& reply) { reply.body += "more"; });
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "more than the 100000 bytes"));
  EXPECT_FALSE(exists(blob_));
}

TEST_F(Snapshot, RetriesABusyOrStalledServer) {
  settings_.stall_timeout = std::chrono::seconds(1);
  hub_.tamper(talker_url, [count = 0](const Request&, Reply& reply) mutable {
    if (++count == 1) reply = {.status = 503, .body = "busy"};
    reply.stall = count == 2;
  });
  expect_complete(fetch());
  EXPECT_THAT(talker_ranges(), ElementsAre("", "", ""));
}

TEST_F(Snapshot, SendsTheTokenToTheHubAlone) {
  MockHub storage(checkpoint);
  settings_.token = "secret";
  hub_.tamper(talker_url, [&](const Request& request, Reply& reply) {
    reply = {.status = 302, .body = "moved", .location = storage.url() + request.path};
  });
  write_file(partial_, checkpoint.at(talker).substr(0, 10));
  expect_complete(fetch());
  for (const Request& request : hub_.requests()) EXPECT_EQ(request.authorization, "Bearer secret");
  EXPECT_EQ(storage.requests().at(0).authorization, "");
  EXPECT_EQ(storage.requests().at(0).range, "10-");
}

TEST_F(Snapshot, SaysWhatToDoWhenRefused) {
  settings_.token = "secret";
  hub_.tamper("", [](const Request&, Reply& reply) { reply = {.status = 401}; });
  EXPECT_THAT(
      fetching(),
      testing::ThrowsMessage<Error>(testing::StrEq(
          "cannot download owner/name: the hub answered HTTP 401 (check the name; a private or gated model needs "
          "HF_TOKEN); to use a local folder, pass --model DIR (`quaver bench` needs no download)")));
  EXPECT_EQ(hub_.requests().size(), 1);
}

TEST_F(Snapshot, GivesUpOnAHubThatStaysDown) {
  hub_.tamper("", [](const Request&, Reply& reply) { reply.cut_after = 0; });
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "`quaver bench` needs no download"));
  EXPECT_EQ(hub_.requests().size(), 4);
  EXPECT_TRUE(is_empty(cache_.path()));
}

TEST_F(Snapshot, RefusesAListingThatItCannotTrust) {
  replace_in_reply(MockHub::commit, hub_.hash(talker), "../outside");
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "no valid checksum for model.safetensors"));
  replace_in_reply(MockHub::commit, "[", "<html>");
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "not a model's listing"));
  replace_in_reply(MockHub::commit, talker, "model.gguf");
  EXPECT_THAT(fetching(), fails_with(ErrorCode::BadModel, "has no model.safetensors"));
  replace_in_reply("/revision/main", MockHub::commit, "../outside");
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Network, "no valid commit"));
  EXPECT_TRUE(is_empty(cache_.path()));
}

TEST_F(Snapshot, IgnoresPathsThatLeaveTheSnapshot) {
  replace_in_reply(MockHub::commit, "README.md", "../outside.json");
  expect_complete(fetch());
  EXPECT_TRUE(hub_.requests("outside").empty());
}

TEST_F(Snapshot, DownloadsOnceForTwoCallersAtATime) {
  hub_.tamper(talker_url, [](const Request&, Reply& reply) { reply.cut_after = 50'000; });
  // The pause in mid-file lets the second caller catch up.
  settings_.first_retry_delay = std::chrono::milliseconds(200);
  const auto call = [&] { return fetch_snapshot(settings_, "owner/name", ModelFiles::All, {}); };
  auto other = std::async(std::launch::async, call);
  expect_complete(call());
  expect_complete(other.get());
  EXPECT_THAT(talker_ranges(), ElementsAre("", "50000-"));
}

TEST_F(Snapshot, SaysWhenTheCacheCannotBeWritten) {
  write_file(model_, "a file in the folder's place");
  EXPECT_THAT(fetching(), fails_with(ErrorCode::Io, "HF_HOME"));
}

}  // namespace
}  // namespace quaver
