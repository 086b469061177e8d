#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "outputs.h"
#include "request_options.h"
#include "text_input.h"

namespace quaver::cli {

struct BookOptions {
  std::optional<std::filesystem::path> job;
  bool no_job = false;
  std::vector<int> redo;
  std::optional<std::filesystem::path> subtitles;
  bool split_chapters = false;
};

struct SayOptions {
  TextInput text;
  RequestOptions request;
  SynthesizerOptions synthesizer;
  OutputOptions output;
  BookOptions book;
  bool json = false;
};

void add_book_options(Command& command, BookOptions& options);

// Whether the text is to be made sentence by sentence, through a job. Throws if options ask both for and against that.
bool needs_job(const SayOptions& options, const Book& book, const Request& request);
ExitStatus say_book(const SayOptions& options, const Book& book, const Request& request);

}  // namespace quaver::cli
