#include "text/normalize/russian/grammar.h"

#include <algorithm>

#include "text/normalize/russian/grammar_facts.h"
#include "text/normalize/words.h"

namespace quaver::normalize::russian {
namespace {

std::string attach(std::string_view stem, std::string_view ending) {
  std::string word(stem);
  if (ending.starts_with("ы") && is_listed(facts::letters_before_i, last_letters(stem, 1))) {
    return word.append("и").append(ending.substr(letter_bytes));
  }
  return word.append(ending);
}

struct Phrase {
  std::vector<std::string_view> adjectives;
  std::string_view noun, rest;

  explicit Phrase(std::string_view text) : rest(text) {
    for (;;) {
      noun = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(noun.size() + 1, rest.size()));
      if (rest.empty() || !is_listed(facts::dictionary_adjective_endings, last_letters(noun, 2))) return;
      adjectives.push_back(noun);
    }
  }

  std::string with(Form adjective_form, std::string_view declined_noun) const {
    std::string words;
    for (const std::string_view adjective : adjectives) add_words(words, decline_adjective(adjective, adjective_form));
    return join_words(words, declined_noun, rest);
  }
};

const facts::Numeral& numeral_of(std::uint64_t value) {
  return *std::ranges::find(facts::numerals, value, &facts::Numeral::value);
}

// The values of the words of a number below 1000: 500, 40, 8.
std::vector<std::uint64_t> parts_of(std::uint64_t group) {
  const std::uint64_t last = group % 100 < 20 ? group % 100 : group % 10;
  std::vector parts{group - group % 100, group % 100 - last, last};
  std::erase(parts, 0);
  return parts;
}

std::string_view cardinal_word(std::uint64_t value, Form form) {
  const Case in = form.grammatical_case;
  if (value == 1 && form.gender == Feminine) return facts::one_feminine[in];
  if (value == 1 && form.gender == Neuter) return facts::one_neuter[in];
  if (value == 1 && form.gender == Plural) return facts::one_plural[in];
  if (value == 1 && form.animate && in == Accusative) return numeral_of(1).cardinal[Genitive];
  if (value == 2 && form.gender == Feminine && is_direct(in)) return facts::two_feminine;
  return numeral_of(value).cardinal[in];
}

}  // namespace

std::vector<std::string_view> words_of(std::string_view list) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start < list.size(); start += words.back().size() + 1) {
    words.push_back(list.substr(start, list.find(' ', start) - start));
  }
  return words;
}

std::string_view last_letters(std::string_view word, std::size_t count) {
  return word.substr(word.size() - std::min(word.size(), count * letter_bytes));
}

bool is_listed(std::string_view list, std::string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool starts_with_any(std::string_view word, std::string_view list) {
  return std::ranges::any_of(words_of(list), [&](std::string_view stem) { return word.starts_with(stem); });
}

Count count_of(std::uint64_t number) {
  if (number % 1000 == 0) return Count::Thousands;
  if (number % 100 / 10 == 1 || number % 10 == 0 || number % 10 > 4) return Count::Many;
  return number % 10 == 1 ? Count::One : Count::Few;
}

Form counted_form(Count count, Case grammatical_case, Gender gender) {
  if (count == Count::One) return {grammatical_case, gender};
  if (count == Count::Fraction || (count == Count::Few && is_direct(grammatical_case))) return {Genitive, gender};
  return {count == Count::Thousands || is_direct(grammatical_case) ? Genitive : grammatical_case, Plural};
}

NounForms forms_of_noun(std::string_view noun) {
  NounForms forms;
  if (is_listed(facts::indeclinable_nouns, noun)) {
    forms.singular.fill(forms.after_number = noun);
    forms.plural = forms.singular;
    return forms;
  }
  const facts::NounDeclension& declension =
      noun.ends_with(facts::soft_feminine.tail) && is_listed(facts::soft_feminine_nouns, noun)
          ? facts::soft_feminine
          : *std::ranges::find_if(facts::noun_declensions, [&](const auto& row) { return noun.ends_with(row.tail); });
  const auto found = std::ranges::find(facts::irregular_nouns, noun, &facts::IrregularNoun::word);
  const facts::IrregularNoun irregular = found == facts::irregular_nouns.end() ? facts::IrregularNoun{} : *found;
  const auto stem = irregular.stem.empty() ? noun.substr(0, noun.size() - declension.cut.size()) : irregular.stem;
  forms.gender = declension.gender;
  for (int in = 0; in < case_count; ++in) {
    const bool as_written = declension.singular[in] == declension.singular[Nominative];
    forms.singular[in] = as_written ? std::string(noun) : attach(stem, declension.singular[in]);
    forms.plural[in] = attach(stem, declension.plural[in]);
  }
  const auto replace = [](std::string& form, std::string_view other) {
    if (!other.empty()) form = other;
  };
  replace(forms.singular[Instrumental], irregular.instrumental);
  replace(forms.singular[Prepositional], irregular.locative);
  replace(forms.plural[Genitive], irregular.genitive_plural);
  forms.after_number = forms.plural[Genitive];
  replace(forms.after_number, is_listed(facts::bare_after_number, noun) ? noun : irregular.after_number);
  return forms;
}

Gender gender_of(std::string_view phrase) { return forms_of_noun(Phrase(phrase).noun).gender; }

std::string decline(std::string_view phrase, Case grammatical_case, bool plural) {
  const Phrase parts(phrase);
  const NounForms noun = forms_of_noun(parts.noun);
  return parts.with({grammatical_case, plural ? Plural : noun.gender},
                    (plural ? noun.plural : noun.singular)[grammatical_case]);
}

std::string decline_counted(std::string_view phrase, Count count, Case grammatical_case) {
  const Phrase parts(phrase);
  const NounForms noun = forms_of_noun(parts.noun);
  const Form form = counted_form(count, grammatical_case, noun.gender);
  const Case in = form.grammatical_case;
  if (form.gender == Plural) return parts.with(form, in == Genitive ? noun.after_number : noun.plural[in]);
  // "два квадратных метра", "две морские мили".
  const Form after_few = {noun.gender == Feminine ? Nominative : Genitive, Plural};
  return parts.with(count == Count::Few ? after_few : form, noun.singular[in]);
}

std::string decline_adjective(std::string_view adjective, Form form) {
  const Case in = form.animate && form.grammatical_case == Accusative ? Genitive : form.grammatical_case;
  if (form.gender == Masculine && is_direct(in)) return std::string(adjective);
  const auto& endings = adjective == numeral_of(3).ordinal ? facts::endings_of_third : facts::adjective_endings;
  return attach(adjective.substr(0, adjective.size() - 2 * letter_bytes), endings[form.gender][in]);
}

std::string cardinal(std::uint64_t number, Form form) {
  if (number == 0) return std::string(cardinal_word(0, form));
  std::string words;
  for (const facts::Scale& scale : facts::scales) {
    const std::uint64_t group = number / scale.value % 1000;
    if (group == 0) continue;
    if (number / scale.value != 1 || scale.value != 1000) {
      add_words(words, cardinal(group, {form.grammatical_case, gender_of(scale.noun)}));
    }
    add_words(words, decline_counted(scale.noun, count_of(group), form.grammatical_case));
  }
  for (const std::uint64_t part : parts_of(number % 1000)) add_words(words, cardinal_word(part, form));
  return words;
}

std::string ordinal(std::uint64_t number, Form form) {
  if (number == 0) return decline_adjective(numeral_of(0).ordinal, form);
  // Only the last word is an ordinal.
  std::uint64_t last = 0;
  std::string word;
  if (number % 1000 != 0) {
    last = parts_of(number % 1000).back();
    word = numeral_of(last).ordinal;
  } else {
    const auto& scale = *std::ranges::find_if(facts::scales, [&](const auto& row) { return number % row.value == 0; });
    last = number % (scale.value * 1000);
    word = (number == scale.value ? "" : combining_form(last / scale.value)).append(scale.ordinal);
  }
  return join_words(number == last ? "" : cardinal(number - last), decline_adjective(word, form));
}

std::string combining_form(std::uint64_t number) {
  std::string word;
  for (const facts::Scale& scale : facts::scales) {
    const std::uint64_t group = number / scale.value % 1000;
    if (group != 0) word.append(number / scale.value == 1 ? "" : combining_form(group)).append(scale.combining);
  }
  for (const std::uint64_t part : number == 0 ? std::vector{number} : parts_of(number % 1000)) {
    const facts::Numeral& numeral = numeral_of(part);
    // 100 keeps its own form only alone: "столетие", but "стапятидесятилетие".
    const bool genitive = numeral.combining.empty() || (part == 100 && number % 100 != 0);
    word += genitive ? numeral.cardinal[Genitive] : numeral.combining;
  }
  return word;
}

}  // namespace quaver::normalize::russian
