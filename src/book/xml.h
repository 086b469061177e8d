#pragma once

// What EPUB and FB2 share.

#include <initializer_list>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "book/book.h"

namespace quaver {

// Throws InvalidArgument unless the file is well formed, with elements at most 200 deep, so that walks may recurse.
// HTML's common entities are understood, and no other file is ever opened.
pugi::xml_document parse_xml(const TextFile& file);

// Names are taken without their prefixes.
std::string_view name_of(pugi::xml_node node);
std::string_view attribute(pugi::xml_node node, std::string_view name);
pugi::xml_node descendant(pugi::xml_node node, std::string_view name);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

// All of the text within, on one line.
std::string text_of(pugi::xml_node node);

// A link to a note, by its look: a number in brackets or raised, an asterisk or a dagger.
bool is_note_marker(pugi::xml_node link);

// Gathers running text into paragraphs and chapters.
class Prose {
 public:
  // Takes a text node or a raised number, and says whether it was one.
  bool add_leaf(pugi::xml_node node);
  void add(std::string_view text);
  void end_line();
  // Returns the paragraph.
  std::string end_paragraph();
  void start_chapter(std::string title);
  // If it has none yet.
  void title_chapter(const std::string& title);

  [[nodiscard]] bool in_paragraph() const { return !paragraph_.empty(); }
  [[nodiscard]] Book finish(std::string title, std::string author);

 private:
  std::vector<Chapter> chapters_{1};
  std::string paragraph_;
};

}  // namespace quaver
