#include "speech/voices/making.h"

#include <map>

#include "speech/require.h"
#include "text/unicode.h"

namespace quaver {
namespace {

// About eight seconds each, with a statement and a question, and nothing that the normaliser would rewrite.
const std::map<std::string, std::string> sample_texts = {
    {"chinese", "今天早上天气很好，我沿着河边慢慢走到了集市。你要不要坐下来，听我讲讲路上看到的事情？"},
    {"english",
     "The morning was bright, so I walked along the river to the market. Would you like to hear what I saw on the "
     "way?"},
    {"french",
     "Il faisait beau ce matin, alors j'ai longé la rivière jusqu'au marché. Voulez-vous savoir ce que j'ai vu en "
     "chemin ?"},
    {"german",
     "Der Morgen war hell, also ging ich am Fluss entlang zum Markt. Möchtest du hören, was ich unterwegs gesehen "
     "habe?"},
    {"italian",
     "La mattina era luminosa, così ho camminato lungo il fiume fino al mercato. Vuoi sapere che cosa ho visto per "
     "strada?"},
    {"japanese",
     "今朝はとても天気がよかったので、川沿いを歩いて市場まで行きました。途中で見たものの話を聞いてくれますか？"},
    {"korean", "오늘 아침에는 날씨가 좋아서 강을 따라 시장까지 걸어갔어요. 가는 길에 무엇을 보았는지 들어 보실래요?"},
    {"portuguese",
     "A manhã estava clara, por isso caminhei ao longo do rio até o mercado. Quer saber o que eu vi pelo caminho?"},
    {"russian",
     "Утро было ясное, и дорога вдоль реки быстро привела нас на рынок. Хотите узнать, что мы увидели по пути?"},
    {"spanish",
     "La mañana estaba despejada, así que caminé junto al río hasta el mercado. ¿Quieres saber lo que vi por el "
     "camino?"},
};

}  // namespace

Reference design_reference(const Synthesizer& synthesizer, Request request, std::string_view text) {
  Reference reference{.text = std::string(trim_white_space(text)), .language = request.language};
  request.sample_rate = reference_sample_rate;
  request.buffered = true;
  if (reference.text.empty()) {
    if (request.language.empty()) request.language = "english";
    const auto sample = sample_texts.find(request.language);
    require(sample != sample_texts.end(), "there is no stock sample in this language, so give its text");
    reference.text = sample->second;
  }
  Stream stream = synthesizer.speak(reference.text, request);
  while (const auto audio = stream.read()) {
    reference.samples.insert(reference.samples.end(), audio->samples.begin(), audio->samples.end());
  }
  if (stream.stop_reason() != StopReason::Finished) {
    fail(ErrorCode::BadSpeech, "the sample was cut short, so no voice was saved; try again with another seed");
  }
  check_reference(reference);
  return reference;
}

}  // namespace quaver
