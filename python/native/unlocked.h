#pragma once

#include <Python.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace quaver::python {

// Releases the GIL for a scope, in a way that a daemon thread survives when the interpreter exits.
class Unlocked {
 public:
  Unlocked() : state_((++busy, PyEval_SaveThread())) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    --busy;
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // An exiting Python ends the thread by unwinding it, which would abort the process from a destructor.
      for (;;) pause();
    }
  }

  // exit() destroys static objects that such a scope may be using, so it first waits for those that are open. Being
  // registered as the interpreter ends, the wait comes before them all.
  static void delay_exit() {
    Py_AtExit([] {
      std::atexit([] {
        // A scope that takes longer is waiting for the network.
        const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(10);
        while (busy > 0 && std::chrono::steady_clock::now() < patience) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
      });
    });
  }

 private:
  static inline std::atomic<int> busy = 0;
  PyThreadState* state_;
};

template <class Work>
auto unlocked(const Work& work) {
  const Unlocked scope;
  return work();
}

}  // namespace quaver::python
