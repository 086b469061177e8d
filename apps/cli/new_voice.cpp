#include "new_voice.h"

#include <ctime>
#include <memory>

#include "console.h"
#include "model_options.h"
#include "quaver/encoder.h"
#include "quaver/synthesizer.h"
#include "request_options.h"
#include "speech/voices/making.h"
#include "text/language.h"
#include "text/unicode.h"

namespace quaver::cli {
namespace {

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

  request.language = spoken_language(options.language, model);
  show_progress("Speaking the sample");
  Reference reference = design_reference(Synthesizer(chosen), request, options.text);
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
