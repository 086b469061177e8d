#pragma once

#include <cstdlib>

namespace quaver {

// The certificates to trust, or null for the system's. libcurl does not read OpenSSL's variable by itself.
inline const char* certificate_file() {
  const char* file = std::getenv("SSL_CERT_FILE");
  return file != nullptr && *file != '\0' ? file : nullptr;
}

}  // namespace quaver
