#pragma once

#include <stdexcept>
#include <string>

namespace quaver {

enum class ErrorCode {
  InvalidArgument,  // the caller asked for something that cannot be done
  BadModel,         // a checkpoint is missing, damaged or of another kind
  Io,               // a file or the sound device could not be read or written
  Network,          // the model hub could not be reached, or refused
  Device,           // the processor cannot run the model
  Numerics,         // the model produced a value that is not a number
  Overloaded,       // a stream waited too long for its turn
  BadSpeech,        // the model fell silent, looped or stopped far too early
};

// The one exception type of the library. what() is a single line, fit to show to a user.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace quaver
