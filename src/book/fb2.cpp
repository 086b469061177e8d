#include "book/readers.h"
#include "book/xml.h"
#include "core/fail.h"
#include "text/unicode.h"

namespace quaver {
namespace {

// A link to a note may also be words of the sentence.
bool is_marker(pugi::xml_node node) {
  if (name_of(node) != "a" || attribute(node, "type") != "note") return is_note_marker(node);
  const std::string text = text_of(node);
  return count_characters(text) <= 3 || text.find_first_of("0123456789[{*") != std::string::npos;
}

// Returns the paragraphs within, if they belong to a title.
std::string read_element(pugi::xml_node node, bool in_title, Prose& prose) {
  const std::string_view name = name_of(node);
  if (prose.add_leaf(node) || is_marker(node)) return {};
  const bool names_chapter = name == "title" && name_of(node.parent()) != "poem" && name_of(node.parent()) != "stanza";
  if (names_chapter || (name == "section" && name_of(node.parent()) == "body")) prose.start_chapter({});

  std::string title;
  const auto add_to_title = [&](const std::string& part) {
    if ((in_title || names_chapter) && !part.empty()) title += (title.empty() ? "" : " ") + part;
  };
  for (const pugi::xml_node child : node) add_to_title(read_element(child, in_title || names_chapter, prose));
  if (name == "v") prose.end_line();
  if (is_one_of(name, {"p", "stanza", "subtitle", "text-author", "date", "td", "th"}))
    add_to_title(prose.end_paragraph());
  if (names_chapter) prose.title_chapter(title);
  return title;
}

std::string author_of(pugi::xml_node description) {
  std::vector<std::string> names;
  for (const pugi::xml_node part : descendant(description, "author")) {
    if (name_of(part).ends_with("-name") && !text_of(part).empty()) names.push_back(text_of(part));
  }
  return join(names, " ");
}

}  // namespace

Book read_fb2(const TextFile& file) {
  const pugi::xml_document document = parse_xml(file);
  const pugi::xml_node root = document.document_element();
  if (name_of(root) != "FictionBook") fail(ErrorCode::InvalidArgument, file.origin, " is XML, but not FB2");
  Prose prose;
  for (const pugi::xml_node body : root) {
    if (name_of(body) == "body" && !is_one_of(attribute(body, "name"), {"notes", "footnotes", "comments"})) {
      read_element(body, false, prose);
    }
  }
  const pugi::xml_node description = descendant(root, "title-info");
  return prose.finish(text_of(descendant(description, "book-title")), author_of(description));
}

}  // namespace quaver
