// The one reader of Chinese, Japanese and Korean.

#include "text/normalize/asian/asian.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "text/normalize/asian/facts.h"
#include "text/normalize/speller.h"

namespace quaver::normalize {
namespace asian {
namespace {

constexpr std::u32string_view range_marks = U"-‐‑‒–—−~～〜";
constexpr std::string_view tildes = "~|～|〜";
constexpr std::int64_t myriad = 10'000;
constexpr std::size_t most_digits = 16;
// In tokens, each of which is one letter.
constexpr std::size_t nearby = 6;

// The word after a number.
struct Counted {
  std::optional<Kind> kind;
  std::string_view text;
  std::size_t end = 0;
  bool in_date = false;
  bool after_digit_sound = false;
};

std::string kana(std::int64_t value) {
  std::string words;
  for (std::size_t place = 0; value > 0 && place < kana_places.size(); ++place, value /= 10) {
    words.insert(0, kana_places[place][value % 10]);
  }
  return value == 0 ? words : kana(value).append(kana_myriad) + words;
}

std::string yen_in_kana(std::int64_t value) {
  return value % 10 == 4 ? kana(value - 4).append(kana_four_yen) : kana(value).append(kana_yen);
}

// "iPhone15", "5G", and the 3 of an English phrase.
bool is_among_letters(const Context& context) {
  const auto is_foreign = [](const Token& token) { return token.is_word() && token.is_alphanumeric(); };
  return (context.joined_before() && context.tokens[context.begin].is_alphanumeric()) ||
         (context.joined_after() && context.tokens[context.end - 1].is_alphanumeric()) ||
         (is_foreign(context.before()) && is_foreign(context.after()));
}

bool is_modern_year(std::string_view digits) { return digits.size() == 4 && digits >= "1900" && digits < "2100"; }

bool follows_number(const Context& context) {
  return context.previous() != nullptr && context.previous()->end + nearby > context.begin;
}

class Reader final : public LanguageRules {
 public:
  explicit Reader(const Facts& facts) : facts_(facts) {}

  const Conventions& conventions() const override { return conventions_; }

  Spoken say(const Quantity& quantity, Context& context) const override {
    const Number& number = quantity.number;
    if (is_among_letters(context) || context.before().is(U'√')) return {};
    const Counted counted = counter_after(context);
    // The dash of "3点半-5点" is no sign.
    if (number.sign != Sign::None && !context.tokens[context.begin].spaced && counted.kind &&
        context.before().is_word() && follows_number(context))
      return {};
    if (quantity.is_bare() && is_code(number, counted, context)) return code(number.whole);
    return amount(quantity, counted, context);
  }

  Spoken say(const Range& range, Context& context) const override {
    Quantity from = range.from;
    Quantity to = range.to;
    const bool rises = from.number.sign == Sign::Minus || from.scale ||
                       std::pair(value_of(from.number.whole), from.number.decimals) <
                           std::pair(value_of(to.number.whole), to.number.decimals);
    const Counted counted = counter_after(context);
    if (is_among_letters(context)) return {};
    if (from.is_bare() && to.is_bare() && to.number.integer() && is_code(from.number, counted, context) &&
        to.number.whole.size() >= 4 && from.number.whole.size() >= 3) {
      return say(Phone{.groups = {from.number.whole, to.number.whole}}, context);
    }
    // Without a unit, a hyphen can also be that of a score, a sum or an address.
    const bool hyphen = context.written().find('-', 1) != std::string_view::npos;
    const bool measured = !to.is_bare() || from.currency || counted.kind || is_modern_year(from.number.whole);
    if (!rises || (hyphen && !measured)) return {};
    if (!to.currency && !to.unit) to.currency = std::exchange(from.currency, {});
    if (to.unit == percent_row) from.unit = to.unit;

    // A counter that changes the number is said twice: 두 개에서 세 개.
    Context start{context.tokens, context.things, context.index, context.begin, context.tokens.size()};
    Spoken first = amount(from, to.is_bare() ? counted : Counted{}, start);
    const Spoken last = amount(to, counted, context);
    return first && last ? first->append(facts_.to) + *last : Spoken();
  }

  Spoken say(const Date& date, Context& context) const override {
    // 03/04/2024 and 24/03/04 can be in any order.
    if (date.year.size() != 4 || (!date.year_first && date.day <= 12 && date.day != date.month) ||
        is_among_letters(context))
      return {};
    if (context.after().text == facts_.day && !context.after().spaced) ++context.end;
    return join(month_of_year(date.year, date.month), part(date.day, Kind::Day, facts_.day)) + weekday(context);
  }

  Spoken say(const Time& time, Context& context) const override {
    if (context.joined_before()) return {};
    if (context.after().text == (time.second ? facts_.second : facts_.minute) && time.minute > 0 &&
        !context.after(2).is_word()) {
      ++context.end;
    }
    return clock(time);
  }

  Spoken say(const TimeRange& range, Context&) const override {
    return clock(range.from).append(facts_.to) + clock(range.to);
  }

  Spoken say(const Phone& phone, Context&) const override {
    std::string words;
    for (const std::string& group : phone.groups) words.append(words.empty() ? "" : facts_.pause).append(code(group));
    return phone.plus ? std::string(facts_.phone_plus) + words : words;
  }

  Spoken say(const Sequence& sequence, Context& context) const override {
    const std::vector<std::string>& groups = sequence.groups;
    if (is_among_letters(context)) return {};
    if (sequence.separators == U":" && groups[0].size() <= 3 && groups[1].size() <= 3) {
      return whole(groups[0]).append(facts_.versus) + whole(groups[1]);
    }
    if (sequence.separators == U"...") {
      std::string words;
      for (const std::string& group : groups) {
        if (group.size() > 3) return {};
        words.append(words.empty() ? "" : facts_.point).append(say_digits(group, facts_.digits, ""));
      }
      return words;
    }
    const bool dashed = sequence.separators.find_first_not_of(hyphens) == std::u32string::npos;
    return dashed && groups[0][0] == '0' && groups.back().size() == 4 ? say(Phone{.groups = groups}, context)
                                                                      : Spoken();
  }

  // A tilde between dates or times: "8月20日〜25日".
  Spoken say(const Term&, Context& context) const override {
    const Found* next = context.next();
    const bool spans = follows_number(context) && next != nullptr && next->begin < context.end + nearby / 2 + 1 &&
                       !std::holds_alternative<Term>(next->thing) &&
                       !std::holds_alternative<Term>(context.previous()->thing);
    return spans ? Spoken(facts_.to) : std::nullopt;
  }

  bool is_plain(const Token&) const override { return true; }

 private:
  std::string join(std::string words, std::string_view more) const { return words.append(facts_.space).append(more); }
  std::string code(std::string_view digits) const { return say_digits(digits, facts_.code_digits, ""); }
  std::string whole(std::string_view digits) const { return cardinal(*value_of(digits)); }

  std::string cardinal(std::int64_t value) const {
    if (value == 0) return std::string(facts_.digits[0]);
    constexpr std::int64_t large = myriad * myriad;
    if (!facts_.large_numbers || value < large) return cardinal_(value);
    const std::int64_t rest = value % large;
    std::string words = cardinal_(value / large).append(chinese_hundred_million);
    if (rest == 0) return words;
    if (rest < large / 10) words += facts_.digits[0];
    const std::string tail = cardinal_(rest);
    return words.append(tail.starts_with(cardinal_(10)) ? facts_.digits[1] : "") + tail;
  }

  Counted counter_after(const Context& context) const {
    Counted counted{.in_date = context.before().text == facts_.month,
                    .after_digit_sound = kana_digit_ends.find(context.before().first) != std::u32string_view::npos};
    const auto match = counters_.find(context.tokens, context.end);
    if (!match) return counted;
    const Kind kind = facts_.counters[match->row].kind;
    const Token& next = context.tokens[match->end];
    const bool in_word = !facts_.after_counters.empty() && next.is_word() && !next.spaced && !after_counters_.has(next);
    counted.kind = in_word && (kind == Kind::Native || kind == Kind::Hour) ? Kind::Unsure : kind;
    counted.text = context.tokens.text(context.end, match->end);
    counted.end = match->end;
    return counted;
  }

  bool is_code(const Number& number, const Counted& counted, const Context& context) const {
    const std::string& digits = number.whole;
    if (!number.is_whole() || number.grouped || number.sign != Sign::None) return false;
    if (digits.size() > most_digits || (number.has_leading_zero() && (digits.size() > 2 || !counted.kind))) return true;
    if (digits.size() < 3 || counted.kind) return digits.size() >= 3 && counted.kind == Kind::Room;
    if (facts_.mobile_numbers && digits.size() == 11 && digits[0] == '1' && digits[1] >= '3' &&
        !digits.ends_with("00000")) {
      return true;
    }
    for (std::size_t back = 1; back <= std::min(nearby, context.begin); ++back) {
      // Room for "是" or a colon.
      const auto cue = before_codes_.find(context.tokens, context.begin - back);
      if (cue && cue->end + 1 >= context.begin) return true;
    }
    return false;
  }

  // The number with its counter, if that changes how it is read.
  Spoken inflected(std::int64_t value, const Counted& counted) const {
    const Kind kind = counted.kind.value_or(Kind::Plain);
    // 1日 is also "one day".
    if (kind == Kind::Day && value == 1 && !counted.in_date) return {};
    const bool could_merge = counted.after_digit_sound && value >= 10 && std::to_string(value)[0] == '1';
    for (const Irregular& row : facts_.irregulars) {
      if (row.kind == kind && row.value == value && !could_merge) return std::string(row.spoken);
    }
    if (kind == Kind::Yen && value > 0 && value < myriad * myriad / 10 && !could_merge) return yen_in_kana(value);
    const bool native = kind == Kind::Native || kind == Kind::Ordinal || (kind == Kind::Hour && value <= 12) ||
                        (kind == Kind::Year && facts_.years_in_digits);
    return native && value > 0 && value <= facts_.last_native ? join(native_(value), counted.text) : Spoken();
  }

  std::string part(int value, Kind kind, std::string_view counter) const {
    Spoken words = inflected(value, {.kind = kind, .text = counter, .in_date = true});
    return words ? std::move(*words) : cardinal(value).append(counter);
  }

  std::string month_of_year(std::string_view year, int month) const {
    std::string words = facts_.years_in_digits ? say_digits(year, facts_.digits, "") : whole(year);
    return join(words.append(facts_.year), part(month, Kind::Month, facts_.month));
  }

  // "2008/08", "08/2008"
  Spoken month_with_slash(std::string_view year, std::string_view month) const {
    const bool fits = is_modern_year(year) && month.size() == 2 && month >= "01" && month <= "12";
    return fits ? month_of_year(year, static_cast<int>(*value_of(month))) : Spoken();
  }

  // A particle that was chosen for the written form: the 이 of "9/10이" must now follow 구.
  void fit_particle(std::string& words, Context& context) const {
    const Row row = particles_.row_of(context.after());
    if (!row || context.after().spaced || (context.after(2).is_word() && !context.after(2).spaced)) return;
    const Tokens said(words);
    const bool closed = (said[said.size() - 1].first - first_hangul) % hangul_finals != 0;
    const std::string_view forms = facts_.particles[*row];
    words += closed ? forms.substr(0, forms.find('|')) : forms.substr(forms.find('|') + 1);
    ++context.end;
  }

  std::string clock(const Time& time) const {
    std::string words = part(time.hour, Kind::Hour, facts_.hour);
    const int minute = time.minute.value_or(0);
    if (minute > 0 || time.second > 0) {
      words.append(facts_.space).append(facts_.padded_minutes && minute > 0 && minute < 10 ? facts_.digits[0] : "");
      words += cardinal(minute).append(facts_.minute);
    }
    return time.second > 0 ? join(words, cardinal(*time.second).append(facts_.second)) : words;
  }

  // "(金)"
  std::string weekday(Context& context) const {
    if (!context.after().is_any(U"(（") || !weekdays_.has(context.after(2)) || !context.after(3).is_any(U")）"))
      return {};
    const std::string_view name = context.after(2).text;
    context.end += 3;
    return join({}, name).append(facts_.weekday_ending);
  }

  // The 제 of "어제 3명" is only the end of a word.
  bool is_ordinal(const Context& context) const {
    const bool opens = facts_.space.empty() || context.before().spaced || !context.before(2).is_word();
    return context.before().text == facts_.ordinal_prefix && opens;
  }

  bool is_year(const Number& number, const Counted& counted, const Context& context) const {
    if (!facts_.years_in_digits || counted.kind != Kind::Year || number.grouped) return false;
    // "98年5月"
    if (number.whole.size() == 2) {
      return number.has_leading_zero() || context.tokens[counted.end + 1].text == facts_.month;
    }
    const bool duration = number.whole.ends_with("00") && after_durations_.find(context.tokens, counted.end);
    return number.whole.size() == 4 && number.whole[0] <= '2' && !duration;
  }

  Spoken figures(const Number& number, bool counts) const {
    if (number.whole.size() > most_digits) return {};
    if (number.is_fraction()) {
      // "4/01" is a date, and Korean's word for "and" depends on the sound before it.
      const auto above = value_of(number.numerator);
      const auto below = value_of(number.denominator);
      if (!above || !below || *above >= *below || number.numerator[0] == '0' || number.denominator[0] == '0' ||
          number.denominator.size() > most_digits || (!number.whole.empty() && facts_.also.empty())) {
        return {};
      }
      const std::string start = number.whole.empty() ? "" : whole(number.whole).append(facts_.also);
      return start + cardinal(*below).append(facts_.parts_of) + cardinal(*above);
    }
    std::string words = whole(number.whole.empty() ? "0" : number.whole);
    const bool two = counts && number.integer() == 2;
    if (facts_.large_numbers &&
        (two || std::ranges::any_of(chinese_large_twos, [&](auto start) { return words.starts_with(start); }))) {
      words.replace(0, facts_.digits[2].size(), chinese_two);
    }
    return number.is_whole() ? words : words.append(facts_.point) + say_digits(number.decimals, facts_.digits, "");
  }

  Spoken amount(const Quantity& quantity, const Counted& counted, Context& context) const {
    const Number& number = quantity.number;
    // "$3万5000" and "$5 million" go on.
    if (quantity.per || (quantity.currency && context.after().is_alphanumeric())) return {};
    if (const auto value = number.integer();
        value && number.whole.size() <= most_digits && quantity.is_bare() && number.sign == Sign::None) {
      const bool padded = facts_.padded_minutes && counted.kind == Kind::Minute && number.has_leading_zero();
      if (padded || is_year(number, counted, context)) return say_digits(number.whole, facts_.digits, "");
      if (is_ordinal(context)) return cardinal(*value);
      if (counted.kind == Kind::Unsure && *value <= facts_.last_native) return {};
      Spoken words = inflected(*value, counted);
      if (!words && counted.kind == Kind::Day && number.whole.size() <= 2)
        words = cardinal(*value).append(counted.text);
      if (words) {
        context.end = std::max(context.end, counted.end);
        return counted.kind == Kind::Day ? *words + weekday(context) : words;
      }
    }
    if (number.is_fraction() && number.whole.empty() && quantity.is_bare()) {
      if (Spoken month = month_with_slash(number.numerator, number.denominator)) return month;
      if (Spoken month = month_with_slash(number.denominator, number.numerator)) return month;
      // "12/15" and "4/5(土)" are days.
      const auto below = value_of(number.denominator);
      if (value_of(number.numerator) <= 12 && below <= 31 &&
          (below > 12 || after_days_.find(context.tokens, context.end) || weekdays_.has(context.after(2)))) {
        return {};
      }
    }
    // "08.2008" and "2008.08" can be months.
    if (quantity.is_bare() && !counted.kind && !number.grouped && !number.decimals.empty() &&
        (number.has_leading_zero() ||
         (is_modern_year(number.whole) && month_with_slash(number.whole, number.decimals)))) {
      return {};
    }

    Spoken words = figures(number, !quantity.is_bare() && !(quantity.unit && quantity.unit <= degree_row));
    if (!words) return {};
    *words += quantity.scale_text;
    if (quantity.currency || quantity.unit) {
      const Measure& measure = quantity.currency ? currencies[*quantity.currency] : units[*quantity.unit];
      const std::string_view name = measure.names[facts_.column];
      // "$100美元"
      const bool repeated =
          context.tokens.text(context.end, std::min(context.end + nearby, context.tokens.size())).starts_with(name);
      if (const std::size_t gap = name.find('_'); gap != std::string_view::npos) {
        words = std::string(name).replace(gap, 1, *words);
      } else if (!repeated) {
        words = join(*words, name);
      }
    }
    if (number.sign != Sign::None) words->insert(0, facts_.signs[static_cast<std::size_t>(number.sign) - 1]);
    if (number.is_fraction() || !quantity.is_bare()) fit_particle(*words, context);
    return words;
  }

  const Facts& facts_;
  Conventions conventions_{.range_marks = range_marks,
                           .month_first = true,
                           .spaces_between_words = false,
                           .scales = Lexicon::of(facts_.scales),
                           .currencies = Lexicon(currencies),
                           .units = Lexicon(units),
                           .terms = Lexicon::of(tildes)};
  Speller cardinal_{facts_.locale, facts_.cardinal};
  Speller native_{facts_.locale, facts_.native};
  Lexicon counters_{facts_.counters};
  Lexicon after_counters_ = Lexicon::of(facts_.after_counters);
  Lexicon before_codes_ = Lexicon::of(facts_.before_codes);
  Lexicon after_durations_ = Lexicon::of(facts_.after_durations);
  Lexicon after_days_ = Lexicon::of(facts_.after_days);
  Lexicon particles_{facts_.particles};
  Lexicon weekdays_ = Lexicon::of(facts_.weekdays);
};

template <const Facts& facts>
const LanguageRules& rules_of() {
  static const Reader rules(facts);
  return rules;
}

}  // namespace
}  // namespace asian

const LanguageRules& chinese_rules() { return asian::rules_of<asian::chinese>(); }
const LanguageRules& japanese_rules() { return asian::rules_of<asian::japanese>(); }
const LanguageRules& korean_rules() { return asian::rules_of<asian::korean>(); }

}  // namespace quaver::normalize
