#include "audio/player.h"

#include <alsa/asoundlib.h>
#include <fcntl.h>
#include <portaudio.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/fail.h"

namespace quaver {
namespace {

constexpr double prebuffer_seconds = 0.24;
constexpr double device_buffer_seconds = 0.1;
constexpr std::size_t piece_samples = 2048;  // written between looks at whether to stop

// PortAudio probes every sound system and device that it knows, and the absent ones complain on stderr.
class MutedStandardError {
 public:
  MutedStandardError() {
    const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(null, STDERR_FILENO);
    close(null);
  }
  MutedStandardError(const MutedStandardError&) = delete;
  MutedStandardError& operator=(const MutedStandardError&) = delete;
  ~MutedStandardError() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }

 private:
  int saved_ = dup(STDERR_FILENO);
};

void check_portaudio(PaError error) {
  if (error != paNoError) fail(ErrorCode::Io, "cannot use the sound device (", Pa_GetErrorText(error), ")");
}

void ignore_alsa_message(const char* /*file*/, int /*line*/, const char* /*function*/, int /*error*/,
                         const char* /*format*/, ...) {}

}  // namespace

class Player::Device {
 public:
  explicit Device(int sample_rate) : sample_rate_(sample_rate) {
    snd_lib_error_set_handler(ignore_alsa_message);  // it would print each underrun
    const MutedStandardError muted;
    // PortAudio would abort.
    if (snd_config_update() < 0 || snd_config_search(snd_config, "pcm", nullptr) < 0) {
      fail(ErrorCode::Io, "there is no sound device, as ALSA's configuration defines none");
    }
    check_portaudio(Pa_Initialize());
    const PaStreamParameters output{.device = Pa_GetDefaultOutputDevice(),
                                    .channelCount = 1,
                                    .sampleFormat = paFloat32,
                                    .suggestedLatency = device_buffer_seconds};
    const PaError error = Pa_OpenStream(&stream_, nullptr, &output, sample_rate, paFramesPerBufferUnspecified, paNoFlag,
                                        nullptr, nullptr);
    if (error != paNoError) Pa_Terminate();
    if (output.device == paNoDevice) fail(ErrorCode::Io, "there is no sound device");
    check_portaudio(error);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { Pa_Terminate(); }

  void write(std::span<const float> samples) {
    if (Pa_IsStreamStopped(stream_) == 1) check_portaudio(Pa_StartStream(stream_));
    const PaError error = Pa_WriteStream(stream_, samples.data(), samples.size());
    if (error != paOutputUnderflowed) check_portaudio(error);
  }

  // Stopping an ALSA stream drops what the device still holds, so silence pushes the last sound out first.
  void drain() {
    const double seconds = Pa_GetStreamInfo(stream_)->outputLatency + 2 * device_buffer_seconds;
    write(std::vector<float>(static_cast<std::size_t>(seconds * sample_rate_)));
    check_portaudio(Pa_StopStream(stream_));
  }

 private:
  int sample_rate_;
  PaStream* stream_ = nullptr;
};

Player::Player(int sample_rate)
    : device_(std::make_unique<Device>(sample_rate)),
      prebuffer_samples_(static_cast<std::size_t>(prebuffer_seconds * sample_rate)),
      playing_(std::async(std::launch::async, &Player::play, this)) {}

Player::~Player() {
  stopped_ = true;
  end_input();
}

void Player::write(std::span<const float> samples) {
  if (playing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) playing_.get();  // throws its failure
  const std::scoped_lock lock(mutex_);
  waiting_.insert(waiting_.end(), samples.begin(), samples.end());
  changed_.notify_one();
}

void Player::finish() {
  end_input();
  playing_.get();
}

void Player::play() {
  for (std::vector<float> samples = take(); !samples.empty(); samples = take()) {
    for (std::size_t at = 0; at < samples.size() && !stopped_; at += piece_samples) {
      device_->write(std::span(samples).subspan(at, std::min(piece_samples, samples.size() - at)));
    }
  }
  if (!stopped_) device_->drain();
}

std::vector<float> Player::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return input_ended_ || waiting_.size() >= prebuffer_samples_; });
  return std::exchange(waiting_, {});
}

void Player::end_input() {
  const std::scoped_lock lock(mutex_);
  input_ended_ = true;
  changed_.notify_one();
}

}  // namespace quaver
