#pragma once

#include <memory>
#include <string>

#include "quaver/options.h"

namespace quaver::cli {

// What the user of `quaver app` looks at.
class AppFront {
 public:
  virtual ~AppFront() = default;
  virtual void show_step(const std::string& step) = 0;
  virtual void show_download(const DownloadProgress& /*progress*/) {}
  // `url` holds the key, so it must reach no command line.
  virtual void show_studio(const std::string& url) = 0;
  // True once the user asks for another try, and false if there is no way to ask.
  virtual bool offer_retry(const std::string& /*error*/) { return false; }
};

// A window, whose closing ends this process; or where none opens, the terminal and then the default browser.
std::unique_ptr<AppFront> open_app_front(bool browser);

}  // namespace quaver::cli
