#include "text/markup/tags.h"

#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "core/fail.h"
#include "text/cleaning.h"

namespace quaver {
namespace {

constexpr std::size_t longest_name = 32;
constexpr std::size_t longest_tag = 2000;

constexpr std::string_view ssml_names =
    " speak p s break sub say-as voice audio desc emphasis lang lexicon lookup mark bookmark meta metadata phoneme "
    "prosody token w ";
constexpr std::string_view vendors = " amazon google mstts ";
constexpr std::string_view html_names =
    " a abbr b blockquote br center cite code del details div em font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p "
    "pre small span strong sub summary sup table tbody td th thead tr u ul ";

constexpr auto entities = std::to_array<std::pair<Characters, char32_t>>(
    {{U"amp", U'&'},    {U"lt", U'<'},    {U"gt", U'>'},     {U"quot", U'"'},  {U"apos", U'\''}, {U"nbsp", U' '},
     {U"ensp", U' '},   {U"emsp", U' '},  {U"thinsp", U' '}, {U"shy", 0xAD},   {U"ndash", U'–'}, {U"mdash", U'—'},
     {U"hellip", U'…'}, {U"lsquo", U'‘'}, {U"rsquo", U'’'},  {U"ldquo", U'“'}, {U"rdquo", U'”'}, {U"laquo", U'«'},
     {U"raquo", U'»'},  {U"copy", U'©'},  {U"reg", U'®'},    {U"trade", U'™'}, {U"deg", U'°'},   {U"times", U'×'},
     {U"euro", U'€'},   {U"pound", U'£'}, {U"plusmn", U'±'}});

constexpr auto strengths = std::to_array<std::pair<std::string_view, double>>(
    {{"x-weak", 0.1}, {"weak", 0.2}, {"", 0.4}, {"medium", 0.4}, {"strong", 0.7}, {"x-strong", 1.2}});

bool is_listed(std::string_view name, std::string_view list) {
  return list.find(" " + std::string(name) + " ") != std::string_view::npos;
}

bool is_ascii_word_part(char32_t character) { return character < 0x80 && is_spoken(character); }

std::string read_name(Ahead& ahead) {
  std::string name;
  if (!is_letter(ahead.peek()) || (is_upper(ahead.peek()) && ahead.peek(1) == U'>')) return name;  // as in "List<A>"
  const auto is_name_part = [](char32_t c) { return is_ascii_word_part(c) || is_among(c, U"-:_"); };
  for (const char32_t character : ahead.take(is_name_part, longest_name))
    name += static_cast<char>(to_lower(character));
  return name;
}

std::optional<Characters> read_value(Ahead& ahead) {
  for (const Characters quotes : {U"\"\"", U"''", U"“”"}) {
    if (!ahead.skip(quotes.substr(0, 1))) continue;
    const Characters value = ahead.take([&](char32_t c) { return c != quotes[1] && c != U'<'; }, longest_tag);
    return ahead.skip(quotes.substr(1)) ? std::optional(value) : std::nullopt;
  }
  const Characters value = ahead.take([](char32_t c) { return is_spoken(c) || is_among(c, U".-_%"); }, longest_name);
  return value.empty() ? std::nullopt : std::optional(value);
}

bool skip_comment(Ahead& ahead) {
  while (ahead.position() < longest_tag && !ahead.starts_with(U"<!--") && ahead.peek() != U'\0') {
    if (ahead.skip(U"-->")) return true;
    ahead.go_to(ahead.position() + 1);
  }
  return false;
}

}  // namespace

std::string Tag::attribute(const std::string& key) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? "" : to_bytes(trim(found->second));
}

bool Tag::is_ssml() const {
  const std::size_t colon = name.find(':');
  return colon == std::string::npos ? is_listed(name, ssml_names) : is_listed(name.substr(0, colon), vendors);
}

bool Tag::is_html() const { return name.empty() || is_listed(name, html_names); }

std::optional<Tag> read_tag(Ahead& ahead) {
  if (ahead.skip(U"<!--")) return skip_comment(ahead) ? std::optional(Tag()) : std::nullopt;
  if (ahead.skip(U"<?xml") || ahead.skip(U"<!DOCTYPE")) {
    ahead.take_until(U"<>", longest_tag);
    return ahead.skip(U">") ? std::optional(Tag()) : std::nullopt;
  }
  if (!ahead.skip(U"<")) return std::nullopt;
  Tag tag;
  tag.closes = ahead.skip(U"/");
  tag.opens = !tag.closes;
  tag.name = read_name(ahead);
  while (!tag.name.empty() && ahead.position() < longest_tag) {
    ahead.take(is_space, longest_name);
    if (ahead.skip(U">")) return tag;
    if (ahead.skip(U"/>")) {
      tag.closes = true;
      return tag;
    }
    const std::string key = read_name(ahead);
    ahead.skip(U" ");
    if (key.empty() || !ahead.skip(U"=")) break;
    ahead.skip(U" ");
    const std::optional<Characters> value = read_value(ahead);
    if (!value) break;
    tag.attributes[key] = decode_entities(*value);
  }
  return std::nullopt;
}

std::optional<Characters> read_autolink(Ahead& ahead) {
  if (!ahead.skip(U"<")) return std::nullopt;
  const Characters address =
      ahead.take([](char32_t c) { return c > U' ' && c < 0x7F && !is_among(c, U"<>"); }, longest_tag);
  const bool is_address = address.find(U"://") != Characters::npos || is_among(U'@', address);
  return is_address && ahead.skip(U">") ? std::optional(address) : std::nullopt;
}

std::optional<std::u32string> read_entity(Ahead& ahead) {
  if (!ahead.skip(U"&")) return std::nullopt;
  const int base = ahead.skip(U"#x") || ahead.skip(U"#X") ? 16 : ahead.skip(U"#") ? 10 : 0;
  const Characters name = ahead.take(is_ascii_word_part, 8);
  if (!ahead.skip(U";")) return std::nullopt;

  std::uint32_t code = 0;
  if (base != 0) {
    const std::string digits = to_bytes(name);
    if (std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr != digits.data() + digits.size())
      code = 0;
  } else if (const auto* entry = std::ranges::find(entities, name, &std::pair<Characters, char32_t>::first);
             entry != entities.end()) {
    code = entry->second;
  }
  if (code == 0 || code > 0x10FFFF) return std::nullopt;
  const char32_t character = clean_character(code);
  return std::u32string(character == U'\0' ? 0 : 1, character == U'\n' ? U' ' : character);
}

std::u32string decode_entities(Characters text) {
  std::u32string decoded;
  for (Ahead ahead(text, /*text_is_complete=*/true); ahead.peek() != U'\0';) {
    const std::optional<std::u32string> entity = ahead.attempt(read_entity);
    decoded += entity ? *entity : ahead.take_until(U"", 1);
  }
  std::ranges::replace(decoded, U'\n', U' ');
  return decoded;
}

std::optional<double> break_seconds(const Tag& tag) {
  if (tag.attributes.contains("time")) {
    const std::string time = tag.attribute("time");
    double value = 0;
    const auto [end, error] = std::from_chars(time.data(), time.data() + time.size(), value, std::chars_format::fixed);
    const std::string_view unit = std::string_view(end).substr(*end == ' ' ? 1 : 0);
    if (error != std::errc() || !(value >= 0) || (unit != "s" && unit != "ms")) {
      fail(ErrorCode::InvalidArgument, "the time of a <break> must be like \"500ms\" or \"1.5s\"");
    }
    return unit == "s" ? value : value / 1000;
  }
  const std::string strength = tag.attribute("strength");
  if (strength == "none") return std::nullopt;
  for (const auto& [name, seconds] : strengths) {
    if (name == strength) return seconds;
  }
  fail(ErrorCode::InvalidArgument, "the strength of a <break> must be none, x-weak, weak, medium, strong or x-strong");
}

}  // namespace quaver
