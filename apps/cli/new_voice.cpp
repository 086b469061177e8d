#include "new_voice.h"

#include <ctime>
#include <map>
#include <memory>

#include "console.h"
#include "model_options.h"
#include "quaver/encoder.h"
#include "quaver/synthesizer.h"
#include "request_options.h"
#include "text/language.h"
#include "text/unicode.h"

namespace quaver::cli {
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

struct MakerOptions {
  std::string name;
  std::string audio;
  std::string text;
  std::string language;
  VoiceNotes notes;
  bool force = false;
  RequestOptions request;
  SynthesizerOptions synthesizer{.max_streams = 1};
};

void encode(Reference& reference, const ModelSource& base, int threads) {
  show_progress("Encoding the recording");
  reference = encode_reference(base, reference, threads);
}

SavedVoice voice_of(Reference reference, VoiceNotes notes) {
  notes.created_at = std::time(nullptr);
  return {std::move(reference), std::move(notes)};
}

ExitStatus add(const MakerOptions& options) {
  NewVoice target(options.name, options.force);
  Reference reference = read_reference(options.audio, options.text);
  SynthesizerOptions chosen = options.synthesizer;
  chosen.model.kind = ModelKind::Base;
  const ModelSource base = chosen_model(chosen);
  reference.language = spoken_language(options.language, describe_model(base));
  encode(reference, base, chosen.threads);
  target.save(voice_of(std::move(reference), options.notes));
  return ExitStatus::Success;
}

std::vector<float> speak_sample(const SynthesizerOptions& options, const std::string& text, const Request& request) {
  show_progress("Loading the model");
  const Synthesizer synthesizer(options);
  show_progress("Speaking the sample");
  Stream stream = synthesizer.speak(text, request);
  std::vector<float> samples;
  while (const auto audio = stream.read()) samples.insert(samples.end(), audio->samples.begin(), audio->samples.end());
  if (stream.stop_reason() != StopReason::Finished) {
    fail(ErrorCode::BadSpeech, "the sample was cut short, so no voice was saved; try again with another seed");
  }
  return samples;
}

ExitStatus design(const MakerOptions& options) {
  NewVoice target(options.name, options.force);
  Request request = options.request.request();
  request.instruct = trim_white_space(options.notes.description);
  if (request.instruct.empty()) fail(ErrorCode::InvalidArgument, "the description is empty");
  SynthesizerOptions chosen = options.synthesizer;
  chosen.model.kind = ModelKind::VoiceDesign;
  const ModelInfo model = describe_model(chosen_model(chosen));
  if (model.type != "voice_design") {
    fail(ErrorCode::InvalidArgument, "designing a voice needs a VoiceDesign model, but this one is ", model.type);
  }

  Reference reference{.text = std::string(trim_white_space(options.text)),
                      .language = spoken_language(options.language, model)};
  request.language = reference.language;
  request.sample_rate = reference_sample_rate;
  request.buffered = true;
  if (reference.text.empty()) {
    if (request.language.empty()) request.language = "english";
    const auto sample = sample_texts.find(request.language);
    if (sample == sample_texts.end()) fail(ErrorCode::InvalidArgument, "give a sample in this language with --text");
    reference.text = sample->second;
  }
  reference.samples = speak_sample(chosen, reference.text, request);
  check_reference(reference);
  // Whoever names the model gets no download of another.
  if (chosen.model.name.empty()) {
    chosen.model.kind = ModelKind::Base;
    try {
      encode(reference, chosen_model(chosen), chosen.threads);
    } catch (const Error& error) {
      note(concat("quaver: the voice will be encoded when it is used, because ", error.what()));
    }
  }
  target.save(voice_of(std::move(reference), options.notes));
  return ExitStatus::Success;
}

Command add_maker(Command& voices, const char* name, const char* help, MakerOptions& options) {
  Command command = voices.subcommand(name, help);
  command.text("NAME", "", options.name, "What to call the voice").required();
  command.text("--language,--lang", "NAME", options.language, "The language that it speaks unless told otherwise");
  command.flag("--force", options.force, "Replace a saved voice of that name");
  return command;
}

}  // namespace

NewVoice::NewVoice(const std::string& name, bool replace) : name_(checked_voice_name(name)), replace_(replace) {
  if (!replace && store_.contains(name_)) {
    fail(ErrorCode::InvalidArgument, "there is already a voice named \"", name_, "\"; --force replaces it");
  }
}

void NewVoice::save(const SavedVoice& voice) {
  store_.save(name_, voice, replace_);
  note(concat("Saved the voice \"", name_, "\" in ", store_.folder().string()));
}

void add_voice_makers(Command& voices) {
  const auto options = std::make_shared<MakerOptions>();
  Command command = add_maker(voices, "add", "Save a voice from a recording", *options);
  command.text("--audio,--ref-audio", "FILE", options->audio, "1 to 60 s of one person speaking").required();
  command.text("--text,--ref-text", "TEXT", options->text,
               "What it says; without that, only its speaker vector is used");
  command.text("--description", "TEXT", options->notes.description, "A note to keep with the voice");
  command.text("--consent", "TEXT", options->notes.consent, "A note of the speaker's consent");
  add_model_options(command, options->synthesizer.model);
  command.number("--threads", options->synthesizer.threads, 0, "CPU threads (default: 0, every core that may be used)");
  command.action([options] { return add(*options); });

  command = add_maker(voices, "design", "Save a voice from its description", *options);
  command.text("--description,--instruct", "TEXT", options->notes.description, "Who speaks, and how").required();
  command.text("--text", "TEXT", options->text, "The sample to speak (default: two sentences in the language)");
  add_synthesizer_options(command, options->synthesizer);
  options->request.add_generation_options(command);
  command.action([options] { return design(*options); });
}

}  // namespace quaver::cli
