#include "hub/snapshot.h"

#include <algorithm>
#include <map>
#include <vector>

#include "core/fail.h"
#include "hub/cache.h"
#include "hub/download.h"
#include "hub/listing.h"

namespace quaver {
namespace {

using OnDownload = std::function<void(const DownloadProgress&)>;

bool is_wanted(const std::string& path, ModelFiles files) {
  return files == ModelFiles::All || !path.ends_with(".safetensors");
}

// The cache keeps no listing, so a snapshot is judged by the files that loading reads, whichever program made it.
std::vector<std::string> unsettled_files(const ModelCache& cache, const std::string& commit, ModelFiles files) {
  std::vector<std::string> unsettled;
  for (const char* path : {"config.json", "generation_config.json", "tokenizer_config.json", "vocab.json", "merges.txt",
                           "model.safetensors", "speech_tokenizer/config.json", "speech_tokenizer/model.safetensors"}) {
    if (is_wanted(path, files) && (commit.empty() || !cache.is_settled(commit, path))) unsettled.emplace_back(path);
  }
  return unsettled;
}

void download_missing(const HubSettings& settings, const std::string& id, const ModelCache& cache, Listing listing,
                      const OnDownload& on_download) {
  std::erase_if(listing.files, [&](const RemoteFile& file) { return cache.reuse(listing.commit, file); });
  // Files with the same bytes are one download.
  std::map<std::string, std::uint64_t> sizes;
  for (const RemoteFile& file : listing.files) sizes[file.hash] = file.size;
  std::uint64_t total = 0;
  for (const auto& [hash, size] : sizes) total += size;

  std::uint64_t finished = 0;
  const auto report = [&](const std::string& path, std::uint64_t bytes) {
    if (on_download) on_download({.model = id, .file = path, .done_bytes = finished + bytes, .total_bytes = total});
  };
  if (!listing.files.empty()) report("", 0);
  for (const RemoteFile& file : listing.files) {
    cache.add(listing.commit, file, [&](const std::filesystem::path& partial) {
      download_file(settings, id, listing.commit, file, partial, [&](std::uint64_t size) { report(file.path, size); });
    });
    if (sizes.erase(file.hash) == 0) continue;
    finished += file.size;
    report(file.path, 0);
  }
}

std::filesystem::path complete_snapshot(const HubSettings& settings, const std::string& id, ModelFiles files,
                                        const OnDownload& on_download) {
  const ModelCache cache(settings.cache, id);
  const std::string cached = cache.main_commit();
  const std::vector<std::string> lacking = unsettled_files(cache, cached, files);
  if (lacking.empty()) return cache.snapshot(cached);
  if (settings.offline) {
    fail(ErrorCode::Network, "HF_HUB_OFFLINE is set, and the cache in ", settings.cache, " lacks its ", lacking[0]);
  }

  Listing listing = list_checkpoint(settings, id);
  const auto is_listed = [&](const std::string& path) {
    return std::ranges::count(listing.files, path, &RemoteFile::path) != 0;
  };
  for (const char* path : {"config.json", "model.safetensors"}) {
    if (!is_listed(path)) fail(ErrorCode::BadModel, id, " is not a checkpoint: it has no ", path);
  }
  std::erase_if(listing.files, [&](const RemoteFile& file) { return !is_wanted(file.path, files); });
  download_missing(settings, id, cache, listing, on_download);

  // A fine-tune may come without a codec, and is then complete without one.
  for (const std::string& path : unsettled_files(cache, listing.commit, files)) {
    if (!is_listed(path)) cache.mark_absent(listing.commit, path);
  }
  cache.set_main_commit(listing.commit);
  return cache.snapshot(listing.commit);
}

}  // namespace

bool has_snapshot(const HubSettings& settings, const std::string& id) {
  const ModelCache cache(settings.cache, id);
  return unsettled_files(cache, cache.main_commit(), ModelFiles::All).empty();
}

std::filesystem::path fetch_snapshot(const HubSettings& settings, const std::string& id, ModelFiles files,
                                     const OnDownload& on_download) {
  try {
    return complete_snapshot(settings, id, files, on_download);
  } catch (const std::filesystem::filesystem_error& error) {
    fail(ErrorCode::Io, "cannot use ", error.path1(), " in the model cache: ", error.code().message(),
         "; HF_HOME chooses another place");
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Network) throw;
    fail(ErrorCode::Network, "cannot download ", id, ": ", error.what(),
         "; to use a local folder, pass --model DIR (`quaver bench` needs no download)");
  }
}

}  // namespace quaver
