#include "text_options.h"

#include "quaver/text.h"

namespace quaver::cli {

Option add_dictionary_option(Command& command, std::shared_ptr<const Dictionary>& dictionary) {
  const auto read = [&dictionary](const std::string& path) { dictionary = read_dictionary(path); };
  return command.option("--dictionary", "FILE", "How to say words: lines of written = spoken", read);
}

void add_text_options(Command& command, TextOptions& options) {
  command.section("Text");
  const auto leave_written = [&options](bool on) { options.normalize = !on; };
  command.flag("--no-normalize", leave_written, "Leave numbers, dates and abbreviations as they are written");
  command.choice("--markup", options.markup, markups, "What is markup rather than text (default: auto)");
  add_dictionary_option(command, options.dictionary);
  command.flag("--keep-stress-marks", options.keep_stress_marks, "Pass them on to the model; the effect is untested");
}

}  // namespace quaver::cli
