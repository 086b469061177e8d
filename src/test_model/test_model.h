#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace quaver {

// 26 tokens, in the published vocabulary and in the generated one.
inline constexpr std::string_view bench_text =
    "The ferry leaves the northern harbour at dawn, so bring a warm coat, something to read, and enough bread for two "
    "days.";

enum class Ending {
  // The end token is never chosen, so the frame limit sets the length.
  Never,
  // Code 0 is echo_code() of the token on the text track, sampled or greedy. The end of the text, and the padding after
  // it, give the end token as soon as it is allowed. So n tokens make max(n, 2) frames in the streaming layout, and any
  // text makes two in the whole-text layout, which is an early end unless it is raw or has under five tokens. The echo
  // drowns the code predictor's spike.
  Echo,
};

constexpr std::int32_t echo_code(std::int32_t token) { return token % 256; }

struct TestModelOptions {
  // 0.6b and 1.7b have the published tensors and ids. tiny and tiny-wide are built like them, in that order, but share
  // few sizes, counts or ids with them: only 16 codes and 1,920 samples a frame can be relied on.
  std::string size = "tiny";
  std::string type = "custom_voice";  // or voice_design, base
  std::uint64_t seed = 0;
  Ending ending = Ending::Never;
  // Full sizes only: a folder whose vocab.json and merges.txt replace the generated ones.
  std::filesystem::path tokenizer_dir;
};

// Writes a checkpoint of random weights in the official layout. It speaks noise. The same options give the same bytes
// on every machine. `folder` must be empty or absent, and is left as it was on failure.
void make_test_model(const std::filesystem::path& folder, const TestModelOptions& options = {});

}  // namespace quaver
