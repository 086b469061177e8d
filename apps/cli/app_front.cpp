#include "app_front.h"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <semaphore>
#include <thread>

#include "console.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/process.h"
#include "core/scratch.h"

namespace quaver::cli {
namespace {

// apps/desktop/window.cpp describes the lines.
class WindowFront final : public AppFront {
 public:
  WindowFront() : window_({std::filesystem::read_symlink("/proc/self/exe").replace_filename("quaver-window")}) {
    if (window_.read_line() != "open") fail(ErrorCode::Io, "quaver-window did not start");
    std::thread([this] {
      while (window_.read_line()) retries_.release();
      // Loading cannot be interrupted, and nothing is lost: a download resumes, and files are written whole.
      ScratchPath::remove_all();
      if (window_.succeeds()) std::_Exit(EXIT_SUCCESS);
      note("quaver: the window failed; `quaver app --browser` needs none");
      std::_Exit(EXIT_FAILURE);
    }).detach();
  }

  void show_step(const std::string& step) override { window_.write(json_line({{"step", step}})); }

  void show_download(const DownloadProgress& progress) override {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_shown_ < std::chrono::milliseconds(100)) return;
    last_shown_ = now;
    window_.write(json_line({{"step", "Downloading the model"},
                             {"id", progress.model},
                             {"done_bytes", progress.done_bytes},
                             {"total_bytes", progress.total_bytes}}));
  }

  void show_studio(const std::string& url) override { window_.write(url + '\n'); }

  bool offer_retry(const std::string& error) override {
    note("quaver: " + error);
    window_.write(json_line({{"step", "Quaver could not start"}, {"error", error}}));
    retries_.acquire();
    return true;
  }

 private:
  Dialogue window_;
  std::counting_semaphore<> retries_{0};
  std::chrono::steady_clock::time_point last_shown_;
};

class BrowserFront final : public AppFront {
 public:
  void show_step(const std::string& step) override { show_progress(step); }

  // The browser is given a file that only this user can read, and that leads it on.
  void show_studio(const std::string& url) override {
    const std::string page = folder_.emplace().path() / "studio.html";
    std::ofstream file(page);
    file << R"(<!doctype html><meta http-equiv="refresh" content="0;url=)" << url << "\">\n";
    if (!file.flush()) fail(ErrorCode::Io, "cannot write ", page);
    note(concat("If no browser opens, open ", page, " in one. Ctrl-C stops Quaver."));
    // The opener may last as long as the browser does.
    std::thread([page] {
      try {
        run_process({opener, page});
      } catch (const Error& error) {
        note(concat("quaver: ", error.what()));
      }
    }).detach();
  }

 private:
#ifdef __APPLE__
  static constexpr const char* opener = "open";
#else
  static constexpr const char* opener = "xdg-open";
#endif
  std::optional<TemporaryFolder> folder_;
};

}  // namespace

std::unique_ptr<AppFront> open_app_front(bool browser) {
  try {
    if (!browser) return std::make_unique<WindowFront>();
  } catch (const std::exception& error) {
    note(concat("quaver: using the browser, as there is no window: ", error.what()));
  }
  return std::make_unique<BrowserFront>();
}

}  // namespace quaver::cli
