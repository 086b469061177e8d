#include "server/recordings.h"

#include <curl/curl.h>
#include <openssl/evp.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <mutex>

#include "core/certificates.h"
#include "core/fail.h"
#include "core/files.h"
#include "quaver/voice.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

namespace fs = std::filesystem;

constexpr long fetch_seconds = 15;

[[noreturn]] void refuse(const Field& field, const std::string& reason, const char* code = "invalid_request") {
  throw ApiError(Status::BadRequest, code, concat(field.name(), ": ", reason), std::string(field.name()));
}

// Either alphabet, with or without padding and line breaks.
std::string decode_data_url(const Field& field) {
  constexpr std::string_view mark = ";base64,";
  const std::size_t start = field.text().find(mark);
  if (start == std::string::npos) refuse(field, "expected a data URL in base64, as in data:audio/wav;base64,UklGR...");
  std::string digits = field.text().substr(start + mark.size());
  std::erase_if(digits, [](char byte) { return byte == '\n' || byte == '\r'; });
  digits.erase(digits.find_last_not_of('=') + 1);
  std::ranges::replace(digits, '-', '+');
  std::ranges::replace(digits, '_', '/');
  const std::size_t size = digits.size() * 3 / 4;
  digits.append((4 - digits.size() % 4) % 4, '=');
  std::string bytes(digits.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(digits.data()),
                      static_cast<int>(digits.size())) != std::ssize(bytes)) {
    refuse(field, "the data URL is not valid base64");
  }
  bytes.resize(size);
  return bytes;
}

// libcurl both judges and fetches it, so the two cannot read it differently.
class Url {
 public:
  explicit Url(const Field& field) {
    const std::string& text = field.text();
    if (text.find('\0') != text.npos ||
        curl_url_set(get(), CURLUPART_URL, text.c_str(), CURLU_ALLOW_SPACE) != CURLUE_OK) {
      refuse(field, "expected a data URL, as in data:audio/wav;base64,UklGR...");
    }
  }

  [[nodiscard]] CURLU* get() const { return url_.get(); }
  // Empty if it has none.
  [[nodiscard]] std::string part(CURLUPart which, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(get(), which, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return text != nullptr ? text : "";
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

bool is_allowed_host(const Settings& settings, const Url& url) {
  const std::string host = lower_case(url.part(CURLUPART_HOST));
  const bool usual_port = url.part(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT).empty();
  return std::ranges::any_of(settings.media_hosts, [&](const std::string& allowed) {
    const std::string name = lower_case(allowed);
    return (usual_port && name == host) || name == host + ':' + url.part(CURLUPART_PORT, CURLU_DEFAULT_PORT);
  });
}

// A redirect is not followed, as it could lead to a host that is not allowed.
std::string fetch(const Settings& settings, const Field& field, const Url& url) {
  if (!is_allowed_host(settings, url)) {
    refuse(field, "the server may not fetch from this host; send a data URL, or start it with --allow-media-host",
           "media_not_allowed");
  }
  struct Body {
    std::size_t most;
    std::string bytes;
  } body{settings.limits.upload_bytes};
  const curl_write_callback receive = [](char* data, std::size_t /*one*/, std::size_t size, void* target) {
    Body& received = *static_cast<Body*>(target);
    return received.bytes.append(data, size).size() > received.most ? 0 : size;
  };
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_CURLU, url.get());
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "quaver");
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, fetch_seconds);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  if (const char* file = certificate_file()) curl_easy_setopt(curl.get(), CURLOPT_CAINFO, file);
  const CURLcode result = curl_easy_perform(curl.get());
  if (body.bytes.size() > body.most) refuse(field, concat("a recording holds ", body.most, " bytes at most"));
  if (result != CURLE_OK) refuse(field, concat("cannot fetch it: ", curl_easy_strerror(result)));
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) refuse(field, concat("cannot fetch it: its server answered HTTP ", status));
  return std::move(body.bytes);
}

// One answer for every path that cannot be had, so that a client learns nothing of what lies outside.
std::string read_allowed_file(const Settings& settings, const Field& field, const std::string& name) {
  std::error_code error;
  const fs::path path = fs::canonical(name, error);
  const auto holds_it = [&](const std::string& allowed) {
    const fs::path folder = fs::canonical(allowed);
    return std::ranges::mismatch(folder, path).in1 == folder.end();
  };
  if (error || std::ranges::none_of(settings.media_dirs, holds_it) || !fs::is_regular_file(path)) {
    refuse(field, "no such file is open to the server; send a data URL, or start it with --allow-media-dir",
           "media_not_allowed");
  }
  const MappedFile file(path, ErrorCode::InvalidArgument);
  const std::size_t most = settings.limits.upload_bytes;
  if (file.text().size() > most) refuse(field, concat("a recording holds ", most, " bytes at most"));
  return std::string(file.text());
}

std::string bytes_at(const Settings& settings, const Field& field) {
  if (field.text().starts_with("data:")) return decode_data_url(field);
  if (field.text().starts_with('/')) return read_allowed_file(settings, field, field.text());
  const Url url(field);
  const std::string scheme = url.part(CURLUPART_SCHEME);
  if (scheme == "file") return read_allowed_file(settings, field, url.part(CURLUPART_PATH, CURLU_URLDECODE));
  if (scheme != "http" && scheme != "https") refuse(field, "expected a data, http, https or file URL");
  return fetch(settings, field, url);
}

}  // namespace

void check_media_settings(const Settings& settings) {
  for (const std::string& folder : settings.media_dirs) {
    if (!fs::is_directory(folder)) fail(ErrorCode::InvalidArgument, "there is no media folder \"", folder, "\"");
  }
  for (const std::string& host : settings.media_hosts) {
    if (host.find_first_of("/*") != host.npos) {
      fail(ErrorCode::InvalidArgument, "expected a media host such as example.com:8080, got \"", host, "\"");
    }
  }
}

std::vector<float> decode_upload(std::string_view bytes, const std::string& field) {
  // One at a time, so that a burst of uploads leaves the processor to the streams.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  try {
    return decode_recording(bytes, field);
  } catch (const Error& error) {
    throw bad_request(error.what(), field);
  }
}

std::vector<float> load_recording(const Settings& settings, const Field& address) {
  return decode_upload(bytes_at(settings, address), std::string(address.name()));
}

}  // namespace quaver::server
