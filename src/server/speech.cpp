#include "server/speech.h"

#include "core/fail.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

Stream start_stream(const Service& service, const SpeechRequest& request) {
  if (service.synthesizer.load().waiting >= service.settings.limits.waiting_streams) {
    throw ApiError(Status::TooManyRequests, "overloaded", "the queue is full");
  }
  return request.text.empty() ? service.synthesizer.open(request.options)
                              : service.synthesizer.speak(request.text, request.options);
}

}  // namespace

Speech::Speech(Service& service, SpeechRequest request, std::string id, Wake wake)
    : service_(service),
      request_(std::move(request)),
      id_(std::move(id)),
      wake_(std::move(wake)),
      stream_(start_stream(service, request_)),
      encoder_(request_.format->make_encoder(
          stream_.sample_rate(), request_.framing == Framing::Buffered ? Delivery::File : Delivery::Stream)),
      characters_(count_characters(request_.text)) {
  stream_.on_ready(wake_);
}

Speech::~Speech() {
  stream_.cancel();
  const char* outcome = failure_ ? failure_->code : complete_ ? "finished" : "cancelled";
  const Usage used = usage();
  service_.metrics.count_speech(request_.model_id, outcome, characters_, audio_seconds(), used.underruns);

  const bool our_fault = failure_ && failure_->status >= Status::InternalError;
  const bool notable = failure_ || request_.ignored.contains("instructions");
  LogField first_audio{"first_audio_ms"};
  if (first_audio_seconds_) first_audio.value = *first_audio_seconds_ * 1000;
  service_.log.write(our_fault ? LogLevel::Error
                     : notable ? LogLevel::Warning
                               : LogLevel::Info,
                     "speech",
                     {{"request_id", id_},
                      {"outcome", outcome},
                      {"model", request_.model_id},
                      {"voice", request_.options.voice},
                      {"format", request_.format->name},
                      {"characters", characters_},
                      {"frames", used.frames},
                      {"audio_seconds", audio_seconds()},
                      first_audio,
                      {"total_ms", seconds_since(started_) * 1000},
                      {"underruns", used.underruns},
                      {"seed", seed()},
                      {"ignored", join(request_.ignored)},
                      {"message", our_fault ? failure_->what() : ""}});
}

void Speech::write(std::string_view text) {
  if (characters_ == 0) started_ = Clock::now();
  characters_ += count_characters(text);
  stream_.write(text);
}

std::optional<EncodedAudio> Speech::read() {
  if (!failure_) {
    try {
      std::optional<EncodedAudio> audio = encode_next();
      if (audio && !audio->bytes.empty() && !first_audio_seconds_) {
        first_audio_seconds_ = seconds_since(started_);
        service_.metrics.count_first_audio(request_.model_id, request_.options.live, *first_audio_seconds_);
      }
      return audio;
    } catch (const std::exception&) {
      failure_ = current_error();
    }
  }
  throw ApiError(*failure_);
}

std::optional<EncodedAudio> Speech::encode_next() {
  if (const std::optional<Audio> audio = stream_.try_read()) {
    samples_ += audio->samples.size();
    // An encoder may answer no samples with its header, which would commit the reply to success too soon.
    return EncodedAudio{audio->samples.empty() ? "" : encoder_->encode(audio->samples), audio->starts};
  }
  const std::optional<StopReason> reason = stream_.stop_reason();
  if (!reason) return std::nullopt;
  if (*reason != StopReason::Finished && *reason != StopReason::FrameLimit) throw shutting_down();
  EncodedAudio rest{.bytes = encoder_->finish(), .last = *reason == StopReason::Finished};
  complete_ = rest.last;
  if (!complete_) failure_ = cut_short();
  return rest;
}

std::optional<std::string> Speech::read_all(std::size_t max_bytes) {
  const std::optional<EncodedAudio> audio = read();
  if (!audio) return std::nullopt;
  if (buffered_.size() + audio->bytes.size() > max_bytes) {
    const std::size_t most = service_.settings.limits.buffered_bytes;
    failure_ = ApiError(Status::Unprocessable, "reply_too_large",
                        concat("a reply that is not streamed holds ", most, " bytes of audio at most"));
    throw ApiError(*failure_);
  }
  buffered_ += audio->bytes;
  if (!audio->last) {
    // Reading on in a loop would keep the thread from its other connections, if the engine outran the encoder.
    wake_();
    return std::nullopt;
  }
  const std::string header = encoder_->final_header();
  return std::move(buffered_.replace(0, header.size(), header));
}

double Speech::audio_seconds() const { return static_cast<double>(samples_) / stream_.sample_rate(); }

ApiError Speech::cut_short() const {
  if (request_.own_frame_limit && usage().frames >= request_.options.max_frames) {
    return {Status::Unprocessable, "frame_limit", "max_new_tokens cut the speech short", "max_new_tokens"};
  }
  // A client may try again after a 500, and another seed will most likely end.
  return {Status::InternalError, "frame_limit", "the speech did not end within its frame limit, and was cut short"};
}

}  // namespace quaver::server
