#include "say.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>

#include "book/workload.h"
#include "commands.h"
#include "model_options.h"
#include "quaver/text.h"
#include "speech_report.h"
#include "text/unicode.h"

namespace quaver::cli {
namespace {

ExitStatus say_at_once(const SayOptions& options, const std::string& text, Request request) {
  request.dump = options.output.dump_names;
  SynthesizerOptions engine = options.synthesizer;
  engine.model.kind = model_kind_for(request, engine.voices_dir);
  const bool is_one_utterance = request.raw || request.ignore_eos;
  const std::size_t passages = is_one_utterance ? 1 : estimate_passages(text);
  engine.max_streams = slots_for(passages, engine);
  const ModelSource model = chosen_model(engine);
  Outputs outputs(options.output, options.text.file(), model);
  request.sample_rate = outputs.sample_rate();
  request.live = outputs.is_live();
  request.buffered = true;
  request.encoder_delay_seconds = outputs.delay_seconds();
  check_request(model, request, engine.voices_dir);
  if (!is_one_utterance) check_voices(engine, request, PassageReader(text, request.text, "", 0).voices());

  SpeechReport report;
  const Synthesizer synthesizer = report.load(engine);
  Stream stream = synthesizer.speak(text, request);
  report.seed = stream.seed();
  std::size_t samples = 0;
  std::string fault;  // of an utterance; the rest of the speech is kept
  const auto read = [&]() -> std::optional<Audio> {
    try {
      return stream.read();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::BadSpeech || samples == 0) throw;
      fault = error.what();
      return std::nullopt;
    }
  };
  std::string time_left;
  while (const auto audio = read()) {
    report.mark_audio();
    samples += audio->samples.size();
    report.frames += audio->codes.size() / synthesizer.info().codes_per_frame;
    report.audio_seconds = static_cast<double>(samples) / stream.sample_rate();
    outputs.write(*audio);
    if (const std::size_t spoken = audio->starts.empty() ? 0 : audio->starts.back().index; spoken > 0) {
      time_left =
          ", " + report.time_left(static_cast<double>(spoken) / static_cast<double>(std::max(passages, spoken + 1)));
    }
    show_progress(fmt::format("Speaking: {:.1f} s of audio{}", report.audio_seconds, time_left));
  }
  outputs.finish(stream);

  const bool cut_short = stream.stop_reason() == StopReason::FrameLimit;
  report.note_summary();
  if (cut_short) {
    note(fmt::format("quaver: the frame limit ({} frames) cut the speech short; its {:.2f} s were kept", report.frames,
                     report.audio_seconds));
  }
  if (!fault.empty()) note(fmt::format("quaver: {}; the {:.2f} s of speech were kept", fault, report.audio_seconds));
  if (options.json) {
    const std::string line = json_line(report.json(cut_short       ? "frame_limit"
                                                   : fault.empty() ? "finished"
                                                                   : "incomplete"));
    if (outputs.use_standard_output()) {
      std::fputs(line.c_str(), stderr);
    } else {
      print(line);
    }
  }
  return cut_short || !fault.empty() ? ExitStatus::Incomplete : ExitStatus::Success;
}

ExitStatus say(const SayOptions& options) {
  Request request = options.request.request();
  const Book book =
      request.raw ? one_chapter(options.text.read(), Markup::None) : options.text.read_book(request.text.markup);
  request.text.markup = book.markup;
  if (trim_white_space(book.text()).empty()) fail(ErrorCode::InvalidArgument, "the text is empty");
  describe_device(options.synthesizer.device, options.synthesizer.threads);
  return needs_job(options, book, request) ? say_book(options, book, request)
                                           : say_at_once(options, book.text(), request);
}

}  // namespace

void add_say(Command& root) {
  const auto options = std::make_shared<SayOptions>();
  Command command = root.subcommand("say", "Speak a text or a book, or write the speech to a file");
  command.alias("synth");
  options->text.add_options(command);
  add_output_options(command, options->output);
  command.text("--save-codes", "FILE.npy", options->output.codes, "Save the codes, as int32, a row per frame");
  command.flag("--json", options->json, "Print measurements as JSON (on stderr if stdout has the audio)");
  add_book_options(command, options->book);
  add_synthesizer_options(command, options->synthesizer);
  options->request.add_options(command);
  command.action([options] { return say(*options); });
}

}  // namespace quaver::cli
