#include "load/client.h"

#include <curl/curl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <limits>
#include <system_error>
#include <unordered_map>

#include "core/certificates.h"
#include "core/clock.h"
#include "core/fail.h"
#include "core/system.h"

namespace quaver::load {
namespace {

constexpr std::size_t max_refusal_bytes = 300;
// libcurl would otherwise close idle connections whenever the load dips.
constexpr long max_connections = 1'000'000;

void check(CURLMcode result) {
  if (result != CURLM_OK) fail(ErrorCode::Network, "libcurl failed: ", curl_multi_strerror(result));
}

class Transfer {
 public:
  Transfer(const ClientSettings& settings, curl_slist* headers, const std::string& json,
           std::unique_ptr<Exchange> exchange)
      : exchange_(std::move(exchange)) {
    set(CURLOPT_URL, settings.url.c_str());
    set(CURLOPT_PROXY, "");  // a proxy from the environment would be measured too
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_USERAGENT, "quaver");
    set(CURLOPT_HTTPHEADER, headers);
    set(CURLOPT_COPYPOSTFIELDS, json.c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    if (const char* file = certificate_file()) set(CURLOPT_CAINFO, file);
    set(CURLOPT_TIMEOUT_MS, std::lround(std::ceil(1000 * settings.timeout_seconds)));
    set(CURLOPT_PREREQFUNCTION, &on_connected);
    set(CURLOPT_PREREQDATA, this);
    set(CURLOPT_WRITEFUNCTION, &on_body);
    set(CURLOPT_WRITEDATA, this);
  }

  [[nodiscard]] CURL* handle() const { return curl_.get(); }

  void end(CURLcode result) {
    const double time = steady_seconds();
    try {
      if (thrown_) std::rethrow_exception(thrown_);
    } catch (const Error& error) {
      return exchange_->on_end(time, error.what());
    }
    exchange_->on_end(time, failure(result));
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode result = curl_easy_setopt(handle(), option, value);
    if (result != CURLE_OK) fail(ErrorCode::Network, "libcurl refused an option: ", curl_easy_strerror(result));
  }

  [[nodiscard]] long number(CURLINFO name) const {
    long value = 0;
    curl_easy_getinfo(handle(), name, &value);
    return value;
  }

  [[nodiscard]] const char* header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(handle(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : nullptr;
  }

  [[nodiscard]] std::string failure(CURLcode result) const {
    const long status = number(CURLINFO_RESPONSE_CODE);
    if (status >= 300) return concat("HTTP ", status, refusal_.empty() ? "" : ": ", refusal_);
    if (result == CURLE_OK) return {};
    if (result == CURLE_OPERATION_TIMEDOUT) return "timed out";
    if (result == CURLE_PARTIAL_FILE) return "the response was cut off";
    const int cause = static_cast<int>(number(CURLINFO_OS_ERRNO));
    return curl_easy_strerror(result) + (cause == 0 ? "" : ": " + std::generic_category().message(cause));
  }

  void deliver(std::string_view bytes) {
    const double time = steady_seconds();
    if (!accepted_) {
      if (number(CURLINFO_RESPONSE_CODE) >= 300) {
        refusal_ += bytes.substr(0, max_refusal_bytes - refusal_.size());
        return;
      }
      accepted_ = true;
      ResponseHead head;
      if (const char* type = header("content-type")) head.content_type = type;
      for (const char* name : {"x-sample-rate", "x-audio-sample-rate"}) {
        if (const char* rate = header(name)) head.sample_rate = std::atoi(rate);
      }
      exchange_->on_head(head);
    }
    exchange_->on_body(time, bytes);
  }

  static int on_connected(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) {
    static_cast<Transfer*>(self)->exchange_->on_send(steady_seconds());
    return CURL_PREREQFUNC_OK;
  }

  // An exception must not pass through libcurl.
  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.deliver({data, size});
      return size;
    } catch (...) {
      transfer.thrown_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  std::unique_ptr<Exchange> exchange_;
  bool accepted_ = false;
  std::string refusal_;
  std::exception_ptr thrown_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

class Client::Loop {
 public:
  explicit Loop(ClientSettings settings) : settings_(std::move(settings)) {
    add_header("Content-Type: application/json");
    add_header("Expect:");
    if (!settings_.api_key.empty()) add_header("Authorization: Bearer " + settings_.api_key);
    check(curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &on_socket));
    check(curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this));
    check(curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, max_connections));
    check(curl_multi_setopt(multi_.get(), CURLMOPT_PIPELINING, static_cast<long>(CURLPIPE_NOTHING)));
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() {
    transfers_.clear();
    multi_.reset();
  }

  void post(const std::string& json, std::unique_ptr<Exchange> exchange) {
    auto transfer = std::make_unique<Transfer>(settings_, headers_.get(), json, std::move(exchange));
    CURL* handle = transfer->handle();
    transfers_.emplace(handle, std::move(transfer));
    check(curl_multi_add_handle(multi_.get(), handle));
  }

  void poll(double deadline) {
    const double wait = std::clamp(std::min(deadline - steady_seconds(), seconds_to_timer()), 0.0, 0.5);
    for (const SocketWatcher::Socket& socket : sockets_.wait(wait)) {
      act(socket.descriptor, (socket.reads ? CURL_CSELECT_IN : 0) | (socket.writes ? CURL_CSELECT_OUT : 0));
    }
    if (seconds_to_timer() == 0) act(CURL_SOCKET_TIMEOUT, 0);

    int left = 0;
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      const CURLcode result = message->data.result;
      const auto finished = transfers_.extract(message->easy_handle);
      check(curl_multi_remove_handle(multi_.get(), finished.key()));
      finished.mapped()->end(result);
    }
  }

  [[nodiscard]] std::size_t in_flight() const { return transfers_.size(); }

 private:
  void add_header(const std::string& line) { headers_.reset(curl_slist_append(headers_.release(), line.c_str())); }

  [[nodiscard]] double seconds_to_timer() const {
    long milliseconds = -1;
    check(curl_multi_timeout(multi_.get(), &milliseconds));
    return milliseconds < 0 ? never : static_cast<double>(milliseconds) / 1000;
  }

  void act(curl_socket_t socket, int readiness) {
    int running = 0;
    check(curl_multi_socket_action(multi_.get(), socket, readiness, &running));
  }

  static int on_socket(CURL* /*transfer*/, curl_socket_t socket, int wanted, void* self, void* /*socket_data*/) {
    const auto wants = [&](int direction) { return wanted != CURL_POLL_REMOVE && (wanted & direction) != 0; };
    return static_cast<Loop*>(self)->sockets_.watch({socket, wants(CURL_POLL_IN), wants(CURL_POLL_OUT)}) ? 0 : -1;
  }

  ClientSettings settings_;
  SocketWatcher sockets_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unordered_map<CURL*, std::unique_ptr<Transfer>> transfers_;
};

std::string speech_url(const std::string& address) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
    return std::string(text != nullptr ? text : "");
  };
  const std::string full = address.find("://") == std::string::npos ? "http://" + address : address;
  if (curl_url_set(url.get(), CURLUPART_URL, full.c_str(), 0) != CURLUE_OK ||
      (part(CURLUPART_SCHEME) != "http" && part(CURLUPART_SCHEME) != "https")) {
    fail(ErrorCode::InvalidArgument, "expected an address such as http://127.0.0.1:8000, got \"", address, "\"");
  }
  // The URL goes into reports, which get passed around.
  if (!part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty()) {
    fail(ErrorCode::InvalidArgument, "expected an address without a user name or password");
  }
  std::string path = part(CURLUPART_PATH);
  while (path.ends_with('/')) path.pop_back();
  if (!path.ends_with("/audio/speech")) path += path.ends_with("/v1") ? "/audio/speech" : "/v1/audio/speech";
  curl_url_set(url.get(), CURLUPART_PATH, path.c_str(), 0);
  return part(CURLUPART_URL);
}

Client::Client(const ClientSettings& settings) {
  if (!std::ranges::all_of(settings.api_key, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    fail(ErrorCode::InvalidArgument, "expected an API key of printable ASCII characters without spaces");
  }
  [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT);
  allow_many_sockets();
  loop_ = std::make_unique<Loop>(settings);
}

Client::~Client() = default;

void Client::post(const std::string& json, std::unique_ptr<Exchange> exchange) {
  loop_->post(json, std::move(exchange));
}

void Client::poll(double deadline) { loop_->poll(deadline); }

std::size_t Client::in_flight() const { return loop_->in_flight(); }

}  // namespace quaver::load
