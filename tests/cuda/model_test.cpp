// The tiny model, teacher-forced, against the CPU back end.

#include <gtest/gtest.h>

#include "backend/cpu/cpu_backend.h"
#include "core/scratch.h"
#include "cuda/cases.h"
#include "engine/self_check.h"
#include "formats/safetensors.h"
#include "model/codec.h"
#include "model/voice_model.h"
#include "test_model/test_model.h"

namespace quaver::cuda {
namespace {

struct Tolerances {
  double logits = 0;
  double samples = 0;
};

void expect_as_on_the_cpu(const char* size, Precision precision, Kernels kernels, Tolerances tolerances) {
  const TemporaryFolder folder;
  make_test_model(folder.path(), {.size = size});
  const std::filesystem::path codec_folder = folder.path() / "speech_tokenizer";
  const ModelConfig config = read_model_config(folder.path());
  const SafetensorsFile voice(folder.path() / "model.safetensors");
  const SafetensorsFile codec(codec_folder / "model.safetensors");
  const auto load = [&](Backend& backend) {
    return CheckedModel{
        &backend, backend.load(describe_voice_model(config, voice, precision, self_check_rows, 1)),
        backend.load(describe_codec(read_codec_config(codec_folder), codec, precision, self_check_rows))};
  };

  CudaBackend gpu(suite_options(kernels));
  cpu::CpuBackend cpu(cpu::supported_instruction_sets().back(), 1);
  const Differences differences = compare_backends(config, load(gpu), load(cpu));
  EXPECT_LE(differences.talker, tolerances.logits);
  EXPECT_LE(differences.predictor, tolerances.logits);
  EXPECT_LE(differences.greedy, tolerances.logits);
  EXPECT_LE(differences.codec, tolerances.samples);
}

TEST(TinyModel, InFloat32) { expect_as_on_the_cpu("tiny-wide", Precision::F32, Kernels::Plain, {5e-5, 5e-5}); }
TEST(TinyModel, InBfloat16) { expect_as_on_the_cpu("tiny", Precision::Bf16, Kernels::LargeTiles, {0.03, 0.03}); }
// The CPU rounds the inputs of a product to 8 bits too, and CUDA only the weights.
TEST(TinyModel, In8Bits) { expect_as_on_the_cpu("tiny", Precision::Q8, Kernels::Thin, {0.15, 0.03}); }

}  // namespace
}  // namespace quaver::cuda
