#include "hub/mock_hub.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/scratch.h"
#include "hub/checksum.h"
#include "support/testing.h"

namespace quaver {
namespace {

// Empty if `before` does not occur.
std::string between(const std::string& text, const std::string& before, char after) {
  const std::size_t found = text.find(before);
  if (found == std::string::npos) return "";
  const std::size_t start = found + before.size();
  return text.substr(start, text.find(after, start) - start);
}

bool in_lfs(const std::string& path) { return path.ends_with(".safetensors"); }

}  // namespace

MockHub::MockHub(Files files) : files_(std::move(files)), listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 || getsockname(listener_, generic, &size) != 0) {
    fail(ErrorCode::Io, "cannot listen on a loopback port");
  }
  url_ = concat("http://127.0.0.1:", ntohs(address.sin_port));
  setenv("no_proxy", "127.0.0.1", 1);
  thread_ = std::thread([this] {
    for (int connection = 0; (connection = accept(listener_, nullptr, nullptr)) >= 0; close(connection)) {
      serve(connection);
    }
  });
}

MockHub::~MockHub() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void MockHub::tamper(const std::string& suffix, Tamper change) {
  const std::scoped_lock lock(mutex_);
  changes_[suffix] = std::move(change);
}

std::vector<MockHub::Request> MockHub::requests(const std::string& part) {
  const std::scoped_lock lock(mutex_);
  std::vector<Request> found = requests_;
  std::erase_if(found, [&](const Request& request) { return request.path.find(part) == std::string::npos; });
  return found;
}

std::string MockHub::hash(const std::string& path) const {
  const TemporaryFolder folder;
  write_file(folder.path() / "blob", files_.at(path));
  return hash_file(folder.path() / "blob", in_lfs(path) ? HashKind::Sha256 : HashKind::GitSha1);
}

void MockHub::serve(int connection) {
  std::string head;
  char byte = 0;
  while (!head.ends_with("\r\n\r\n") && read(connection, &byte, 1) == 1) head += byte;
  const Request request{between(head, "GET ", ' '), between(head, "Range: bytes=", '\r'),
                        between(head, "Authorization: ", '\r')};
  Reply reply = answer(request);
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    for (const auto& [suffix, change] : changes_) {
      if (request.path.ends_with(suffix)) change(request, reply);
    }
  }
  if (reply.stall && read(connection, &byte, 1) <= 0) return;
  const std::string bytes =
      concat("HTTP/1.1 ", reply.status, " Mock\r\nConnection: close\r\nContent-Length: ", reply.body.size(),
             reply.location.empty() ? "" : "\r\nLocation: " + reply.location, "\r\n\r\n",
             reply.body.substr(0, reply.cut_after));
  send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

MockHub::Reply MockHub::answer(const Request& request) const {
  if (request.path.ends_with("/revision/main")) return {.body = nlohmann::json{{"sha", commit}}.dump()};
  if (request.path.starts_with("/api/")) return {.body = tree(between(request.path, concat(commit, "/"), '?'))};
  const auto file = files_.find(between(request.path, concat("/resolve/", commit, "/"), '?'));
  if (file == files_.end()) return {.status = 404};
  if (request.range.empty()) return {.body = file->second};
  return {.status = 206, .body = file->second.substr(std::stoul(request.range))};
}

std::string MockHub::tree(const std::string& folder) const {
  std::map<std::string, nlohmann::json> entries;
  for (const auto& [path, bytes] : files_) {
    const std::filesystem::path parent = std::filesystem::path(path).parent_path();
    if (parent == folder) {
      const nlohmann::json blob = {{"oid", hash(path)}, {"size", bytes.size()}};
      entries[path] = in_lfs(path) ? nlohmann::json{{"oid", commit}, {"size", bytes.size()}, {"lfs", blob}} : blob;
      entries[path].update({{"type", "file"}, {"path", path}});
    } else if (folder.empty()) {
      entries[parent] = {{"type", "directory"}, {"path", parent}};
    }
  }
  nlohmann::json list = nlohmann::json::array();
  for (const auto& [path, entry] : entries) list.push_back(entry);
  return list.dump();
}

}  // namespace quaver
