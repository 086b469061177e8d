#include "core/fail.h"
#include "outline.h"

namespace quaver::cli {
namespace {

constexpr const char* manual_ending = R"(.SH ENVIRONMENT
.TP
.B QUAVER_CACHE_DIR
Packed weights and the jobs of books (default: \(ti/.cache/quaver); off for none.
.TP
.B QUAVER_VOICES_DIR
Saved voices (default: \(ti/.local/share/quaver/voices).
.TP
.B HF_HOME
Downloaded models (default: \(ti/.cache/huggingface).
.PP
Each option of serve has a variable, as QUAVER_API_KEY stands for \-\-api\-key.
.SH EXIT STATUS
0 for success; 1 for a failure; 2 for a mistake in the options or the input; 3 if speech was kept but is incomplete.
.SH SEE ALSO
The full manual is installed in share/doc/quaver.
)";

// The leading \& keeps a dot or a quote from being read as a request.
std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    if (letter == '-' || letter == '\\') escaped += '\\';
    if (letter == '~') {
      escaped += "\\(ti";
    } else {
      escaped += letter == '\\' ? 'e' : letter;
    }
    if (letter == '|') escaped += "\\:";
  }
  return escaped;
}

std::string roff_options(const Outline& command) {
  std::string page;
  std::string section;
  for (const OptionOutline& option : command.options) {
    if (option.section != section && !option.section.empty()) page += concat(".PP\n", roff(option.section), ":\n");
    section = option.section;
    page += concat(".TP\n\\fB", roff(join(option.spellings)), option.spellings.empty() ? "" : " ", "\\fI",
                   roff(option.value), "\\fR\n", roff(option.help), option.required ? " (required)\n" : "\n");
  }
  return page;
}

std::string roff_commands(const Outline& parent, const std::string& path) {
  std::string page;
  for (const Outline& command : parent.commands) {
    page += concat(".SS ", roff(concat(path, ' ', join(command.names))), '\n', roff(command.help), ".\n",
                   roff_options(command), roff_commands(command, concat(path, ' ', command.names.front())));
  }
  return page;
}

}  // namespace

std::string manual_page(const Outline& root) {
  return concat(".TH QUAVER 1 \"\" \"Quaver " QUAVER_VERSION "\"\n.nh\n.ad l\n",
                ".SH NAME\nquaver \\- turn text into speech\n",
                ".SH SYNOPSIS\n.B quaver\n.I COMMAND\n.RI [ OPTIONS ]\n.SH DESCRIPTION\n", roff(root.help),
                "\nEvery command takes \\-\\-help.\n", roff_options(root), ".SH COMMANDS\n",
                roff_commands(root, "quaver"), manual_ending);
}

}  // namespace quaver::cli
