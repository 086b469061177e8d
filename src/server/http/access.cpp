#include "server/http/access.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "core/fail.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

// In lower case, without its port, brackets or final dot.
std::string host_name(std::string_view host) {
  std::string name =
      lower_case(host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
  if (name.ends_with('.')) name.pop_back();
  return name;
}

bool is_address(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 || inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

// A site can point its own name at this machine, and its pages are then of the server's origin. These are the names
// that no site can own.
bool is_private_host(const Settings& settings, const std::string& name) {
  if (is_address(name) || name == "localhost" || name.ends_with(".localhost") || name == "host.docker.internal")
    return true;
  const bool local_network = name.find('.') == name.npos || name.ends_with(".local") || name.ends_with(".internal");
  return (settings.no_api_key && local_network) ||
         std::ranges::any_of(settings.allowed_hosts, [&](const std::string& host) { return host_name(host) == name; });
}

// What follows the scheme, or nothing if there is none.
std::string_view authority(std::string_view origin) {
  const std::size_t mark = origin.find("://");
  return mark == origin.npos ? "" : origin.substr(mark + 3);
}

bool is_allowed_origin(const Settings& settings, const std::string& origin) {
  return std::ranges::any_of(settings.allowed_origins, [&](const std::string& allowed) {
    return allowed == "*" || lower_case(allowed) == origin;
  });
}

}  // namespace

void check_public_host(const Settings& settings, const std::string& host) {
  if (settings.api_key.empty() && !settings.no_api_key) {
    fail(ErrorCode::InvalidArgument, "other machines can reach ", host,
         ": set QUAVER_API_KEY or --api-key, or let anyone in with --no-api-key");
  }
}

void check_access_settings(const Settings& settings) {
  if (!settings.api_key.empty() && settings.no_api_key) {
    fail(ErrorCode::InvalidArgument, "--no-api-key was given together with a key");
  }
  if (!std::ranges::all_of(settings.api_key, [](char byte) { return byte > ' ' && byte <= '~'; })) {
    fail(ErrorCode::InvalidArgument, "the API key must be printable ASCII without spaces");
  }
  for (const std::string& origin : settings.allowed_origins) {
    if (origin != "*" && (authority(origin).empty() || authority(origin).find('/') != origin.npos)) {
      fail(ErrorCode::InvalidArgument, "expected an origin such as https://example.com, got \"", origin, "\"");
    }
  }
  if (std::ranges::count(settings.allowed_origins, "*") > 0 && settings.api_key.empty() && !settings.no_api_key) {
    fail(ErrorCode::InvalidArgument, "the origin * lets every site in: add an API key, or --no-api-key");
  }
}

void check_site(const Settings& settings, const HttpRequest& request) {
  if (!settings.api_key.empty()) return;
  // Every browser names the host.
  if (!request.host.empty() && !is_private_host(settings, host_name(request.host))) {
    throw ApiError(Status::Forbidden, "host_not_allowed",
                   "this Host is not allowed; start the server with --allow-host or with an API key");
  }
  if (!request.origin || is_allowed_origin(settings, *request.origin)) return;
  if (request.host.empty() || authority(*request.origin) != lower_case(request.host)) {
    throw ApiError(Status::Forbidden, "origin_not_allowed",
                   "this Origin is not allowed; start the server with --allow-origin");
  }
}

bool has_key(const Settings& settings, std::string_view authorization) {
  const std::string& key = settings.api_key;
  if (key.empty()) return true;
  const std::string_view scheme = authorization.substr(0, authorization.find(' '));
  const std::string_view token = trim_white_space(authorization.substr(scheme.size()));
  return lower_case(scheme) == "bearer" && token.size() == key.size() &&
         CRYPTO_memcmp(token.data(), key.data(), key.size()) == 0;
}

Headers cors_headers(const Settings& settings, const HttpRequest& request) {
  if (!request.origin || !is_allowed_origin(settings, *request.origin)) return {};
  Headers headers{
      {"Access-Control-Allow-Origin", *request.origin}, {"Access-Control-Expose-Headers", "*"}, {"Vary", "Origin"}};
  if (request.method == "OPTIONS") {
    // The wildcard does not cover Authorization.
    headers.emplace_back("Access-Control-Allow-Headers", "Authorization, *");
    headers.emplace_back("Access-Control-Allow-Methods", "GET, POST, DELETE");
    headers.emplace_back("Access-Control-Max-Age", "600");
  }
  return headers;
}

}  // namespace quaver::server
