#include <unicode/regex.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <memory>

#include "book/readers.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

constexpr std::size_t narrowest_wrap = 36;
constexpr std::size_t widest_wrap = 132;
constexpr std::size_t longest_heading_bytes = 200;

// "Part one was dull" is a sentence, so a title after the number needs punctuation or a capital.
constexpr const char* heading_pattern = R"((?x)
  (?i: chapter | part | book | глава | часть | книга | kapitel | teil | chapitre | partie | cap[ií]tulo | capitolo | parte )
    \s+ (?: \d+ | [IVXLCDM]+ | (?i: (?: the \s )? (?: (?: twenty | thirty | forty | fifty ) [-\s]? )?
      (?: one | two | three | four | five | six | seven | eight | nine | ten | eleven | twelve | \p{L}+teen | \p{L}+ty
        | first | second | third | \p{L}+th | premi(?:er|ère) | primero | primo )
      | (?: \p{L}+цать \s | сорок \s )? (?: перв | втор | трет | четв | пят | шест | седьм | восьм | дев | десят | \p{L}+дцат ) \p{L}*я ) )
    (?: \s* [.:—–-] .* | \s+ \p{Lu} .* )?
  | (?i: prologue | epilogue | preface | пролог | эпилог | предисловие | prolog | epilog | pr[óo]logo | ep[íi]logo ) \.?
  | [IVXLC]{1,7} \.?
  | 第 [\d一二三四五六七八九十百千零〇两]+ [章回部卷話] (?: [\s:：] .* )?
  | 제 \s? \d+ \s? 장 (?: [\s.:] .* )? )";

class HeadingMatcher {
 public:
  HeadingMatcher() {
    UErrorCode status = U_ZERO_ERROR;
    matcher_ = std::make_unique<icu::RegexMatcher>(icu::UnicodeString::fromUTF8(heading_pattern), 0, status);
    check_icu(status);
  }

  bool operator()(std::string_view line) {
    if (line.size() > longest_heading_bytes) return false;
    line_ = icu::UnicodeString::fromUTF8(line);
    UErrorCode status = U_ZERO_ERROR;
    return matcher_->reset(line_).matches(status) != 0;
  }

 private:
  icu::UnicodeString line_;
  std::unique_ptr<icu::RegexMatcher> matcher_;
};

struct Line {
  std::string_view text;
  std::size_t indent = 0;
  std::size_t columns = 0;
  bool ends_sentence = false;
  bool unspaced = false;  // it ends in a script that has no spaces
};

Line measure(std::string_view whole) {
  Line line{.text = trim_white_space(whole)};
  if (line.text.empty()) return line;
  line.columns = line.indent = line.text.data() - whole.data();
  const auto units = icu::UnicodeString::fromUTF8(line.text);
  for (int at = 0; at < units.length(); at = units.moveIndex32(at, 1)) {
    const UChar32 character = units.char32At(at);
    const int width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    const bool wide = width == U_EA_WIDE || width == U_EA_FULLWIDTH;
    line.columns += wide ? 2 : 1;
    line.unspaced = wide && ublock_getCode(character) != UBLOCK_HANGUL_SYLLABLES;
    if (u_hasBinaryProperty(character, UCHAR_QUOTATION_MARK) == 0) {
      line.ends_sentence = u_hasBinaryProperty(character, UCHAR_S_TERM) != 0 || character == u'…';
    }
  }
  return line;
}

// Whether the first word of `next` would hardly have fitted on `line`.
bool is_full(const Line& line, const Line& next, std::size_t width) {
  const std::size_t word = line.unspaced ? 1 : count_characters(next.text.substr(0, next.text.find(' ')));
  return !line.text.empty() && !next.text.empty() && line.columns <= widest_wrap &&
         line.columns + word >= width * 4 / 5;
}

// The width at which the lines were broken, or 0 if most of the long ones end where a sentence does.
std::size_t wrap_width(const std::vector<Line>& lines) {
  std::vector<std::size_t> widths;
  for (const Line& line : lines) {
    if (!line.text.empty()) widths.push_back(line.columns);
  }
  if (widths.empty()) return 0;
  std::ranges::sort(widths);
  const std::size_t width = widths[widths.size() * 9 / 10];
  int lead = 0;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (is_full(lines[i - 1], lines[i], width)) lead += lines[i - 1].ends_sentence ? -1 : 1;
  }
  return lead > 0 && width >= narrowest_wrap && width <= widest_wrap ? width : 0;
}

const char* separator(const Line& line, const Line& next, std::size_t width) {
  if (width == 0) return line.columns > widest_wrap && !next.text.empty() ? "\n\n" : "\n";
  const bool full = is_full(line, next, width);
  // An indent opens a paragraph, unless it hangs under a sentence that goes on.
  if (!line.text.empty() && next.indent > line.indent && (line.ends_sentence || !full)) return "\n\n";
  if (!full) return "\n";
  return line.unspaced && static_cast<unsigned char>(next.text.front()) >= 0x80 ? "" : " ";
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

Book read_plain_text(std::string_view text) {
  const std::string body = without_notes(text, NoteStyle::Plain);
  std::vector<Line> lines(1);  // an empty one at either end gives every line two neighbours
  for (const std::string_view line : split_lines(body)) lines.push_back(measure(line));
  lines.emplace_back();
  const std::size_t width = wrap_width(lines);

  HeadingMatcher is_heading;
  Book book{.chapters = {{}}};
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    const Line& line = lines[i];
    const bool stands_apart = width == 0 || (lines[i - 1].text.empty() && !is_full(line, lines[i + 1], width));
    // Headings in a row are a table of contents.
    const bool opens_chapter = stands_apart && is_heading(line.text) && !is_heading(lines[i + 1].text);
    if (opens_chapter) {
      book.chapters.back().text += '\n';
      book.chapters.push_back({.title = std::string(line.text)});
    }
    book.chapters.back().text.append(line.text).append(opens_chapter ? "\n\n" : separator(line, lines[i + 1], width));
  }
  return book;
}

}  // namespace quaver
