#include "server/http/speech_replies.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "server/http/replies.h"
#include "server/speech.h"

namespace quaver::server {
namespace {

// `object` as text, with `audio` in base64 as one more member. Base64 needs none of the serializer's escaping.
std::string with_audio(const Json& object, std::string_view name, std::string_view audio) {
  std::string text = to_text(object);
  text.pop_back();
  text += fmt::format(R"(,"{}":")", name);
  const std::size_t start = text.size();
  text.resize(start + (audio.size() + 2) / 3 * 4 + 2);
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data() + start),
                  reinterpret_cast<const unsigned char*>(audio.data()), static_cast<int>(audio.size()));
  text.replace(text.size() - 2, 2, R"("})");
  return text;
}

Json usage_object(const Usage& usage) {
  return {{"input_tokens", usage.text_tokens},
          {"output_tokens", usage.frames},
          {"total_tokens", usage.text_tokens + usage.frames},
          {"input_token_details", {{"text_tokens", usage.text_tokens}, {"audio_tokens", 0}}}};
}

// Each server that clients were written for has its own names for the same facts.
Head speech_head(const Speech& speech) {
  const SpeechRequest& request = speech.request();
  const std::string rate = std::to_string(request.options.sample_rate);
  Head head{
      .headers = {{"Content-Type", std::string(request.framing == Framing::Events ? "text/event-stream"
                                                                                  : request.format->content_type)},
                  {"X-Nari-Request-ID", speech.id()},
                  {"X-Sample-Rate", rate},
                  {"X-Audio-Sample-Rate", rate},
                  {"X-Audio-Channels", "1"},
                  {"X-Quaver-Seed", std::to_string(speech.seed())}},
      .streamed = request.framing != Framing::Buffered};
  if (!request.ignored.empty()) head.headers.emplace_back("X-Quaver-Ignored", join(request.ignored));
  if (head.streamed) {
    head.headers.emplace_back("Cache-Control", "no-cache");
    head.headers.emplace_back("X-Accel-Buffering", "no");  // for nginx
  } else {
    head.headers.emplace_back("X-Audio-Duration-Seconds", fmt::format("{:.3f}", speech.audio_seconds()));
  }
  return head;
}

std::string event(std::string_view type, std::string_view data) {
  return fmt::format("event: {}\ndata: {}\n\n", type, data);
}

// The head waits for the first audio, so that a refusal or an early failure still has its status.
class SpeechReply final : public Reply {
 public:
  SpeechReply(Service& service, const Json& body, const std::string& id, const Wake& wake)
      : max_bytes_(service.settings.limits.buffered_bytes),
        speech_(service, read_speech_request(service, Channel::Http, body), id, wake) {}

  std::optional<Piece> next() override {
    std::optional<Piece> piece = speech_.request().framing == Framing::Buffered ? whole() : streamed();
    if (piece && !std::exchange(started_, true)) piece->head = speech_head(speech_);
    return piece;
  }

 private:
  std::optional<Piece> whole() {
    std::optional<std::string> audio = speech_.read_all(max_bytes_);
    if (!audio) return std::nullopt;
    return Piece{.body = std::move(*audio)};
  }

  std::optional<Piece> streamed() {
    const bool events = speech_.request().framing == Framing::Events;
    try {
      while (std::optional<EncodedAudio> audio = speech_.read()) {
        if (audio->bytes.empty() && !audio->last) continue;
        return Piece{.body = events ? as_events(*audio) : std::move(audio->bytes),
                     .sequel = audio->last ? Sequel::End : Sequel::More};
      }
    } catch (const ApiError& error) {
      if (!started_ || !events) throw;
      // LiveKit skips events that it does not know, so the connection is broken as well.
      constexpr std::string_view type = "speech.audio.error";
      return Piece{.body = event(type, to_text({{"type", type}, {"error", error_object(error)}})),
                   .sequel = Sequel::Break};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string as_events(const EncodedAudio& audio) const {
    std::string text;
    if (!audio.bytes.empty()) {
      constexpr std::string_view type = "speech.audio.delta";
      text = event(type, with_audio({{"type", type}, {"response_format", speech_.request().format->name}}, "audio",
                                    audio.bytes));
    }
    if (audio.last) {
      constexpr std::string_view type = "speech.audio.done";
      text += event(type, to_text({{"type", type}, {"usage", usage_object(speech_.usage())}}));
    }
    return text;
  }

  std::size_t max_bytes_;
  Speech speech_;
  bool started_ = false;
};

// One JSON object, whose results are sent in order as they are made. An item that fails does so alone.
class BatchReply final : public Reply {
 public:
  BatchReply(Service& service, const Json& body, std::string id, Wake wake)
      : service_(service), id_(std::move(id)), wake_(std::move(wake)) {
    const Field items(body, "items");
    const std::size_t most = service.settings.limits.batch_items;
    if (!items.json().is_array() || items.json().empty() || items.json().size() > most) {
      items.expected(concat("a list of 1 to ", most, " items"));
    }
    items_ = std::vector<Item>(items.json().size());
    BatchDefaults defaults{body};
    for (std::size_t index = 0; index < items_.size(); ++index) {
      try {
        const Json& fields = items.json()[index];
        if (!fields.is_object()) throw bad_request("an item must be an object");
        items_[index].request = read_speech_request(service, Channel::Batch, fields, &defaults);
      } catch (const std::exception&) {
        items_[index].result = failure(index, current_error());
      }
    }
  }

  std::optional<Piece> next() override {
    for (std::size_t index = sent_, running = 0; index < items_.size() && running < items_at_once; ++index) {
      if (items_[index].result.empty()) advance(index);
      if (items_[index].result.empty()) ++running;
    }
    if (items_[sent_].result.empty()) return std::nullopt;

    Piece piece{.body = sent_ == 0 ? fmt::format(R"({{"id":"{}","results":[)", id_) : ",", .sequel = Sequel::More};
    if (sent_ == 0) piece.head = Head{.headers = {{"Content-Type", "application/json"}}, .streamed = true};
    piece.body += std::exchange(items_[sent_].result, {});
    if (++sent_ == items_.size()) {
      piece.body += fmt::format(R"(],"total":{},"succeeded":{},"failed":{}}})", sent_, succeeded_, sent_ - succeeded_);
      piece.sequel = Sequel::End;
    }
    return piece;
  }

 private:
  // Enough to fill the engine's batches, and few enough to leave slots for other clients.
  static constexpr std::size_t items_at_once = 16;

  struct Item {
    SpeechRequest request;
    std::unique_ptr<Speech> speech;
    std::string result;
  };

  void start(std::size_t index) {
    SpeechRequest& request = items_[index].request;
    // The later items wait for the earlier ones, which is no overload.
    if (first_started_) request.options.max_wait_seconds.reset();
    items_[index].speech = std::make_unique<Speech>(service_, std::move(request), concat(id_, '.', index), wake_);
    first_started_ = true;
  }

  void advance(std::size_t index) {
    Item& item = items_[index];
    try {
      if (!item.speech) start(index);
      const std::optional<std::string> audio = item.speech->read_all(room_for(item));
      if (!audio) return;
      item.result = with_audio(success(index, *item.speech), "audio_data", *audio);
      ++succeeded_;
    } catch (const std::exception&) {
      const ApiError error = current_error();
      if (error.status == Status::TooManyRequests && sent_ == 0 && succeeded_ == 0) throw;
      item.result = failure(index, error);
    }
    item.speech.reset();
  }

  [[nodiscard]] std::size_t room_for(const Item& wanted) const {
    std::size_t room = service_.settings.limits.buffered_bytes;
    for (const Item& item : items_) {
      if (&item != &wanted) room -= std::min(room, item.speech ? item.speech->buffered_bytes() : item.result.size());
    }
    return room;
  }

  static std::string failure(std::size_t index, const ApiError& error) {
    return to_text({{"index", index}, {"status", "error"}, {"error", error.what()}, {"code", error.code}});
  }

  static Json success(std::size_t index, const Speech& speech) {
    Json result{{"index", index},
                {"status", "success"},
                {"media_type", speech.request().format->content_type},
                {"usage", usage_object(speech.usage())},
                {"seed", speech.seed()}};
    if (!speech.request().ignored.empty()) result["ignored"] = speech.request().ignored;
    return result;
  }

  Service& service_;
  std::string id_;
  Wake wake_;
  std::vector<Item> items_;
  std::size_t sent_ = 0;
  std::size_t succeeded_ = 0;
  bool first_started_ = false;
};

// Long bodies are parsed in the background, and recordings are read there.
template <class Kind>
std::unique_ptr<Reply> reply_of_kind(Service& service, HttpRequest& request, const Wake& wake) {
  const int depth = service.settings.limits.json_depth;
  if (request.body.size() <= quickly_parsed_bytes) {
    const Json body = parse_object(request.body, depth);
    if (!names_recording(body)) return std::make_unique<Kind>(service, body, request.id, wake);
  }
  return reply_later(service, wake, [&service, depth, wake, id = request.id, text = std::exchange(request.body, {})] {
    return std::make_unique<Kind>(service, parse_object(text, depth), id, wake);
  });
}

}  // namespace

std::unique_ptr<Reply> reply_with_speech(Service& service, HttpRequest& request, const Wake& wake) {
  return reply_of_kind<SpeechReply>(service, request, wake);
}

std::unique_ptr<Reply> reply_with_batch(Service& service, HttpRequest& request, const Wake& wake) {
  return reply_of_kind<BatchReply>(service, request, wake);
}

}  // namespace quaver::server
