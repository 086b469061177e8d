#pragma once

// The one reader of the five languages. amounts.cpp has numbers, measures and money, and european.cpp the rest.

#include <cstdint>
#include <string>
#include <string_view>

#include "text/normalize/european/facts.h"
#include "text/normalize/language_rules.h"
#include "text/normalize/speller.h"

namespace quaver::normalize::european {

// Of a name as measure_facts.h writes it.
std::string inflect(std::string_view name, bool plural);
Gender gender_of(std::string_view name);

class Reader final : public LanguageRules {
 public:
  explicit Reader(const Facts& facts);

  const Conventions& conventions() const override { return conventions_; }

  Spoken say(const Quantity& quantity, Context& context) const override;
  Spoken say(const Range& range, Context& context) const override;
  Spoken say(const Date& date, Context& context) const override;
  Spoken say(const Time& time, Context& context) const override;
  Spoken say(const TimeRange& range, Context& context) const override;
  Spoken say(const Phone& phone, Context& context) const override;
  Spoken say(const Sequence& sequence, Context& context) const override;
  Spoken say(const Roman& roman, Context& context) const override;
  Spoken say(const Term& term, Context& context) const override;

 private:
  Spoken amount(Quantity quantity, Context& context) const;
  Spoken bare(const Number& number, Context& context) const;
  Spoken money(const Quantity& quantity, const Context& context) const;
  Spoken measure(const Quantity& quantity, std::string_view name, const Context& context) const;
  Spoken fraction(const Number& number, const Context& context) const;
  std::string decimal(const Number& number, const Context& context) const;
  std::string cardinal(std::int64_t value, Gender gender, const Context& context) const;
  std::string counted(std::int64_t value, std::string_view name, const Context& context) const;
  std::string padded(std::string_view digits) const;
  std::string of(std::string_view name) const;
  void take_currency_word(Quantity& quantity, Context& context) const;
  bool is_unsure(const Number& number, const Context& context) const;
  bool may_be_noun(const Token& token) const { return token.is_word() && !function_words_.has(token); }

  std::string corrected(std::string ordinal) const;
  Spoken ordinal(std::int64_t value, const Ending& ending, const Context& context) const;
  Spoken days_with_slash(const Number& number, Context& context) const;
  Spoken ordinal_with_stop(const Number& number, Context& context) const;
  std::optional<std::string_view> declension(const Context& context, Gender gender, bool is_day) const;
  std::string day(int value, const Context& context) const;
  std::string year(std::int64_t value) const;
  std::string clock(const Time& time, const Context& context) const;
  std::string_view range_link(const Context& context) const;

  const Facts& facts_;
  Conventions conventions_;
  Speller counting_, masculine_, feminine_, years_, ordinal_, feminine_ordinal_, short_ordinal_;
  Lexicon currency_words_, nouns_, function_words_, labels_, articles_, between_, before_years_, before_codes_,
      before_romans_, determiners_, prepositions_;
};

}  // namespace quaver::normalize::european
