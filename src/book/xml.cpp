#include "book/xml.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <utility>

#include "core/fail.h"
#include "core/shown.h"
#include "text/unicode.h"

namespace quaver {
namespace {

constexpr int deepest_element = 200;
constexpr std::size_t longest_entity_bytes = 10;
constexpr std::size_t longest_link_marker_bytes = 8;

// A number is the code of the name after it, and each further name has the next code.
constexpr const char* html_entities =
    "160 nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute "
    "micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig "
    "Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash "
    "Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute "
    "ecirc "
    "euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml "
    "yacute thorn yuml 338 OElig oelig 352 Scaron scaron 376 Yuml 8194 ensp emsp 8201 thinsp 8204 zwnj zwj lrm rlm "
    "8211 ndash mdash 8216 lsquo rsquo sbquo 8220 ldquo rdquo bdquo 8224 dagger Dagger bull 8230 hellip 8240 permil "
    "8242 prime Prime 8249 lsaquo rsaquo 8364 euro 8482 trade 8592 larr uarr rarr darr harr 8722 minus 8734 infin 8776 "
    "asymp "
    "8800 ne equiv 8804 le ge 913 Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi "
    "Rho 931 Sigma Tau Upsilon Phi Chi Psi Omega 945 alpha beta gamma delta epsilon zeta eta theta iota kappa lambda "
    "mu nu xi omicron pi rho sigmaf sigma tau upsilon phi chi psi omega";

std::string with_numbered_entities(std::string_view text) {
  static const auto codes = [] {
    std::map<std::string, int, std::less<>> table;
    std::istringstream words(html_entities);
    int code = 0;
    for (std::string word; words >> word;) {
      if (word[0] <= '9') {
        code = std::stoi(word);
      } else {
        table[word] = code++;
      }
    }
    return table;
  }();
  std::string result;
  for (std::size_t at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
    result += text.substr(0, at + 1);
    text.remove_prefix(at + 1);
    const std::string_view name = text.substr(0, longest_entity_bytes);
    if (const auto found = codes.find(name.substr(0, name.find(';'))); found != codes.end()) {
      result += '#' + std::to_string(found->second);
      text.remove_prefix(found->first.size());
    }
  }
  return result += text;
}

std::string declared_encoding(std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n")));
  if (!bytes.starts_with("<?xml")) return {};
  const std::string_view declaration = bytes.substr(0, bytes.find('>'));
  const std::size_t start = declaration.find_first_of("\"'", declaration.find("encoding")) + 1;
  const std::string name = lower_case(declaration.substr(start, declaration.find_first_of("\"'", start) - start));
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return start == 0 || name.starts_with("utf") ? "" : name;
}

// An editor that saves a book as UTF-8 leaves its declaration as it was.
void check_declaration(const TextFile& file, const std::string& declared) {
  const icu::UnicodeString as_utf8 = icu::UnicodeString::fromUTF8(file.bytes);
  if (std::cmp_less(as_utf8.length(), file.bytes.size()) && as_utf8.indexOf(u'\uFFFD') < 0) {
    fail(ErrorCode::InvalidArgument, file.origin, " declares the encoding ", shown(declared),
         " but reads as UTF-8; say which it is, as with --encoding utf-8");
  }
}

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

void check_depth(pugi::xml_node node, int depth, const std::string& origin) {
  if (depth > deepest_element) {
    fail(ErrorCode::InvalidArgument, origin, " nests its elements more than ", deepest_element, " deep");
  }
  for (const pugi::xml_node child : node) check_depth(child, depth + 1, origin);
}

void gather(pugi::xml_node node, Prose& prose) {
  if (prose.add_leaf(node)) return;
  if (name_of(node) == "br") prose.add(" ");
  for (const pugi::xml_node child : node) gather(child, prose);
}

bool is_number(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == text.npos; }

}  // namespace

pugi::xml_document parse_xml(const TextFile& file) {
  const std::string encoding = file.encoding.empty() ? declared_encoding(file.bytes) : file.encoding;
  if (encoding != file.encoding) check_declaration(file, encoding);
  const std::string text =
      with_numbered_entities(decode({.bytes = file.bytes, .origin = file.origin, .encoding = encoding}));
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
  if (!result) {
    const auto before = std::string_view(text).substr(0, result.offset);
    fail(ErrorCode::InvalidArgument, file.origin, " is not well-formed XML at line ",
         std::ranges::count(before, '\n') + 1, ": ", result.description());
  }
  check_depth(document, 0, file.origin);
  return document;
}

std::string_view name_of(pugi::xml_node node) { return without_prefix(node.name()); }

std::string_view attribute(pugi::xml_node node, std::string_view name) {
  return node.find_attribute([&](pugi::xml_attribute each) { return without_prefix(each.name()) == name; }).value();
}

pugi::xml_node descendant(pugi::xml_node node, std::string_view name) {
  return node.find_node([&](pugi::xml_node each) { return name_of(each) == name; });
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string text_of(pugi::xml_node node) {
  Prose prose;
  gather(node, prose);
  return prose.end_paragraph();
}

bool is_note_marker(pugi::xml_node link) {
  if (name_of(link) != "a" || attribute(link, "href").empty()) return false;
  const std::string text = text_of(link);
  if (text.empty() || text.size() > longest_link_marker_bytes) return false;
  const bool bracketed = text.size() > 2 && (text.front() == '[' || text.front() == '{');
  return bracketed || name_of(link.parent()) == "sup" || !descendant(link, "sup").empty() ||
         is_one_of(text, {"*", "**", "***", "†", "‡"});
}

bool Prose::add_leaf(pugi::xml_node node) {
  if (node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata) {
    add(node.value());
    return true;
  }
  // On the line, its digits would run into those before it.
  if (name_of(node) != "sup" || node.first_child() != node.last_child() || !is_number(node.child_value())) return false;
  constexpr std::array raised = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  for (const char digit : std::string_view(node.child_value())) add(raised[digit - '0']);
  return true;
}

void Prose::add(std::string_view text) {
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) > ' ') {
      paragraph_ += byte;
    } else if (in_paragraph() && paragraph_.back() != ' ' && paragraph_.back() != '\n') {
      paragraph_ += ' ';
    }
  }
}

void Prose::end_line() {
  if (in_paragraph()) paragraph_ += '\n';
}

std::string Prose::end_paragraph() {
  std::string paragraph(trim_white_space(paragraph_));
  paragraph_.clear();
  if (!paragraph.empty()) chapters_.back().text += paragraph + "\n\n";
  return paragraph;
}

void Prose::start_chapter(std::string title) {
  end_paragraph();
  chapters_.push_back({.title = std::move(title)});
}

void Prose::title_chapter(const std::string& title) {
  if (!chapters_.back().title.empty()) return;
  chapters_.back().title = title;
  std::ranges::replace(chapters_.back().title, '\n', ' ');
}

Book Prose::finish(std::string title, std::string author) {
  end_paragraph();
  return {std::move(title), std::move(author), std::move(chapters_), Markup::None, /*is_ebook=*/true};
}

}  // namespace quaver
