#include "server/http/normalize_reply.h"

#include <nlohmann/json.hpp>

#include "server/http/replies.h"
#include "server/speech_request.h"

namespace quaver::server {

Json describe_passage(const Passage& passage) {
  return {{"written", passage.written},
          {"spoken", passage.spoken},
          {"language", passage.language},
          {"voice", passage.voice},
          {"pause_seconds", passage.pause_seconds},
          {"exact_pause", passage.exact_pause}};
}

std::unique_ptr<Reply> reply_with_sentences(Service& service, HttpRequest& request, const Wake& wake) {
  return reply_later(service, wake, [&service, body = std::move(request.body)] {
    SpeechRequest preview = read_preview_request(service, parse_object(body, service.settings.limits.json_depth));
    PassageReader reader(std::move(preview.text), preview.options.text, preview.options.language, 0);
    Json sentences = Json::array();
    while (const std::optional<Passage> sentence = reader.next()) sentences.push_back(describe_passage(*sentence));
    return ready_reply(json_piece({{"sentences", sentences}}));
  });
}

}  // namespace quaver::server
