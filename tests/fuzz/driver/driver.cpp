// QUAVER_FUZZ=NAME PROGRAM [FOLDER | FILE...] [libFuzzer's options]
//
// The target's seeds are written into FOLDER, and the fuzzer adds what it finds. A FILE is run once.

#include "fuzz/fuzz.h"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>

namespace quaver::fuzz {
namespace {

std::map<std::string, const Target*>& targets() {
  static std::map<std::string, const Target*> all;
  return all;
}

const Target& chosen() {
  static const Target* const target = [] {
    const char* name = std::getenv("QUAVER_FUZZ");
    check(name != nullptr && targets().contains(name), "QUAVER_FUZZ names a target of this program");
    return targets().at(name);
  }();
  return *target;
}

}  // namespace

Target::Target(const char* name, Run* run_one, Seeds* make_seeds) : run(run_one), seeds(make_seeds) {
  targets()[name] = this;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::filesystem::path folder = *count > 1 ? (*arguments)[1] : "";
  if (!is_directory(folder)) return 0;
  int number = 0;
  for (const std::string& seed : chosen().seeds()) std::ofstream(folder / concat("seed-", ++number)) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen().run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace quaver::fuzz
