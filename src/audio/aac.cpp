#include <vo-aacenc/cmnMemory.h>
#include <vo-aacenc/voAAC.h>

#include <algorithm>
#include <array>

#include "audio/codecs.h"
#include "audio/framed_encoder.h"
#include "core/fail.h"

namespace quaver {
namespace {

constexpr int aac_frame_samples = 1024;
// How late a sample comes out of a decoder. ADTS cannot say so, so a stream opens with this much silence.
constexpr int late_samples = 1600;

void check_aac(VO_U32 result) {
  if (result != VO_ERR_NONE) fail(ErrorCode::Io, "the AAC encoder failed with code ", result);
}

VO_AUDIO_CODECAPI load_functions() {
  VO_AUDIO_CODECAPI functions{};
  check_aac(voGetAACEncAPI(&functions));
  return functions;
}

class AacEncoder final : public FramedEncoder {
 public:
  explicit AacEncoder(int sample_rate) : FramedEncoder(aac_frame_samples) {
    VO_HANDLE handle = nullptr;
    VO_CODEC_INIT_USERDATA setup{.memflag = VO_IMF_USERMEMOPERATOR, .memData = &memory_};
    check_aac(functions_.Init(&handle, VO_AUDIO_CodingAAC, &setup));
    handle_.reset(handle);
    AACENC_PARAM settings{
        .sampleRate = sample_rate, .bitRate = std::min(3 * sample_rate, 96000), .nChannels = 1, .adtsUsed = 1};
    check_aac(functions_.SetParam(handle, VO_PID_AAC_ENCPARAM, &settings));
  }

 private:
  [[nodiscard]] std::size_t lookahead_samples() const override { return late_samples; }

  std::string encode_frame(std::span<std::int16_t> frame, std::size_t /*used_samples*/, bool /*is_last*/) override {
    std::array<unsigned char, 2048> bytes;
    VO_CODECBUFFER input{.Buffer = reinterpret_cast<unsigned char*>(frame.data()), .Length = frame.size_bytes()};
    VO_CODECBUFFER output{.Buffer = bytes.data(), .Length = bytes.size()};
    VO_AUDIO_OUTPUTINFO unused{};
    check_aac(functions_.SetInputData(handle_.get(), &input));
    check_aac(functions_.GetOutputData(handle_.get(), &output, &unused));
    return {bytes.begin(), bytes.begin() + output.Length};
  }

  VO_MEM_OPERATOR memory_{
      .Alloc = cmnMemAlloc, .Free = cmnMemFree, .Set = cmnMemSet, .Copy = cmnMemCopy, .Check = cmnMemCheck};
  VO_AUDIO_CODECAPI functions_ = load_functions();
  std::unique_ptr<void, VO_U32 (*)(VO_HANDLE)> handle_{nullptr, functions_.Uninit};
};

}  // namespace

std::unique_ptr<Encoder> make_aac_encoder(int sample_rate, Delivery /*delivery*/) {
  return std::make_unique<AacEncoder>(sample_rate);
}

double aac_delay_seconds(int sample_rate) {
  return static_cast<double>(aac_frame_samples + late_samples) / sample_rate;
}

}  // namespace quaver
