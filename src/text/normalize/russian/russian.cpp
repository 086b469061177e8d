#include "text/normalize/russian/russian.h"

#include <algorithm>
#include <array>

#include "text/normalize/russian/abbreviation_facts.h"
#include "text/normalize/russian/facts.h"
#include "text/normalize/russian/readings.h"

namespace quaver::normalize {
namespace russian {
namespace {

std::string say_groups(std::span<const std::string> groups, std::string_view separator) {
  std::string words;
  for (const std::string& group : groups) words.append(words.empty() ? "" : separator).append(say_label(group));
  return words;
}

std::string between_spaces(std::string_view word) { return std::string(" ").append(word).append(" "); }

// Long groups are said in threes and twos: "9161234567" as 916 123 45 67.
void split_phone_group(std::string_view digits, std::vector<std::string>& groups) {
  while (!digits.empty()) {
    const std::size_t length = digits.size() == 11  ? 1
                               : digits.size() == 4 ? 2
                                                    : std::min<std::size_t>(digits.size(), 3);
    groups.emplace_back(digits.substr(0, length));
    digits.remove_prefix(length);
  }
}

Case case_of_clock(const Context& context) {
  const Governor governor = governor_of(context);
  if (governor.preposition.empty()) return Nominative;
  return governor.is(facts::inside) ? Accusative : governor.of_time;
}

std::string say_time(const Time& time, Case in, bool with_hours) {
  const int minute = time.minute.value_or(0);
  std::string words;
  if (time.second) {
    const std::array parts = {time.hour, minute, *time.second};
    for (std::size_t part = 0; part < parts.size(); ++part)
      add_words(words, say_counted(parts[part], facts::clock_units[part], in));
  } else if (minute == 0) {
    words = with_hours ? say_counted(time.hour, facts::clock_units[0], in) : cardinal(time.hour, {in});
  } else {
    words =
        join_words(cardinal(time.hour, {in}), minute < 10 ? facts::digits[0] : "", cardinal(minute, {in, Feminine}));
  }
  if (!time.period) return words;
  const int hour = time.hour % 12 + (*time.period == 1 ? 12 : 0);
  return join_words(
      words, std::ranges::prev(std::ranges::upper_bound(facts::parts_of_day, hour, {}, &facts::PartOfDay::from))->name);
}

// The word in "в 10:00 ч." is said as part of the time.
void take_written_hours(const Time& time, Context& context) {
  if (time.minute > 0) return;
  static const Lexicon hours = Lexicon::of(facts::written_hours);
  if (const auto word = hours.find(context.tokens, context.end)) context.end = word->end;
}

// Russian has a decimal comma, so a stop between digits is often something else.
Spoken say_dotted(const Quantity& quantity, const Context& context) {
  const Number& number = quantity.number;
  if (!quantity.is_bare() || number.decimals.empty() || !context.tokens[context.begin + 1].is('.')) return {};
  const auto say_parts = [&] {
    return say_groups(std::array{number.whole, number.decimals}, between_spaces(facts::point));
  };
  if (is_latin(context.before()) || is_label(context) || is_listed(facts::before_version, context.before().folded)) {
    return say_parts();
  }
  const Reading noun = noun_at(context.tokens, context.end);
  if (number.whole.size() > 2 || number.decimals.size() != 2 || number.whole == "0" ||
      (noun.sure && !is_listed(facts::after_starting_point, context.after().folded))) {
    return {};
  }
  const Time time{std::stoi(number.whole), std::stoi(number.decimals)};
  if (time.hour < 24 && time.minute < 60 && governor_of(context).is(facts::before_clock_time)) {
    return say_time(time, case_of_clock(context), true);
  }
  // It could be a day and a month.
  return time.hour <= 31 && time.minute <= 12 ? say_parts() : Spoken();
}

// "до 2 ночи" has no "часов" to agree with.
Spoken say_bare_hour(const Quantity& quantity, const Context& context) {
  const auto hour = value_of(quantity.number);
  const bool fits = quantity.is_bare() && hour && *hour <= 12 &&
                    std::ranges::count(facts::parts_of_day, context.after().folded, &facts::PartOfDay::name) != 0 &&
                    governor_of(context).is(facts::before_clock_time);
  return fits ? cardinal(*hour, {case_of_clock(context)}) : Spoken();
}

// "2.300" is 2300 to some writers and 2,3 to others.
bool is_ambiguous(const Number& number, const Context& context) {
  return number.decimals.size() == 3 && number.whole.size() <= 3 && number.whole != "0" &&
         context.written().find(number.whole + '.') != std::string_view::npos;
}

bool is_size_mark(const Token& token) { return token.is(U'×') || is_listed(facts::size_marks, token.text); }

bool has_equals_ahead(const Context& context) {
  for (std::size_t distance = 1; distance <= 8 && !is_cyrillic(context.after(distance)); ++distance) {
    if (context.after(distance).is('=')) return true;
  }
  return false;
}

// "3×4 м", "1920x1080" and "7 - 2 = 5": the word for a mark that only its numbers make a sign.
std::string_view take_sign_after(Context& context) {
  const Token& mark = context.after();
  if (!context.after(2).is_digits() || context.next() == nullptr) return {};
  const bool sum = has_equals_ahead(context);
  if (!is_size_mark(mark) && !(sum && mark.is_any(dashes))) return {};
  ++context.end;
  if (!is_size_mark(mark)) return facts::signs[static_cast<std::size_t>(Sign::Minus)];
  return sum ? facts::times : facts::by;
}

Spoken say_sides(Sides sides, Context& context) {
  // "H5N1", "3D" and "4K" are read the English way, which the model knows.
  const auto is_letters = [](const Token& token) { return is_latin(token) && !is_size_mark(token); };
  if ((context.joined_before() && is_letters(context.before())) ||
      (context.joined_after() && is_letters(context.after())) ||
      std::ranges::any_of(sides, [&](const Quantity& side) { return is_ambiguous(side.number, context); })) {
    return {};
  }
  for (const auto say : {say_compound, say_with_ending}) {
    if (Spoken words = say(sides, context)) return words;
  }
  if (std::ranges::any_of(sides, [](const Quantity& side) { return side.ending.has_value(); })) return {};
  if (Spoken words = say_unmarked_ordinal(sides, context)) return words;
  const Spoken words = say_amount(sides, context);
  return words ? join_words(*words, take_sign_after(context)) : words;
}

class Rules final : public LanguageRules {
 public:
  const Conventions& conventions() const override { return conventions_; }

  Spoken say(const Quantity& quantity, Context& context) const override {
    if (Spoken words = say_dotted(quantity, context)) return words;
    if (Spoken words = say_bare_hour(quantity, context)) return words;
    return say_sides({&quantity, 1}, context);
  }

  Spoken say(const Range& range, Context& context) const override {
    const Number &from = range.from.number, &to = range.to.number;
    if (range.from.is_bare() && range.to.is_bare() && value_of(from) && value_of(to)) {
      const std::array groups = {from.whole, to.whole};
      if (has_equals_ahead(context))
        return say_groups(groups, between_spaces(facts::signs[static_cast<std::size_t>(Sign::Minus)]));
      if (is_listed(facts::before_score, context.before().folded)) return say_groups(groups, ", ");
    }
    return say_sides(std::array{range.from, range.to}, context);
  }

  Spoken say(const Date& date, Context& context) const override { return say_date(date, context); }

  Spoken say(const Time& time, Context& context) const override {
    const std::string_view before = context.before().folded;
    if (time.minute && !time.second &&
        (is_listed(facts::before_score, before) || is_listed(facts::before_ratio, before))) {
      return say(Sequence{{std::to_string(time.hour), std::to_string(*time.minute)}, U":"}, context);
    }
    const Case in = case_of_clock(context);
    take_written_hours(time, context);
    return say_time(time, in, true);
  }

  Spoken say(const TimeRange& range, Context& context) const override {
    const Case in = case_of_clock(context);
    take_written_hours(range.to, context);
    return join_words(say_time(range.from, in, range.to.minute > 0), facts::range_mark, say_time(range.to, in, true));
  }

  Spoken say(const Phone& phone, Context&) const override {
    std::vector<std::string> groups;
    for (const std::string& group : phone.groups) split_phone_group(group, groups);
    return join_words(facts::signs[static_cast<std::size_t>(phone.plus ? Sign::Plus : Sign::None)],
                      say_groups(groups, ", "));
  }

  Spoken say(const Sequence& sequence, Context& context) const override {
    const auto& groups = sequence.groups;
    const char32_t mark = sequence.separators[0];
    if (sequence.separators.find_first_not_of(mark) != std::u32string::npos) return {};
    // "1.000.000" and "1,000,000" can only be thousands, unless they could be a network address.
    if ((mark == '.' || mark == ',') && groups.size() != 4 && groups[0].size() <= 3 &&
        std::all_of(groups.begin() + 1, groups.end(), [](const std::string& group) { return group.size() == 3; })) {
      Quantity quantity{{.grouped = true}};
      for (const std::string& group : groups) quantity.number.whole += group;
      return say_amount({&quantity, 1}, context);
    }
    if (mark == '.') return say_groups(groups, between_spaces(facts::point));
    if (mark == '/') return {};
    const auto second = normalize::value_of(groups[1]);
    if (mark == ':' && groups.size() == 2 && groups[1].size() <= 9 &&
        (is_listed(facts::before_ratio, context.before().folded) || (groups[0] == "1" && second >= 100))) {
      return join_words(say_label(groups[0]), facts::ratio, cardinal(*second, {Dative}));
    }
    // Without the comma, 20:7 would be heard as twenty-seven.
    return say_groups(groups, ", ");
  }

  Spoken say(const Roman& roman, Context& context) const override { return say_roman(roman, context); }

  Spoken say(const Address&, Context& context) const override {
    return say_address(context, facts::address_symbols, facts::digits);
  }

  Spoken say(const Term&, Context& context) const override { return say_term(context); }

 private:
  Conventions conventions_{
      .decimal_marks = U",.",
      .group_marks = U" ",
      .range_marks = U"-‐‑‒–—−…",
      .months = Lexicon(facts::months, Lexicon::Case::Any),
      .endings = Lexicon(facts::endings),
      .scales = Lexicon(facts::scale_names, Lexicon::Case::Any),
      .currencies = Lexicon(facts::currencies),
      .units = Lexicon(facts::units),
      .periods = Lexicon(facts::halves_of_day, Lexicon::Case::Any),
      .terms = Lexicon(facts::abbreviations, Lexicon::Case::Any),
  };
};

}  // namespace
}  // namespace russian

const LanguageRules& russian_rules() {
  static const russian::Rules rules;
  return rules;
}

}  // namespace quaver::normalize
