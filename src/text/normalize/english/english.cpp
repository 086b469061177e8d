#include "text/normalize/english/english.h"

#include <algorithm>

#include "text/normalize/english/measure_tables.h"
#include "text/normalize/english/rules.h"
#include "text/normalize/english/term_tables.h"

namespace quaver::normalize {
namespace english {
namespace {

std::string day_words(const Date& date) {
  return date.last_day == 0 ? ordinal(date.day) : join_words(ordinal(date.day), "to", ordinal(date.last_day));
}

std::string date_words(const Date& date, const Context& context) {
  const std::string_view month = months[date.month - 1].spoken;
  if (date.day == 0) return join_words(month, year_words(date.year));
  std::string words;
  if (date.month_text.empty() && !date.year_first && !date.day_first && date.day <= 12 && date.day != date.month) {
    // 3/4/2024 is in March or in April, as the writer is American or not.
    words = cardinal(date.month) + ", " + cardinal(date.day);
  } else if (date.day_first) {
    words = join_words(context.before().folded == "the" ? "" : "the", day_words(date), "of", month);
  } else if ((context.before().folded == "in" ||
              (is_plural_noun(context.after()) && context.before().folded != "on")) &&
             date.year.empty() && !date.ending && date.last_day == 0) {
    // "In March 5 people left"
    words = join_words(month, cardinal(date.day));
  } else {
    words = join_words(month, day_words(date));
  }
  return date.year.empty() ? words : words + ", " + year_words(date.year);
}

std::string count_of(int count, std::string_view noun) {
  return join_words(cardinal(count), noun) + (count == 1 ? "" : "s");
}

std::string time_words(const Time& time, const Context& context) {
  const int minute = time.minute.value_or(0);
  if (time.second && !time.period) {
    return join_words(count_of(time.hour, "hour"), count_of(minute, "minute"), "and", count_of(*time.second, "second"));
  }
  std::string words = cardinal(time.hour);
  if (minute != 0) {
    add_words(words, join_words(minute < 10 ? "oh" : "", cardinal(minute)));
  } else if (time.minute && (!time.period || time.second > 0) && !context.after().folded.ends_with("clock")) {
    add_words(words, time.hour >= 1 && time.hour <= 12 ? "o'clock" : "hundred");
  }
  if (time.second.value_or(0) != 0) add_words(words, "and " + count_of(*time.second, "second"));
  return time.period ? join_words(words, periods[*time.period].spoken) : words;
}

bool is_ratio(const Context& context) {
  return std::ranges::any_of(std::array{1, 2, 3}, [&](int distance) {
    return is_among<near_ratios>(context.before(distance)) ||
           (distance < 3 && is_among<near_ratios>(context.after(distance)));
  });
}

class English final : public LanguageRules {
 public:
  const Conventions& conventions() const override { return conventions_; }

  Spoken say(const Quantity& quantity, Context& context) const override { return say_quantity(quantity, context); }
  Spoken say(const Range& range, Context& context) const override { return say_range(range, context); }
  Spoken say(const Phone& phone, Context&) const override { return say_phone(phone); }

  Spoken say(const Date& date, Context& context) const override {
    std::string words = date_words(date, context);
    const Thing* next = next_thing(context, 1);
    const bool time = next != nullptr && context.after().text == "T" && std::holds_alternative<Time>(*next);
    const bool span = next != nullptr && context.after().is_any(dashes) && std::holds_alternative<Date>(*next);
    if (!time && !span) return words;
    ++context.end;
    return words + (time ? " at" : " to");
  }

  Spoken say(const Time& time, Context& context) const override {
    if (time.minute && !time.second && !time.period && is_ratio(context)) {
      return join_words(cardinal(time.hour), "to", cardinal(*time.minute));
    }
    return time_words(time, context);
  }

  Spoken say(const TimeRange& range, Context& context) const override {
    const bool between = context.before().folded == "between";
    return join_words(time_words(range.from, context), between ? "and" : "to", time_words(range.to, context));
  }

  Spoken say(const Sequence& sequence, Context& context) const override {
    const auto only = [&](std::u32string_view marks) {
      return sequence.separators.find_first_not_of(marks) == marks.npos;
    };
    const auto joined = [&](std::string_view link, auto read) {
      std::string words;
      for (const std::string& group : sequence.groups) words += std::string(words.empty() ? "" : link) + read(group);
      return words;
    };

    const auto has_three = [](const std::string& group) { return group.size() == 3; };
    const bool several = sequence.groups.size() > 2;
    if (only(U".") && sequence.groups.size() == 4) return joined(" dot ", digits);
    // "1.234.567" is one number, written as in German.
    if (only(U".") && !has_three(sequence.groups.back())) return joined(" point ", whole_words);
    if (only(U",") && several && std::ranges::none_of(sequence.groups, has_three)) return joined(", ", whole_words);
    // Minutes and seconds, or shares: "25:30", "60:40".
    if (only(U":") && !several && sequence.groups[1].size() == 2 && !is_ratio(context)) {
      return join_words(whole_words(sequence.groups[0]), year_words(sequence.groups[1]));
    }
    if (only(U":") && (!several || is_ratio(context)))
      return joined(follows_name(context) ? ", " : " to ", whole_words);
    if (only(dashes) && several) return joined(", ", digits);
    return {};
  }

  Spoken say(const Roman& roman, Context& context) const override {
    return roman.ending ? Spoken() : say_roman(roman.value, context);
  }

  Spoken say(const Address&, Context& context) const override {
    return say_address(context, address_symbols, digit_names);
  }

  Spoken say(const Term& term, Context& context) const override { return say_term(term, context); }

  bool is_plain(const Token& word) const override {
    return word.text == "I" || (LanguageRules::is_plain(word) && !(word.is_capitalized() && can_number(word)));
  }

 private:
  Conventions conventions_{.month_first = true,
                           .months = Lexicon(months),
                           .endings = Lexicon(endings),
                           .scales = Lexicon(scales),
                           .currencies = Lexicon(currencies),
                           .units = Lexicon(units),
                           .periods = Lexicon(periods),
                           .terms = Lexicon(terms)};
};

}  // namespace
}  // namespace english

const LanguageRules& english_rules() {
  static const english::English rules;
  return rules;
}

}  // namespace quaver::normalize
