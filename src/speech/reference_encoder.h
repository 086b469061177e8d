#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "quaver/voice.h"
#include "speech/checkpoint.h"

namespace quaver {

// A checkpoint's codec encoder and speaker encoder, in float32 on a CPU back end of their own. Each is loaded on its
// first use. Any thread may call it; recordings are encoded one at a time.
class ReferenceEncoder {
 public:
  ReferenceEncoder(const Checkpoint& checkpoint, int threads);
  ReferenceEncoder(const ReferenceEncoder&) = delete;
  ReferenceEncoder& operator=(const ReferenceEncoder&) = delete;
  ~ReferenceEncoder();

  // Of a sample of every matrix in both encoders. This and encode() need a base model.
  [[nodiscard]] const std::string& fingerprint() const;

  // `pause`, if there is one, is called after about every 20 ms of work, and may throw to abandon it. Unless
  // they are raw, the codes end in half a second of silence.
  ReferenceEncoding encode(std::span<const float> samples, bool with_codes, const std::function<void()>& pause,
                           bool raw = false);
  std::vector<std::int32_t> codes(std::span<const float> samples);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// In place of any that the same encoders made.
Reference with_encoding(Reference reference, ReferenceEncoding encoding);

}  // namespace quaver
