#include "book/book.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "book/readers.h"
#include "core/fail.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

constexpr double chapter_pause_seconds = 1.5;
constexpr int longest_title_characters = 100;

std::string likely_encoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string head(bytes.substr(0, 1 << 16));
  ucsdet_setText(detector.getAlias(), head.data(), static_cast<std::int32_t>(head.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  const std::string name = match != nullptr ? ucsdet_getName(match, &status) : "UTF-8";
  // Nearly all that passes for Latin-1 was saved by Windows, with its quotes and dashes.
  return name == "UTF-8" || name == "ISO-8859-1" ? "windows-1252" : name;
}

bool has_ssml(std::string_view text) {
  constexpr std::array tags = {"<speak",      "<break",     "<voice ",    "<sub ",  "<say-as ",
                               "</emphasis>", "</prosody>", "</phoneme>", "</lang>"};
  return std::ranges::any_of(tags, [&](const char* tag) { return text.find(tag) != std::string_view::npos; });
}

Book read_text(const TextFile& file, Markup markup) {
  std::string text = decode(file);
  const std::string name = lower_case(file.name);
  if (name.empty()) return one_chapter(std::move(text), markup);
  const bool named_markdown = name.ends_with(".md") || name.ends_with(".markdown");
  const bool is_markdown = markup == Markup::Markdown || (markup == Markup::Auto && named_markdown);
  Book book = is_markdown ? read_markdown(text) : read_plain_text(text);
  book.markup = markup;
  if (markup == Markup::Auto && !is_markdown) {
    book.markup = name.ends_with(".ssml") || has_ssml(text) ? Markup::Ssml : Markup::None;
  }
  return book;
}

// Read as text, these would be an error about their encoding, or hours of spoken markup.
const char* foreign_format(std::string_view head, std::string_view name, Markup markup) {
  if (head.starts_with("%PDF-")) return "is a PDF";
  if (head.starts_with("{\\rtf")) return "is in Rich Text Format";
  if (head.starts_with("\xD0\xCF\x11\xE0")) return "is a Microsoft Office document";
  if (head.starts_with("\x1F\x8B")) return "is compressed with gzip";
  if (head.find("BOOKMOBI") == 60) return "is a Kindle book";
  if (name.ends_with(".epub")) return "is not a ZIP archive";
  const bool is_html = name.ends_with(".html") || name.ends_with(".htm") || name.ends_with(".xhtml");
  return is_html && markup == Markup::Auto && !has_ssml(head) ? "is a web page" : nullptr;
}

Book read_any(const TextFile& file, Markup markup) {
  const std::string_view head = std::string_view(file.bytes).substr(0, 1000);
  if (is_archive(head)) return read_archive(file);
  const std::string name = lower_case(file.name);
  const bool is_xml = head.find("<?xml") < 4;
  if (name.ends_with(".fb2") || (is_xml && head.find("<FictionBook") != std::string_view::npos)) return read_fb2(file);
  if (const char* format = foreign_format(head, name, markup)) {
    fail(ErrorCode::InvalidArgument, file.origin, " ", format, "; expected plain text, Markdown, SSML, EPUB or FB2");
  }
  return read_text(file, markup);
}

std::string first_line(std::string_view text) {
  text = trim_white_space(text);
  const auto line = icu::UnicodeString::fromUTF8(text.substr(0, text.find('\n')));
  return to_utf8(line.tempSubString(0, line.moveIndex32(0, longest_title_characters)));
}

// A chapter that is only a heading, as a part's is, opens the next one.
std::vector<Chapter> settled(std::vector<Chapter> chapters) {
  constexpr std::size_t heading_markup_bytes = 4;
  std::vector<Chapter> kept;
  std::string headings;
  for (Chapter& chapter : chapters) {
    const std::size_t size = trim_white_space(chapter.text).size();
    const bool is_heading = size <= chapter.title.size() + heading_markup_bytes && !chapter.title.empty();
    if (&chapter != &chapters.back() && (is_heading || !has_letter_or_digit(chapter.text))) {
      headings += chapter.text;
    } else if (size > 0 || !headings.empty()) {
      kept.push_back({first_line(chapter.title.empty() ? chapter.text : chapter.title),
                      std::exchange(headings, {}) + chapter.text});
    }
  }
  return kept;
}

// Brings up to date the SSML voice tags that are open, so that a voice goes on into the next chapter.
void follow_voices(std::string_view text, std::vector<std::string_view>& open) {
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    const std::string_view rest = text.substr(at, 200);
    if (rest.starts_with("<voice ")) open.push_back(rest.substr(0, rest.find('>') + 1));
    if (rest.starts_with("</voice") && !open.empty()) open.pop_back();
  }
}

}  // namespace

std::string Book::text() const {
  std::string whole;
  for (const Chapter& chapter : chapters) whole += chapter.text;
  return whole;
}

Book one_chapter(std::string text, Markup markup) {
  Book book{.markup = markup};
  book.chapters.push_back({.text = std::move(text)});
  return book;
}

bool is_archive(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

std::string decode(const TextFile& file) {
  if (!file.encoding.empty()) {
    UErrorCode status = U_ZERO_ERROR;
    ucnv_close(ucnv_open(file.encoding.c_str(), &status));
    if (U_FAILURE(status)) {
      fail(ErrorCode::InvalidArgument, "unknown encoding \"", file.encoding, "\" for ", file.origin,
           "; expected a name such as windows-1251, koi8-r or gb18030");
    }
    return decode_text_file(file.bytes, file.origin, file.encoding.c_str());
  }
  try {
    return decode_text_file(file.bytes, file.origin);
  } catch (const Error& error) {
    fail(error.code(), error.what(), "; if it has another encoding, name it, perhaps with --encoding ",
         likely_encoding(file.bytes));
  }
}

Book read_book(const TextFile& file, Markup markup) {
  Book book = read_any(file, markup);
  book.chapters = settled(std::move(book.chapters));
  return book;
}

std::vector<Sentence> read_sentences(const Book& book, TextOptions options, const std::string& language) {
  options.markup = book.markup;
  std::vector<Sentence> sentences;
  std::vector<std::string_view> voice_tags;
  int spoken = 0;
  for (int chapter = 0; chapter < std::ssize(book.chapters); ++chapter) {
    const std::string& text = book.chapters[chapter].text;
    PassageReader reader(voice_tags.empty() ? text : concat(voice_tags.back(), "\n\n", text), options, language, 0);
    while (std::optional<Passage> passage = reader.next()) {
      const bool opens_chapter = !sentences.empty() && sentences.back().chapter != chapter;
      if (opens_chapter && !passage->exact_pause) passage->pause_seconds = chapter_pause_seconds;
      const int number = passage->spoken.empty() ? 0 : ++spoken;
      sentences.push_back({std::move(*passage), chapter, number});
    }
    if (book.markup == Markup::Auto || book.markup == Markup::Ssml) follow_voices(text, voice_tags);
  }
  return sentences;
}

}  // namespace quaver
