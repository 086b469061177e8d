#include "text/cleaning.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdint>
#include <utility>

#include "core/fail.h"
#include "text/utf16.h"

namespace quaver {
namespace {

constexpr char32_t acute = U'\u0301';
constexpr char32_t grave = U'\u0300';
constexpr Characters russian_vowels = U"аеёиоуыэюяАЕЁИОУЫЭЮЯ";

// How many bytes at the end are the start of a character whose rest is still to come.
std::size_t unfinished_bytes(std::string_view bytes) {
  const std::string_view tail = bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), U8_MAX_LENGTH));
  auto length = static_cast<std::int32_t>(tail.size());
  U8_TRUNCATE_IF_INCOMPLETE(tail, 0, length);
  return tail.size() - length;
}

char32_t translate(char32_t character, Characters from, Characters to) {
  const std::size_t index = from.find(character);
  return index == Characters::npos ? character : to[index];
}

std::u32string composed(Characters text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  check_icu(status);
  return to_characters(to_utf8(nfc->normalize(icu::UnicodeString::fromUTF8(to_bytes(text)), status)));
}

bool may_compose(char32_t character) {
  return character >= grave && (is_mark(character) || (character >= U'\u1160' && character < U'\u1200'));  // jamo
}

// A tag can cut it from the sentence before.
bool skip_stray_punctuation(Ahead& ahead) {
  if (!ahead.take_among(U" \n,;，、。", 1).empty()) return true;
  return !ahead.take_among(U".:", 1).empty() && (ahead.at_line_end() || ahead.peek() == U' ');
}

}  // namespace

char32_t clean_character(char32_t character) {
  if (character >= U' ' && character <= U'~') return character;
  if (is_among(character, U"\n\r\f\v\u0085\u2028\u2029")) return U'\n';
  if (is_space(character)) return U' ';
  const auto code = static_cast<UChar32>(character);
  const bool is_invisible = (U_GET_GC_MASK(code) & (U_GC_C_MASK & ~U_GC_CN_MASK)) != 0 || U_IS_UNICODE_NONCHAR(code) ||
                            u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
  if (is_invisible || is_among(character, U"\u20E3\uFFFC\uFFFD")) return U'\0';  // a key cap, and two stand-ins
  return translate(character, U"\u2010\u2011➕➖✖➗", U"--+−×÷");
}

// The sequences of ECMA-48. A line break ends one, so that a broken one cannot swallow the text.
bool Cleaner::is_escaped(char32_t character) {
  const Escape escape = std::exchange(escape_, character == U'\x1B' ? Escape::Start : Escape::None);
  if (escape_ == Escape::Start) return true;
  if (escape == Escape::None || character < U' ' || (escape != Escape::String && character > U'~')) return false;
  if (escape == Escape::String || (escape == Escape::Start && character == U']')) {
    escape_ = Escape::String;
  } else if (escape == Escape::Control ? character < U'@' : escape == Escape::Start && character == U'[') {
    escape_ = Escape::Control;
  } else if (is_among(character, U"()")) {
    escape_ = Escape::Intermediate;
  }
  return true;
}

std::u32string Cleaner::write(std::string_view fragment) {
  const std::string bytes = unfinished_ + std::string(fragment);
  const std::string_view whole = std::string_view(bytes).substr(0, bytes.size() - unfinished_bytes(bytes));
  check_utf8(whole, "the text");
  unfinished_ = bytes.substr(whole.size());

  std::u32string text;
  for (const char32_t written : to_characters(whole)) {
    const char32_t character = is_escaped(written) ? U'\0' : clean_character(written);
    if (character == U'\0') continue;
    const bool is_repeat = (written == U'\n' && after_return_) || (character == U' ' && after_space_);
    after_return_ = written == U'\r';
    after_space_ = character == U' ';
    if (!is_repeat) text += character;
  }
  return text;
}

void Cleaner::flush() {
  if (inside_character()) fail(ErrorCode::InvalidArgument, "the text is not valid UTF-8: it stops inside a character");
  *this = {};
}

std::u32string settle_accents(Characters text, bool keep_stress_marks) {
  std::u32string settled;
  const auto stress = [&](char32_t vowel) {
    settled += vowel;
    if (keep_stress_marks) settled += acute;
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char32_t character = text[at];
    const char32_t last = at > 0 ? text[at - 1] : U' ';
    const char32_t next = at + 1 < text.size() ? text[at + 1] : U' ';
    // For want of a Cyrillic one, people type a Latin vowel with its accent.
    const char32_t twin =
        is_cyrillic(last) || is_cyrillic(next) ? translate(character, U"áéóýÁÉÓ", U"аеоуАЕО") : character;
    if (character == U'+' && is_among(next, russian_vowels) &&
        (is_cyrillic(last) || !(is_spoken(last) || last == U'+'))) {
      stress(text[++at]);
    } else if (twin != character) {
      stress(twin);
    } else if (character == acute ? keep_stress_marks || !is_cyrillic(last)
                                  : character != grave || !is_cyrillic(last)) {
      settled += character;
    }
  }
  if (std::ranges::any_of(settled, may_compose)) settled = composed(settled);
  if (!keep_stress_marks) std::erase(settled, acute);
  return settled;
}

void append_unwrapped(std::u32string& sentence, Characters text) {
  for (Ahead ahead(text, /*text_is_complete=*/true); ahead.peek() != U'\0';) {
    if (sentence.empty() && ahead.attempt(skip_stray_punctuation)) continue;
    const Characters gap = ahead.take(is_space, text.size());
    if (!gap.empty()) {
      const bool after_hyphen = sentence.size() > 1 && sentence.back() == U'-' && is_letter(sentence.end()[-2]);
      const bool is_joined = after_hyphen || (is_unspaced(sentence.back()) && is_unspaced(ahead.peek()));
      if (!is_joined || !is_among(U'\n', gap)) sentence += U' ';
    }
    sentence += ahead.take_until(U" \n", text.size());
  }
}

std::u32string without_emoji(Characters text) {
  std::u32string kept;
  for (std::size_t at = 0; at < text.size();) {
    if (!is_emoji(text[at])) {
      kept += text[at++];
      continue;
    }
    bool spaced = kept.ends_with(U' ');
    if (spaced) kept.pop_back();
    for (; at < text.size() && (is_emoji(text[at]) || text[at] == U' '); ++at) spaced |= text[at] == U' ';
    if (at == text.size() || is_among(text[at], U".,;:!?…)")) continue;
    if (spaced || (!kept.empty() && !is_unspaced(kept.back()) && is_spoken(text[at]))) kept += U' ';
  }
  return kept;
}

}  // namespace quaver
