#pragma once

#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "core/fail.h"

namespace quaver::fuzz {

// Each one that is constructed can be chosen by its name.
struct Target {
  using Run = void(std::string_view input);
  using Seeds = std::vector<std::string>();

  Target(const char* name, Run* run_one, Seeds* make_seeds);

  Run* run;
  Seeds* seeds;
};

template <class... Parts>
void check(bool holds, const Parts&... what) {
  if (holds) return;
  std::cerr << "Not true: " << concat(what...) << '\n';
  std::abort();
}

// False if the input is refused, which must be with this code and in one line. Any other exception is a finding.
template <class Read>
bool accepts(ErrorCode code, const Read& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    check(error.code() == code, "the error has the promised code: ", message);
    check(message.find_first_of("\r\n\x1B") == std::string_view::npos, "the error is one plain line: ", message);
    return false;
  }
}

// Takes a choice from the front of the input.
inline unsigned take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

}  // namespace quaver::fuzz
