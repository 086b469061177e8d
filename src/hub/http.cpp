#include "hub/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <thread>

#include "core/certificates.h"
#include "core/fail.h"

namespace quaver {
namespace {

// In a row: an attempt that brings new bytes starts the count again.
constexpr int max_retries = 3;

struct Failure {
  std::string reason;
  bool worth_retrying = false;
};

Failure refusal(long status) {
  const std::string answer = concat("the hub answered HTTP ", status);
  if (status == 401 || status == 403 || status == 404) {
    return {answer + " (check the name; a private or gated model needs HF_TOKEN)"};
  }
  return {answer, status == 408 || status == 429 || status >= 500};
}

// One request, which moves `position` on as it delivers bytes.
class Attempt {
 public:
  Attempt(std::uint64_t& position, std::uint64_t max_bytes, const ReceiveBytes& receive)
      : position_(position), first_(position), max_bytes_(max_bytes), receive_(receive) {}

  std::optional<Failure> run(const HubSettings& settings, const std::string& path) {
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_URL, (settings.endpoint + path).c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "quaver");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, 10L);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(settings.stall_timeout.count()));
    set(CURLOPT_WRITEFUNCTION, &on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &on_tick);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
    if (const char* file = certificate_file()) set(CURLOPT_CAINFO, file);
    if (first_ > 0) set(CURLOPT_RANGE, (std::to_string(first_) + "-").c_str());
    if (!settings.token.empty()) {
      // libcurl withholds this from any other host, port or scheme that a redirect leads to.
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, settings.token.c_str());
    }

    const CURLcode result = curl_easy_perform(curl_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (result == CURLE_OK) return std::nullopt;
    if (result == CURLE_HTTP_RETURNED_ERROR) return refusal(status());
    return Failure{message_[0] != '\0' ? message_.data() : curl_easy_strerror(result), true};
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode result = curl_easy_setopt(curl_.get(), option, value);
    if (result != CURLE_OK) fail(ErrorCode::Network, "libcurl refused an option: ", curl_easy_strerror(result));
  }

  [[nodiscard]] long status() const {
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  void deliver(std::string_view bytes) {
    // A server that ignores Range sends the whole body.
    if (status() != 206) {
      const std::uint64_t repeated = std::min<std::uint64_t>(bytes.size(), first_ - skipped_);
      skipped_ += repeated;
      bytes.remove_prefix(repeated);
    }
    position_ += bytes.size();
    if (position_ > max_bytes_) fail(ErrorCode::Network, "the hub sent more than the ", max_bytes_, " bytes expected");
    receive_(bytes);
  }

  // An exception must not pass through libcurl.
  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    Attempt& attempt = *static_cast<Attempt*>(self);
    try {
      attempt.deliver({data, size});
      return size;
    } catch (...) {
      attempt.thrown_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  static int on_tick(void* self, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*up*/, curl_off_t /*sent*/) {
    char none = 0;
    return on_body(&none, 1, 0, self) == 0 ? 0 : 1;
  }

  std::uint64_t& position_;
  std::uint64_t first_;
  std::uint64_t max_bytes_;
  std::uint64_t skipped_ = 0;
  const ReceiveBytes& receive_;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

void http_get(const HubSettings& settings, const std::string& path, std::uint64_t first, std::uint64_t max_bytes,
              const ReceiveBytes& receive) {
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  std::uint64_t position = first;
  for (int retries = 0;; ++retries) {
    const std::uint64_t before = position;
    const std::optional<Failure> failure = Attempt(position, max_bytes, receive).run(settings, path);
    if (!failure) return;
    if (position > before) retries = 0;
    if (!failure->worth_retrying || retries == max_retries) fail(ErrorCode::Network, failure->reason);
    std::this_thread::sleep_for(settings.first_retry_delay * (1 << retries));
  }
}

}  // namespace quaver
