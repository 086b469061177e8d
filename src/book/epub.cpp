#include <zip.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <sstream>

#include "book/readers.h"
#include "book/xml.h"
#include "core/fail.h"
#include "text/unicode.h"

namespace quaver {
namespace {

constexpr const char* container_path = "META-INF/container.xml";
constexpr const char* encryption_path = "META-INF/encryption.xml";

class Archive {
 public:
  explicit Archive(const TextFile& file) : file_(file), zip_(nullptr, zip_discard) {
    zip_source_t* source = zip_source_buffer_create(file.bytes.data(), file.bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    fail(ErrorCode::InvalidArgument, file.origin, " is a damaged or incomplete ZIP archive");
  }

  [[nodiscard]] bool has(const std::string& name) const { return zip_name_locate(zip_.get(), name.c_str(), 0) >= 0; }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (zip_uint64_t i = 0; const char* name = zip_get_name(zip_.get(), i, 0); ++i) all.emplace_back(name);
    return all;
  }

  TextFile read(const std::string& name) {
    TextFile entry{.name = name, .origin = concat(name, " in ", file_.origin), .encoding = file_.encoding};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
        zip_fopen(zip_.get(), name.c_str(), has(name) ? 0 : ZIP_FL_NOCASE), zip_fclose);
    if (!stream) fail(ErrorCode::InvalidArgument, "cannot read ", entry.origin, ": ", zip_strerror(zip_.get()));
    std::array<char, 1 << 16> block;
    while (const zip_int64_t count = zip_fread(stream.get(), block.data(), block.size())) {
      if (count < 0)
        fail(ErrorCode::InvalidArgument, "cannot read ", entry.origin, ": ", zip_file_strerror(stream.get()));
      unpacked_bytes_ += count;
      if (unpacked_bytes_ > max_text_file_bytes) {
        fail(ErrorCode::InvalidArgument, file_.origin, " is too long: expected at most ", max_text_file_bytes,
             " bytes of text once it is unpacked");
      }
      entry.bytes.append(block.data(), count);
    }
    return entry;
  }

 private:
  const TextFile& file_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
  std::size_t unpacked_bytes_ = 0;
};

// Where a link in `document` leads: a path in the archive, and then perhaps # and an id.
std::string resolve(const std::string& document, std::string_view link) {
  std::string plain;
  for (std::size_t at = 0; at < link.size(); ++at) {
    auto byte = static_cast<unsigned char>(link[at]);
    const char* digits = &link[at] + 1;
    if (byte == '%' && at + 2 < link.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) at += 2;
    plain += static_cast<char>(byte);
  }
  if (plain.starts_with('#')) return document + plain;
  return (std::filesystem::path(document).parent_path() / plain).lexically_normal().relative_path();
}

bool has_word(std::string_view list, std::initializer_list<std::string_view> wanted) {
  if (list.empty()) return false;
  std::istringstream words{std::string(list)};
  for (std::string word; words >> word;) {
    if (is_one_of(word, wanted)) return true;
  }
  return false;
}

bool is_unspoken(pugi::xml_node node) {
  return is_one_of(name_of(node),
                   {"head", "script", "style", "rt", "rp", "svg", "audio", "video", "annotation", "annotation-xml"}) ||
         !node.attribute("hidden").empty() ||
         has_word(attribute(node, "type"), {"noteref", "note", "footnote", "footnotes", "endnote", "endnotes",
                                            "rearnote", "rearnotes", "toc", "page-list", "landmarks"}) ||
         has_word(attribute(node, "role"), {"doc-noteref", "doc-footnote", "doc-endnote", "doc-endnotes", "doc-toc"}) ||
         has_word(attribute(node, "class"), {"noteref", "fnanchor", "footnote", "footnotes", "endnote", "endnotes",
                                             "pagenum", "linenum", "lnum"}) ||
         has_word(attribute(node, "type"), {"pagebreak"}) || attribute(node, "role") == "doc-pagebreak";
}

bool is_heading(std::string_view name) { return is_one_of(name, {"h1", "h2", "h3", "h4", "h5", "h6"}); }

bool is_block(std::string_view name) {
  return is_heading(name) ||
         is_one_of(name, {"body", "p", "div", "li", "dt", "dd", "td", "th", "caption", "figcaption", "blockquote",
                          "pre", "section", "article", "aside", "header", "footer", "hr"});
}

class Epub {
 public:
  Epub(Archive& archive, const std::string& origin) : archive_(archive), origin_(origin) {}

  Book read() {
    const std::string path(attribute(descendant(parse(container_path), "rootfile"), "full-path"));
    if (archive_.has(encryption_path)) note_encrypted(parse(encryption_path));
    const pugi::xml_document package = parse(path);
    std::map<std::string_view, pugi::xml_node> items;
    for (const pugi::xml_node item : descendant(package, "manifest")) items[attribute(item, "id")] = item;
    const auto path_of = [&](pugi::xml_node item) { return resolve(path, attribute(item, "href")); };

    const pugi::xml_node spine = descendant(package, "spine");
    pugi::xml_node contents = attribute(spine, "toc").empty() ? pugi::xml_node() : items[attribute(spine, "toc")];
    for (const auto& [id, item] : items) {
      if (has_word(attribute(item, "properties"), {"nav"})) contents = item;
    }
    if (!contents.empty() && archive_.has(path_of(contents))) {
      document_ = path_of(contents);
      read_contents(parse(document_));
    }

    for (const pugi::xml_node entry : spine) {
      if (name_of(entry) != "itemref" || attribute(entry, "linear") == "no") continue;
      const pugi::xml_node item = items[attribute(entry, "idref")];
      if (item.empty()) {
        fail(ErrorCode::InvalidArgument, origin_, " lacks its part \"", attribute(entry, "idref"), "\"");
      }
      if (attribute(item, "media-type").starts_with("image/")) continue;
      document_ = path_of(item);
      if (titles_.empty()) prose_.start_chapter({});
      arrive_at(document_);
      read_element(parse(document_));
    }
    return prose_.finish(text_of(descendant(package, "title")), text_of(descendant(package, "creator")));
  }

 private:
  pugi::xml_document parse(const std::string& path) {
    if (encrypted_.contains(path))
      fail(ErrorCode::InvalidArgument, origin_, " is encrypted (DRM), so it cannot be read");
    return parse_xml(archive_.read(path));
  }

  void note_encrypted(pugi::xml_node node) {
    if (name_of(node) == "CipherReference") encrypted_.insert(resolve("", attribute(node, "URI")));
    for (const pugi::xml_node child : node) note_encrypted(child);
  }

  // Of EPUB 3's navigation document, or EPUB 2's NCX.
  void read_contents(pugi::xml_node node) {
    const std::string_view name = name_of(node);
    if (name == "nav" && !has_word(attribute(node, "type"), {"toc"})) return;
    if (name == "a") titles_[resolve(document_, attribute(node, "href"))] = text_of(node);
    if (name == "navPoint") {
      titles_[resolve(document_, attribute(descendant(node, "content"), "src"))] =
          text_of(descendant(node, "navLabel"));
    }
    for (const pugi::xml_node child : node) read_contents(child);
  }

  void arrive_at(const std::string& place) {
    if (const auto found = titles_.find(place); found != titles_.end()) prose_.start_chapter(found->second);
  }

  // Returns false if it opens a note that nothing but a marker's link tells from the text. The note is its block.
  bool read_element(pugi::xml_node node) {
    if (prose_.add_leaf(node)) return true;
    const std::string_view name = name_of(node);
    const bool block = is_block(name);
    if (block) prose_.end_paragraph();
    if (const std::string_view id = attribute(node, name == "a" && !node.attribute("id") ? "name" : "id");
        !id.empty()) {
      const std::string place = concat(document_, '#', id);
      arrive_at(place);
      if (notes_.contains(place) && !prose_.in_paragraph()) {
        if (is_one_of(name, {"p", "li", "dd", "aside"})) return true;
        if (!block) return false;
      }
    }
    if (is_note_marker(node)) {
      if (prose_.in_paragraph()) notes_.insert(resolve(document_, attribute(node, "href")));
      return true;
    }
    if (is_unspoken(node)) return true;
    if (name == "br") prose_.end_line();
    for (const pugi::xml_node child : node) {
      if (read_element(child)) continue;
      if (!block) return false;
      if (is_one_of(name, {"p", "li", "dd", "aside"})) return true;
    }
    if (!block) return true;
    const std::string paragraph = prose_.end_paragraph();
    if (is_heading(name)) prose_.title_chapter(paragraph);
    return true;
  }

  Archive& archive_;
  const std::string& origin_;
  std::set<std::string> encrypted_;
  std::map<std::string, std::string> titles_;  // by where their chapters start
  std::set<std::string> notes_;                // where the markers so far lead
  std::string document_;                       // the one being read
  Prose prose_;
};

}  // namespace

Book read_archive(const TextFile& file) {
  Archive archive(file);
  if (archive.has(container_path)) return Epub(archive, file.origin).read();
  std::vector<std::string> books = archive.names();
  std::erase_if(books, [](const std::string& name) {
    return !lower_case(name).ends_with(".fb2") || name.starts_with("__MACOSX/");
  });
  if (books.size() != 1) {
    fail(ErrorCode::InvalidArgument, file.origin, " is a ZIP archive, but neither an EPUB nor one FB2 book");
  }
  return read_fb2(archive.read(books[0]));
}

}  // namespace quaver
