#include <memory>
#include <nlohmann/json.hpp>
#include <sstream>

#include "commands.h"
#include "console.h"
#include "quaver/text.h"
#include "server/http/normalize_reply.h"
#include "text/language.h"
#include "text_input.h"
#include "text_options.h"

namespace quaver::cli {
namespace {

struct NormalizeOptions {
  TextInput input;
  TextOptions text;
  std::string language;
  bool lines = false;
  bool json = false;
};

std::string preview(const Book& book, const NormalizeOptions& options) {
  server::Json sentences = server::Json::array();
  std::vector<std::string> spoken;
  for (const Sentence& sentence : read_sentences(book, options.text, options.language)) {
    if (options.json) {
      sentences.push_back(server::describe_passage(sentence));
    } else if (!sentence.spoken.empty()) {
      spoken.push_back(sentence.spoken);
    }
  }
  return (options.json ? server::to_text({{"sentences", sentences}}) : join(spoken, options.lines ? " " : "\n")) + "\n";
}

}  // namespace

void add_normalize(Command& root) {
  const auto options = std::make_shared<NormalizeOptions>();
  Command command = root.subcommand("normalize", "Show a text as it will be spoken, a sentence per line");
  options->input.add_options(command);
  const auto take_language = [options](const std::string& name) { options->language = spoken_language(name); };
  command.option("--language,--lang", "NAME", "A name or an ISO code (default: auto)", take_language);
  command.flag("--lines", options->lines, "Take each line as a text of its own, and print one line for it");
  command.flag("--json", options->json, "Print JSON, with each sentence's language, voice and pause");
  add_text_options(command, options->text);
  command.action([options] {
    std::string shown;
    if (options->lines) {
      std::istringstream lines(options->input.read());
      for (std::string line; std::getline(lines, line);) {
        shown += preview(one_chapter(line, options->text.markup), *options);
      }
    } else {
      shown = preview(options->input.read_book(options->text.markup), *options);
    }
    print(shown);
    return ExitStatus::Success;
  });
}

}  // namespace quaver::cli
