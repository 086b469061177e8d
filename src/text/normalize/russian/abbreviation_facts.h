#pragma once

// Russian abbreviations and symbols. Nouns are in their dictionary form.

#include <array>
#include <string_view>

namespace quaver::normalize::russian::facts {

enum class Use {
  Anywhere,      // said as it is
  BeforeNumber,  // said as it is
  AfterAnd,      // said as it is
  BeforeWord,    // touching it
  Operator,      // between numbers or letters
  Label,         // a noun before a number
  Title,         // a noun before a name
  Place,         // a noun before a name, or after an adjective
  Honour,        // between an institution and a name
  Counted,       // a noun after a word of quantity
};

struct Abbreviation {
  std::string_view written, spoken;
  Use use = Use::Anywhere;
};

// Where two rows have one written form, the first that fits applies.
constexpr auto abbreviations = std::to_array<Abbreviation>({
    {"т.е.|т. е.", "то есть"},
    {"т.к.|т. к.", "так как"},
    {"т.д.|т. д.|т.д|т. д", "так далее"},
    {"т.п.|т. п.|т.п|т. п", "тому подобное"},
    {"т.ч.|т. ч.", "том числе"},
    {"т.о.|т. о.", "таким образом"},
    {"др.", "другие", Use::AfterAnd},
    {"пр.", "прочее", Use::AfterAnd},
    {"напр.", "например"},
    {"см.", "смотри"},
    {"н.э.|н. э.", "нашей эры"},
    {"б/у", "бэ у"},
    {"и.о.|и. о.", "исполняющий обязанности"},
    {"г.р.|г. р.", "года рождения"},
    {"г-н", "господин"},
    {"г-на", "господина"},
    {"г-ну", "господину"},
    {"г-ном", "господином"},
    {"г-не", "господине"},
    {"г-жа", "госпожа"},
    {"г-жи", "госпожи"},
    {"г-же", "госпоже"},
    {"г-жу", "госпожу"},
    {"г-жой", "госпожой"},
    {"д-р", "доктор"},
    {"д-ра", "доктора"},
    {"кол-во", "количество"},
    {"изд-во", "издательство"},
    {"р-н", "район"},
    {"р-на", "района"},
    {"р-не", "районе"},
    {"пр-т", "проспект"},
    {"пр-те", "проспекте"},
    {"б-р", "бульвар"},
    {"о-в", "остров"},
    {"о-ва", "острова"},
    {"о-ве", "острове"},
    {"пн.", "понедельник"},
    {"вт.", "вторник"},
    {"чт.", "четверг"},
    {"пт.", "пятница"},
    {"вс.", "воскресенье"},
    {"&", "и"},
    {"№", "номер"},
    {"№№", "номера"},
    {"²", "в квадрате"},
    {"³", "в кубе"},
    {"∞", "бесконечность"},
    {"≈", "примерно"},
    {"±", "плюс-минус"},
    {"©", "копирайт"},
    {"α", "альфа"},
    {"β", "бета"},
    {"γ", "гамма"},
    {"δ", "дельта"},
    {"π", "пи"},
    {"λ", "лямбда"},
    {"σ", "сигма"},
    {"ω", "омега"},
    {"~", "примерно", Use::BeforeNumber},
    {"#", "номер", Use::BeforeNumber},
    {"тел.", "телефон", Use::BeforeNumber},
    {"ок.", "около", Use::BeforeNumber},
    {"√", "корень из", Use::BeforeNumber},
    {"#", "хештег", Use::BeforeWord},
    {"@", "собака", Use::BeforeWord},

    {"+", "плюс", Use::Operator},
    {"−", "минус", Use::Operator},
    {"=", "равно", Use::Operator},
    {"≠", "не равно", Use::Operator},
    {"×|*|·", "умножить на", Use::Operator},
    {"÷", "разделить на", Use::Operator},
    {"<", "меньше", Use::Operator},
    {">", "больше", Use::Operator},
    {"≤|<=", "меньше или равно", Use::Operator},
    {"≥|>=", "больше или равно", Use::Operator},
    {"^", "в степени", Use::Operator},
    {"§", "параграф", Use::Label},
    {"стр.|с.", "страница", Use::Label},
    {"рис.", "рисунок", Use::Label},
    {"табл.", "таблица", Use::Label},
    {"гл.", "глава", Use::Label},
    {"ст.", "статья", Use::Label},
    {"п.", "пункт", Use::Label},
    {"пп.|подп.", "подпункт", Use::Label},
    {"ч.", "часть", Use::Label},
    {"т.", "том", Use::Label},
    {"д.", "дом", Use::Label},
    {"кв.", "квартира", Use::Label},
    {"корп.", "корпус", Use::Label},
    {"оф.", "офис", Use::Label},
    {"каб.", "кабинет", Use::Label},
    {"эт.", "этаж", Use::Label},
    {"ауд.", "аудитория", Use::Label},
    {"проф.", "профессор", Use::Title},
    {"акад.", "академик", Use::Title},
    {"доц.", "доцент", Use::Title},
    {"тов.", "товарищ", Use::Title},
    {"г.|гор.", "город", Use::Title},
    {"с.", "село", Use::Title},
    {"дер.|д.", "деревня", Use::Title},
    {"пос.", "посёлок", Use::Title},
    {"р.", "река", Use::Title},
    {"оз.", "озеро", Use::Title},
    {"ст.", "станция", Use::Title},
    {"ул.", "улица", Use::Place},
    {"пер.", "переулок", Use::Place},
    {"просп.|пр.", "проспект", Use::Place},
    {"пл.", "площадь", Use::Place},
    {"обл.", "область", Use::Place},
    {"мкр.|мкр", "микрорайон", Use::Place},
    {"им.", "имени", Use::Honour},
    {"тыс.", "тысяча", Use::Counted},
    {"млн|млн.", "миллион", Use::Counted},
    {"млрд|млрд.", "миллиард", Use::Counted},
    {"руб.|₽", "рубль", Use::Counted},
    {"долл.|$", "доллар", Use::Counted},
    {"€", "евро", Use::Counted},
    {"%", "процент", Use::Counted},
    {"°", "градус", Use::Counted},
    {"км", "километр", Use::Counted},
    {"кг", "килограмм", Use::Counted},
    {"м²", "квадратный метр", Use::Counted},
    {"км²", "квадратный километр", Use::Counted},
    {"м³", "кубический метр", Use::Counted},
});

constexpr std::string_view before_others = "и или";
constexpr std::string_view operators_of_words = "+ =", comparisons = "< > ≤ ≥ <= >=";
constexpr std::string_view words_of_quantity =
    "несколько нескольких сколько много десятки десятков сотни сотен тысячи тысяч миллионы миллионов млн млрд тыс пару";

}  // namespace quaver::normalize::russian::facts
