#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "hub/settings.h"

namespace quaver {

using ReceiveBytes = std::function<void(std::string_view bytes)>;

// Gives `receive` the body of `path` on the hub from byte `first` onward, each byte once and in order, across any
// retries. A failure, or a body of more than `max_bytes`, is a Network error. `receive` also gets no
// bytes at least once a second, so that it can end a stalled transfer by throwing.
void http_get(const HubSettings& settings, const std::string& path, std::uint64_t first, std::uint64_t max_bytes,
              const ReceiveBytes& receive);

}  // namespace quaver
