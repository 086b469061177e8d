#include "text/say_as.h"

#include <array>
#include <vector>

#include "text/normalize/normalizer.h"

namespace quaver {
namespace {

struct Wording {
  std::string_view language;
  Characters before_ordinal;
  Characters after_ordinal;
  Characters yes;
  Characters no;
};

constexpr auto wordings = std::to_array<Wording>({{"english", U"", U"th", U"yes", U"no"},
                                                  {"german", U"der ", U". Tag", U"ja", U"nein"},
                                                  {"french", U"", U"e", U"oui", U"non"},
                                                  {"spanish", U"", U"º", U"sí", U"no"},
                                                  {"italian", U"", U"º", U"sì", U"no"},
                                                  {"portuguese", U"", U"º", U"sim", U"não"},
                                                  {"russian", U"", U"-й", U"да", U"нет"},
                                                  {"chinese", U"第", U"", U"是", U"否"},
                                                  {"japanese", U"第", U"", U"はい", U"いいえ"},
                                                  {"korean", U"", U"번째", U"예", U"아니요"}});

std::u32string in_words(Characters text, std::string_view language) {
  return to_characters(normalize_sentence(to_bytes(text), language));
}

// With `only_digits`, words stay whole, and the punctuation between groups is a pause.
std::u32string spell(Characters text, bool only_digits, std::string_view language) {
  std::u32string spoken;
  char32_t last = U' ';
  for (const char32_t character : text) {
    const bool is_gap = is_among(character, only_digits ? U" -–.,()/" : U" ");
    const bool goes_on = only_digits && is_letter(last) && is_letter(character);
    if (!is_gap && !goes_on && !spoken.empty()) spoken += last == U' ' ? U", " : U" ";
    if (is_letter(character)) {
      spoken += only_digits ? character : to_upper(character);
    } else if (!is_gap) {
      spoken += in_words({&character, 1}, language);
    }
    last = is_gap ? U' ' : character;
  }
  return spoken;
}

// Without its commas, English reads "1984" as a year.
std::u32string cardinal(std::u32string digits, std::string_view language) {
  digits.erase(0, std::min(digits.find_first_not_of(U'0'), digits.size() - 1));
  for (std::size_t at = digits.size(); language == "english" && at > 3; at -= 3) digits.insert(at - 3, U",");
  return in_words(digits, language);
}

std::u32string ordinal(const std::u32string& digits, const Wording& wording) {
  Characters ending = wording.after_ordinal;
  const bool is_teen = digits.size() > 1 && digits.end()[-2] == U'1';
  if (ending == U"th" && !is_teen && is_among(digits.back(), U"123")) {
    ending = Characters(U"stndrd").substr(2 * std::size_t{digits.back() - U'1'}, 2);
  }
  if (ending == U"e" && digits == U"1") ending = U"er";
  std::u32string spoken =
      in_words(std::u32string(wording.before_ordinal) + digits + std::u32string(ending), wording.language);
  // A German full stop makes an ordinal only between an article and a noun.
  if (wording.language == "german") spoken = spoken.substr(4, spoken.size() - 8);
  return spoken;
}

// As year-month-day, which every language reads one way.
std::u32string unambiguous_date(const std::u32string& text, std::string_view format) {
  std::vector<Characters> fields;
  Ahead ahead(text, /*text_is_complete=*/true);
  do {
    fields.push_back(ahead.take(is_digit, 4));
  } while (!ahead.take_among(U"-./", 1).empty());
  if (!ahead.at_line_end() || fields.size() != 3 || !std::ranges::is_permutation(format, std::string_view("ymd"))) {
    return text;
  }
  const auto padded = [&](char name) {
    const Characters field = fields[format.find(name)];
    return std::u32string(field.size() == 1 ? U"-0" : U"-") + std::u32string(field);
  };
  const Characters year = fields[format.find('y')];
  return year.size() == 4 ? std::u32string(year) + padded('m') + padded('d') : text;
}

}  // namespace

std::u32string say_phrase(const Phrase& phrase, std::string_view language) {
  const std::string& kind = phrase.interpret_as;
  const std::u32string& text = phrase.written;
  if (kind.empty()) return phrase.alias;
  if (kind == "characters" || kind == "spell-out" || kind == "verbatim") return spell(text, false, language);
  if (kind == "digits" || kind == "number_digit" || kind == "telephone") return spell(text, true, language);

  const auto* wording = std::ranges::find(wordings, language, &Wording::language);
  if (wording == wordings.end()) return text;
  if (kind == "yes" || kind == "no") return std::u32string(kind == "yes" ? wording->yes : wording->no);
  if (kind == "date") return in_words(unambiguous_date(text, phrase.format), language);
  const bool is_whole = !text.empty() && std::ranges::all_of(text, is_digit);
  if (is_whole && (kind == "cardinal" || kind == "number")) return cardinal(text, language);
  return is_whole && kind == "ordinal" ? ordinal(text, *wording) : text;
}

}  // namespace quaver
