#pragma once

// The syntax that SSML and HTML share, read from text that is still arriving and need not be a well-formed document.

#include <map>
#include <optional>
#include <string>

#include "text/characters.h"

namespace quaver {

struct Tag {
  std::string name;  // in lower case; empty for a comment or a declaration
  std::map<std::string, std::u32string> attributes;
  bool opens = true;
  bool closes = false;  // "<a/>" does both

  [[nodiscard]] std::string attribute(const std::string& key) const;
  [[nodiscard]] bool is_ssml() const;
  [[nodiscard]] bool is_html() const;
};

// These are for Ahead::attempt.

// Every attribute must have a value, so that "a <b and c> d" is no tag.
std::optional<Tag> read_tag(Ahead& ahead);
// The address in "<https://example.com>".
std::optional<Characters> read_autolink(Ahead& ahead);
// The cleaned text that "&amp;" or "&#38;" stands for.
std::optional<std::u32string> read_entity(Ahead& ahead);

std::u32string decode_entities(Characters text);

// The silence that a break asks for; nothing for the strength "none". Throws InvalidArgument for a bad value.
std::optional<double> break_seconds(const Tag& tag);

}  // namespace quaver
