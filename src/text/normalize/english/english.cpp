#include "text/normalize/english/english.h"

#include "text/normalize/words.h"

namespace quaver::normalize {
namespace {

class English final : public LanguageRules {
 public:
  const Conventions& conventions() const override { return conventions_; }

  Spoken say(const Quantity& quantity, Context&) const override {
    static const NumberWords cardinal("en", "%spellout-cardinal");
    const auto value = quantity.number.integer();
    return value && quantity.is_bare() ? cardinal(*value) : Spoken();
  }

 private:
  Conventions conventions_;
};

}  // namespace

const LanguageRules& english_rules() {
  static const English rules;
  return rules;
}

}  // namespace quaver::normalize
