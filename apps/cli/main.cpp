#include <exception>
#include <new>

#include "commands.h"
#include "console.h"
#include "signals.h"

namespace quaver::cli {
namespace {

void add_commands(Command& root) {
  add_say(root);
  add_batch(root);
  add_serve(root);
  add_app(root);
  add_pull(root);
  add_info(root);
  add_voices(root);
  add_normalize(root);
  add_tokenize(root);
  add_encode(root);
  add_decode(root);
  add_convert(root);
  add_inspect(root);
  add_make_test_model(root);
  add_check(root);
  add_bench(root);
  add_load(root);
}

ExitStatus report(const char* message, ExitStatus status) {
  note(concat("quaver: ", message));
  return status;
}

ExitStatus run(int argc, const char* const* argv) {
  try {
    handle_signals();
    return Command::run(argc, argv, add_commands);
  } catch (const Error& error) {
    return report(error.what(),
                  error.code() == ErrorCode::InvalidArgument ? ExitStatus::BadInput : ExitStatus::Failure);
  } catch (const std::bad_alloc&) {
    return report("out of memory", ExitStatus::Failure);
  } catch (const std::exception& error) {
    return report(error.what(), ExitStatus::Failure);
  }
}

}  // namespace
}  // namespace quaver::cli

int main(int argc, char** argv) { return static_cast<int>(quaver::cli::run(argc, argv)); }
