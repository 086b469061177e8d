#include "serve_config.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "text/unicode.h"
#include "text_input.h"

namespace quaver::cli {
namespace {

using nlohmann::json;

void give(Option option, std::vector<std::string> values, const std::string& origin) {
  try {
    if (values.size() > 1 && !option.is_repeatable()) fail(ErrorCode::InvalidArgument, "expected one value");
    if (values.empty()) return;
    const std::string& word = values.front();
    if (option.is_flag() && word != "true" && word != "false" && word != "1" && word != "0") {
      fail(ErrorCode::InvalidArgument, "expected true or false, got \"", word, "\"");
    }
    if (option.is_flag()) values = {word == "true" || word == "1" ? "true" : "false"};
    option.give(values);
  } catch (const Error& error) {
    fail(error.code(), origin, ": ", error.what());
  }
}

void read_variable(Option option) {
  std::string name = "QUAVER_";
  for (const char letter : option.long_name()) name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  const char* text = std::getenv(name.c_str());
  if (option.given() || text == nullptr) return;
  std::vector<std::string> values;
  std::istringstream list(text);
  for (std::string value; std::getline(list, value, option.is_repeatable() ? ',' : '\0');) values.push_back(value);
  give(option, values, name);
}

json read_file(const std::string& path) {
  const TextFile file = read_text_file(path, "");
  const std::string text = decode_text_file(file.bytes, file.origin);
  try {
    json entries = json::parse(text, nullptr, true, /*ignore_comments=*/true);
    if (!entries.is_object()) fail(ErrorCode::InvalidArgument, path, ": expected a JSON object");
    return entries;
  } catch (const json::parse_error& error) {
    // The parser's own message quotes the file, which may hold the key.
    fail(ErrorCode::InvalidArgument, path, ": expected JSON, but it goes wrong at byte ", error.byte);
  }
}

std::vector<std::string> values_of(const json& entry, const std::string& origin) {
  std::vector<std::string> values;
  for (const json& value : entry.is_array() ? entry : json::array({entry})) {
    if (value.is_structured() || value.is_null()) {
      fail(ErrorCode::InvalidArgument, origin, ": expected a string, a number, true or false, or a list of strings");
    }
    values.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  return values;
}

}  // namespace

void complete_options(const Command& command, const std::string& config_path) {
  const std::vector<Option> options = command.options();
  std::ranges::for_each(options, read_variable);
  if (config_path.empty()) return;

  const json entries = read_file(config_path);
  for (const auto& [key, entry] : entries.items()) {
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    const auto option = std::ranges::find(options, name, &Option::long_name);
    if (option == options.end() || name == "config") {
      fail(ErrorCode::InvalidArgument, config_path, ": unknown setting \"", key, "\"; see quaver serve --help");
    }
    const std::string origin = concat(config_path, ": ", key);
    if (!option->given()) give(*option, values_of(entry, origin), origin);
  }
}

}  // namespace quaver::cli
